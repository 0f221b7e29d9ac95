"""GCOA-Net's explanatory subnetwork for one class (its section 2.9)."""

import math
from bisect import bisect_left
from dataclasses import dataclass

import pandas as pd

from ..knowledge.graph import EDGE_KEY, PriorGraph
from .biomarkers import across_folds

SHARE_OF_EDGES = 0.01
FEWEST_EDGES, MOST_EDGES = 30, 150


@dataclass(frozen=True, eq=False)
class Subnetwork:
    """`edges` has source, target, relation, score, sd, stability and database, strongest first.

    `nodes` is indexed by the names that the edges use, with layer, kind, feature, name, level and degree.
    The edges are what pruning left of the `taken` strongest.
    """

    nodes: pd.DataFrame
    edges: pd.DataFrame
    taken: int


def extract_subnetwork(
    scores: pd.DataFrame, levels: pd.DataFrame, graph: PriorGraph, budget: int | None = None
) -> Subnetwork:
    """Take edges from the strongest down until `budget` of them survive pruning; by default 1% of all.

    `scores` has a class's signed edge gradients by `split`, and `levels` its `layer, feature, level`.
    The budget counts after pruning because a gene's only CpG carries a whole message where each of
    its miRNAs carries a share, so the very top of the list is little but lone CpG–gene pairs.
    """
    scores = scores[["split", "class", *EDGE_KEY]].assign(score=scores["score"].abs())
    edges = across_folds(scores, ["class"], EDGE_KEY).sort_values("score", ascending=False, kind="stable")
    budget = budget or min(max(FEWEST_EDGES, math.ceil(SHARE_OF_EDGES * len(edges))), MOST_EDGES)
    edges = edges.merge(graph.edges, on=EDGE_KEY)
    taken = bisect_left(range(len(edges)), budget, key=lambda count: len(prune(edges.head(count))))
    kept = prune(edges.head(taken))
    if kept.empty:  # The graph is nothing but pairs.
        kept, taken = edges.head(budget), min(budget, len(edges))

    top = scores[scores.groupby("split")["score"].rank(ascending=False, method="first") <= taken]
    kept = kept.join(top.groupby(EDGE_KEY).size().rename("votes"), on=EDGE_KEY)
    kept["stability"] = kept["votes"].fillna(0) / kept["folds"]
    nodes = graph.nodes.assign(node=node_names(graph.nodes))
    names = nodes.set_index(["layer", "feature"])["node"]
    for end in ("source", "target"):
        kept[end] = names.reindex(pd.MultiIndex.from_frame(kept[[f"{end}_layer", end]])).to_numpy()

    degree = pd.concat([kept["source"], kept["target"]]).value_counts(sort=False).rename("degree")
    nodes = nodes.merge(levels[["layer", "feature", "level"]], how="left")
    nodes = nodes.set_index("node").join(degree, how="inner").sort_index()
    return Subnetwork(
        nodes[["layer", "kind", "feature", "name", "level", "degree"]],
        kept[["source", "target", "relation", "score", "sd", "stability", "database"]].reset_index(drop=True),
        taken,
    )


def prune(edges: pd.DataFrame) -> pd.DataFrame:
    """Drop the components of two nodes: every edge runs from a regulator to a gene, so they share no end."""
    shared = [edges.duplicated([f"{end}_layer", end], keep=False) for end in ("source", "target")]
    return edges[shared[0] | shared[1]]


def node_names(nodes: pd.DataFrame) -> pd.Series:
    """A distinct name for each node: its symbol, marked where it is a gene's methylation.

    Features that share a symbol add their own names, and if those are shared too, their layer's.
    """
    cpg, linkable = nodes["kind"] == "methylation", nodes["kind"] != "other"
    names = nodes["symbol"].mask(cpg, nodes["symbol"] + " (CpG)")
    own = nodes["feature"].mask(cpg, nodes["symbol"] + " (CpG " + nodes["feature"] + ")")
    in_full = nodes["feature"] + " (" + nodes["layer"] + ")"
    for longer in (own, in_full):
        names = names.mask(names.where(linkable).duplicated(keep=False), longer)
    return names.where(linkable, in_full)
