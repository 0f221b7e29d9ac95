"""One class's subnetwork: the edges that the model uses and the data support, or GCOA-Net's section 2.9."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import pdtrc

from ..cohort.cohort import Cohort, Layer
from ..cohort.graph import EDGE_KEY
from ..cohort.support import LEAST_CORRELATION
from ..common.errors import InputError
from ..common.wording import listing
from ..kinds import REGULATED
from ..kinds.methylation import CPG_GENE
from ..kinds.mirna import MIRNA_GENE
from ..knowledge.gene_links import GENE_RELATIONS, INTERACTION
from . import edge_choice
from .biomarkers import overlap, spread
from .node_names import node_names

EDGE_METHODS = ("integrated", "plain")
PICTURES = SUPPORTED, PAPER = ("supported", "paper")
NO_EDGES = "The model passed no messages along any edge here, so there is no subnetwork."
HUB_DEGREE = 3
NEIGHBOURHOOD = 12
# The databases whose edges rest on experiments.
EXPERIMENTS = "miRTarBase|STRING, physical"
COLUMNS = [
    *["source", "target", "relation", "score", "sd", "stability", "database", "correlation"],
    *["partial_correlation", "q", "evidence", "supported"],
]


@dataclass(frozen=True, eq=False)
class Subnetwork:
    """`edges` has `COLUMNS`, strongest first.

    `nodes` is indexed by the names that the edges use, with layer, kind, feature, name, level and degree.
    Where there is no edge, they are the best markers. `summary` describes the class's whole subnetwork,
    even when this is one node's neighbourhood.
    """

    nodes: pd.DataFrame
    edges: pd.DataFrame
    summary: Mapping[str, Any]

    def graphml(self) -> str:
        import networkx as nx  # It is slow to load, and tables do without it.

        graph = nx.from_pandas_edgelist(self.edges, edge_attr=True, create_using=nx.DiGraph)
        graph.add_nodes_from(self.nodes.rename(columns={"name": "full_name"}).to_dict("index").items())
        return "\n".join(nx.generate_graphml(graph))


class ClassGraph:
    """The model's nodes and the candidate edges among them, with what each fold found for one class.

    `features` are attributions, `scores` edge gates and `fold_support` supported edges, all by `split`.
    `support` is `edge_support` of all the training patients. If `features` has each gene's `separation` of
    the class, that orders the markers.
    """

    def __init__(
        self,
        cohort: Cohort,
        features: pd.DataFrame,
        scores: pd.DataFrame,
        support: pd.DataFrame,
        fold_support: Mapping[int, pd.DataFrame],
    ) -> None:
        self.cohort, self.splits = cohort, pd.Index(features["split"].unique())
        levels = features.groupby(["layer", "feature"])["level"].mean()
        known = cohort.graph.nodes.assign(node=node_names(cohort.graph.nodes))
        self.nodes = levels.reset_index().merge(known, how="left")
        ends = np.array(
            [_places(levels.index, support[[f"{end}_layer", end]]) for end in ("source", "target")]
        )
        self.edges, self.ends = support[(ends >= 0).all(axis=0)], ends[:, (ends >= 0).all(axis=0)]
        keys = pd.MultiIndex.from_frame(self.edges[EDGE_KEY])
        self.evidence = self._by_fold(levels.index, features, "integrated")
        self.separation = self._by_fold(
            levels.index, features, "separation" if "separation" in features else "integrated"
        )
        self.scores = self._by_fold(keys, scores, "score")
        self.fold_support = {
            self.splits.get_loc(split): np.isin(np.arange(len(keys)), _places(keys, rows[EDGE_KEY]))
            for split, rows in fold_support.items()
            if split in self.splits
        }
        self.is_gene = self.nodes["kind"].isin(REGULATED).to_numpy()
        self.between_genes = self.edges["relation"].isin(GENE_RELATIONS).to_numpy()
        genes = sum(layer.values.shape[1] for layer in cohort.layers.values() if layer.kind in REGULATED)
        self.markers = edge_choice.marker_count(genes)

    def subnetwork(self, picture: str = SUPPORTED, budget: int | None = None, centre: str = "") -> Subnetwork:
        """With a `centre`, that node's strongest edges and what the subnetwork adds to their ends."""
        scores, supported = self.scores.mean(axis=1), self.edges["supported"].to_numpy()
        if picture == PAPER:
            budget = budget or edge_choice.gate_budget((self.scores > 0).sum(axis=0).mean())
        kept = self._chosen(picture, budget, scores, self._gene_ranks(), supported)
        folds = [
            self._chosen(picture, budget, self.scores[:, fold], self._gene_ranks(fold), own)
            for fold, own in self.fold_support.items()
        ]
        summary = self._summary(kept, folds) | self._regulation(scores)
        if centre:
            kept = self._around(
                centre, kept, scores > 0 if picture == PAPER else supported & self._used(scores)
            )
        kept = kept[np.argsort(-scores[kept], kind="stable")]
        return Subnetwork(self._node_table(kept), self._edge_table(kept, folds), summary)

    def _by_fold(self, items: pd.MultiIndex, rows: pd.DataFrame, column: str) -> np.ndarray:
        """[items, folds]. A fold that left an item out gives it zero."""
        places, folds = _places(items, rows[items.names]), self.splits.get_indexer(rows["split"])
        array, found = np.zeros((len(items), len(self.splits))), (places >= 0) & (folds >= 0)
        array[places[found], folds[found]] = rows[column].to_numpy()[found]
        return array

    def _used(self, scores: np.ndarray) -> np.ndarray:
        """A regulator has to pass a message. Of two genes it is enough that the model uses both."""
        return (scores > 0) | self.between_genes

    def _gene_ranks(self, fold: int | None = None) -> np.ndarray:
        """In one fold, or over all."""
        evidence, separation = (
            each.mean(axis=1) if fold is None else each[:, fold] for each in (self.evidence, self.separation)
        )
        return edge_choice.marker_ranks(
            edge_choice.gene_ranks(evidence, self.is_gene), separation, self.markers
        )

    def _ranks(self, genes: np.ndarray) -> np.ndarray:
        return edge_choice.edge_ranks(genes, self.ends, self.between_genes)

    def _chosen(
        self,
        picture: str,
        budget: int | None,
        scores: np.ndarray,
        ranks: np.ndarray,
        supported: np.ndarray,
    ) -> np.ndarray:
        if picture == PAPER and budget:
            return edge_choice.by_gates(scores, self.ends, budget)
        return edge_choice.at_markers(
            self._ranks(ranks), supported & self._used(scores), self.markers, budget
        )

    def _summary(self, kept: np.ndarray, folds: list[np.ndarray]) -> dict[str, Any]:
        degree = pd.Series(self.nodes["node"].array[self.ends[:, kept].ravel()]).value_counts()
        return {
            "nodes": len(degree),
            "edges": len(kept),
            "hubs": ", ".join(degree.index[degree >= HUB_DEGREE]),
            "edge_overlap": overlap([set(fold) for fold in folds]) if len(kept) else np.nan,
            "node_overlap": overlap([set(self.ends[:, fold].ravel()) for fold in folds])
            if len(kept)
            else np.nan,
            "supported_edges": int(self.edges["supported"].iloc[kept].sum()),
        }

    def _regulation(self, scores: np.ndarray) -> dict[str, Any]:
        """Whether more of the markers' regulators are supported than would be with rewired edges."""
        of_markers = self._ranks(self._gene_ranks()) <= self.markers
        tested = self.edges[of_markers & ~self.between_genes & (scores > 0)]
        found, expected = int(tested["supported"].sum()), tested["chance"].sum()
        rising = (tested["relation"] == CPG_GENE) & (tested["partial_correlation"] >= LEAST_CORRELATION)
        return {
            "regulators": len(tested),
            "supported_regulators": found,
            "rewired_regulators": expected,
            "null_p": float(pdtrc(found - 1, expected)) if found else 1.0,
            "positive_cpgs": int(rising.sum()),
        }

    def _around(self, centre: str, kept: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        names = self.nodes["node"]
        if not (named := (names.str.upper() == centre.upper()).to_numpy()).any():
            raise InputError(
                f"The model has no node '{centre}'. Its nodes have names like "
                f"{listing(self._node_table(kept).index)}."
            )
        if not len(touching := np.flatnonzero(allowed & named[self.ends].any(axis=0))):
            raise InputError(f"This picture has no edge at '{centre}'.")
        near = touching[np.argsort(-self.scores[touching].mean(axis=1), kind="stable")[:NEIGHBOURHOOD]]
        return np.union1d(near, kept[np.isin(self.ends[:, kept], self.ends[:, near]).any(axis=0)])

    def _node_table(self, kept: np.ndarray) -> pd.DataFrame:
        degree = np.bincount(self.ends[:, kept].ravel(), minlength=len(self.nodes))
        best = self._gene_ranks() <= edge_choice.FEWEST_MARKERS
        nodes = self.nodes.assign(degree=degree)[degree > 0 if len(kept) else best]
        return nodes.set_index("node").sort_index()[["layer", "kind", "feature", "name", "level", "degree"]]

    def _edge_table(self, kept: np.ndarray, folds: list[np.ndarray]) -> pd.DataFrame:
        table = self.edges.iloc[kept].reset_index(drop=True)
        return table.assign(
            correlation=np.array(
                [_correlation(self.cohort.layers, *edge) for edge in table[EDGE_KEY[1:]].to_numpy()]
            ),
            source=self.nodes["node"].array[self.ends[0, kept]],
            target=self.nodes["node"].array[self.ends[1, kept]],
            score=self.scores[kept].mean(axis=1),
            sd=spread(self.scores[kept]),
            stability=np.mean([np.isin(kept, fold) for fold in folds], axis=0) if folds else np.nan,
            evidence=evidence_of(table),
        )[COLUMNS]


def evidence_of(edges: pd.DataFrame) -> pd.Series:
    """What each edge rests on: an `experiment`, a `prediction`, or its ends' `position` in the genome."""
    by_experiment = edges["database"].str.contains(EXPERIMENTS)
    said = pd.Series("prediction", edges.index, dtype="str").mask(by_experiment, "experiment")
    return said.where(edges["relation"].isin([MIRNA_GENE, INTERACTION]), "position")


def _places(items: pd.MultiIndex, rows: pd.DataFrame) -> np.ndarray:
    return items.get_indexer(pd.MultiIndex.from_frame(rows))


def _correlation(
    layers: Mapping[str, Layer], source_layer: str, source: str, target_layer: str, target: str
) -> float:
    pair = pd.concat([layers[source_layer].values[source], layers[target_layer].values[target]], axis=1)
    return pair.corr().iloc[0, 1]
