"""The prior graph between a cohort's features: from CpGs, miRNAs, proteins and alterations to genes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import pandas as pd

from ..kinds import KINDS
from ..knowledge.tables import table
from ..knowledge.targets import SHIPPED

EDGE_KEY = ["relation", "source_layer", "source", "target_layer", "target"]


@dataclass(frozen=True, eq=False)
class PriorGraph:
    """Possible regulation between features. It is built from names alone, never from values or labels.

    `nodes` has a row for every feature: layer, kind, feature, symbol, name, matched.
    `edges` run from a regulator to its gene: the columns of `EDGE_KEY`, and database.
    """

    nodes: pd.DataFrame
    edges: pd.DataFrame

    def report(self) -> pd.DataFrame:
        """For each layer: its features, how many were recognised, how many have an edge, its edges."""
        rows = []
        for layer, nodes in self.nodes.groupby("layer", sort=False):
            ends = pd.concat(
                [self.edges.loc[self.edges[f"{end}_layer"] == layer, end] for end in ("source", "target")]
            )
            rows.append((layer, len(nodes), nodes["matched"].sum(), ends.nunique(), len(ends)))
        return pd.DataFrame(rows, columns=["layer", "features", "matched", "linked", "edges"])


def build_graph(
    layers: Mapping[str, tuple[str, Sequence[str]]],
    loci: Mapping[str, pd.DataFrame] | None = None,
    databases: Collection[str] = SHIPPED,
) -> PriorGraph:
    """Link the features of layers, given as `{layer: (kind, feature names)}`, by identifier.

    For a layer whose features' names do not tell their genes, `loci` has rows of `feature, entrez, database`.
    `databases` are those of the miRNA targets.
    """
    matches = {}
    for layer, (kind, features) in layers.items():
        if loci and layer in loci:
            matches[layer] = loci[layer].merge(table("genes")[["entrez", "symbol", "name"]], on="entrez")
        else:
            matches[layer] = KINDS[kind].match(features).assign(database="same gene (NCBI Gene)")
    edges = [pd.DataFrame(columns=[*EDGE_KEY, "database"], dtype="str")]
    for source, target in product(layers, repeat=2):
        relation = KINDS[layers[source][0]].relation
        if relation is None or source == target or not KINDS[layers[target][0]].regulated:
            continue
        links = relation.links(matches[source], matches[target]["entrez"], databases)
        links = links.assign(relation=relation.name)
        genes = matches[target][["entrez", "feature"]].rename(columns={"feature": "target"})
        links = links.rename(columns={"feature": "source"}).merge(genes, on="entrez")
        edges.append(links.assign(source_layer=source, target_layer=target)[[*EDGE_KEY, "database"]])
    nodes = [_nodes(layer, kind, features, matches[layer]) for layer, (kind, features) in layers.items()]
    return PriorGraph(
        nodes=pd.concat(nodes, ignore_index=True),
        edges=pd.concat(edges).astype("str").sort_values(EDGE_KEY, ignore_index=True),
    )


def _nodes(layer: str, kind: str, features: Sequence[str], matches: pd.DataFrame) -> pd.DataFrame:
    nodes = pd.DataFrame({"layer": layer, "kind": kind, "feature": pd.Series(list(features), dtype="str")})
    known = matches.drop_duplicates("feature").reindex(columns=["feature", "symbol", "name"])
    nodes = nodes.merge(known.astype("str"), on="feature", how="left", indicator=True)
    matched = nodes.pop("_merge") == "both"
    return nodes.assign(
        symbol=nodes["symbol"].fillna(nodes["feature"]),
        name=nodes["name"].fillna(""),
        matched=matched,
    )
