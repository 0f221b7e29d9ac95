"""The prior graph between a cohort's features: gene–CpG and miRNA→gene edges."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

import pandas as pd

from .genes import match_genes
from .mirnas import match_mirnas
from .tables import table
from .targets import SHIPPED, mirna_targets

Kind = Literal["mrna", "methylation", "mirna", "other"]
CPG_GENE = "cpg-gene"
MIRNA_GENE = "mirna-gene"
EDGE_KEY = ["relation", "source_layer", "source", "target_layer", "target"]


@dataclass(frozen=True, eq=False)
class PriorGraph:
    """Known regulation between features. It is built from names alone, never from values or labels.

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
    layers: Mapping[str, tuple[Kind, Sequence[str]]],
    loci: Mapping[str, pd.DataFrame] | None = None,
    databases: Collection[str] = SHIPPED,
) -> PriorGraph:
    """Link the features of layers, given as `{layer: (kind, feature names)}`, by identifier.

    For a methylation layer that is not named by gene, `loci` has rows of `feature, entrez, database`.
    `databases` are those of the miRNA targets.
    """
    matches = {}
    for layer, (kind, features) in layers.items():
        if loci and layer in loci:
            matches[layer] = loci[layer].merge(table("genes")[["entrez", "symbol", "name"]], on="entrez")
        elif kind == "mirna":
            matches[layer] = match_mirnas(features)
        else:
            matches[layer] = match_genes(features).assign(database="same gene (NCBI Gene)")
    edges = [pd.DataFrame(columns=[*EDGE_KEY, "database"], dtype="str")]
    for source, target in product(layers, repeat=2):
        kinds = layers[source][0], layers[target][0]
        if kinds == ("methylation", "mrna"):
            links = matches[source].assign(relation=CPG_GENE)
        elif kinds == ("mirna", "mrna"):
            links = _targets(matches[source], matches[target]["entrez"], databases)
            links = links.assign(relation=MIRNA_GENE)
        else:
            continue
        genes = matches[target][["entrez", "feature"]].rename(columns={"feature": "target"})
        links = links.rename(columns={"feature": "source"}).merge(genes, on="entrez")
        edges.append(links.assign(source_layer=source, target_layer=target)[[*EDGE_KEY, "database"]])
    nodes = [_nodes(layer, kind, features, matches[layer]) for layer, (kind, features) in layers.items()]
    return PriorGraph(
        nodes=pd.concat(nodes, ignore_index=True),
        edges=pd.concat(edges).astype("str").sort_values(EDGE_KEY, ignore_index=True),
    )


def _targets(mirnas: pd.DataFrame, genes: pd.Series, databases: Collection[str]) -> pd.DataFrame:
    """One row per feature and gene, with every database that has the pair."""
    known = mirna_targets(databases)
    known = known[known["entrez"].isin(genes)]
    pairs = mirnas.merge(known, on="mature_acc")[["feature", "entrez", "source"]].drop_duplicates()
    pairs = pairs.assign(database=pairs["source"] + ", ").sort_values("database")
    joined = pairs.groupby(["feature", "entrez"], as_index=False).agg(database=("database", "sum"))
    return joined.assign(database=joined["database"].astype("str").str.removesuffix(", "))


def _nodes(layer: str, kind: Kind, features: Sequence[str], matches: pd.DataFrame) -> pd.DataFrame:
    nodes = pd.DataFrame({"layer": layer, "kind": kind, "feature": pd.Series(list(features), dtype="str")})
    known = matches.drop_duplicates("feature").reindex(columns=["feature", "symbol", "name"])
    nodes = nodes.merge(known.astype("str"), on="feature", how="left", indicator=True)
    matched = nodes.pop("_merge") == "both"
    return nodes.assign(
        symbol=nodes["symbol"].fillna(nodes["feature"]),
        name=nodes["name"].fillna(""),
        matched=matched,
    )
