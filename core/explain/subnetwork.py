"""GCOA-Net's explanatory subnetwork for one class (its section 2.9)."""

import math
from dataclasses import dataclass

import networkx as nx
import pandas as pd

from ..knowledge.graph import EDGE_KEY, PriorGraph
from .biomarkers import across_folds

SHARE_OF_EDGES = 0.01
FEWEST_EDGES = 40
SMALLEST_COMPONENT = 3


@dataclass(frozen=True, eq=False)
class Subnetwork:
    """`edges` has source, target, relation, score, sd, stability and database, strongest first.

    `nodes` is indexed by the names that the edges use, with layer, kind, feature, name, level and degree.
    `budget` edges were taken before pruning.
    """

    nodes: pd.DataFrame
    edges: pd.DataFrame
    budget: int


def extract_subnetwork(
    scores: pd.DataFrame, levels: pd.DataFrame, graph: PriorGraph, budget: int | None = None
) -> Subnetwork:
    """Keep the strongest edges, by default the top 1% and at least 40, and drop lone pairs.

    `scores` has a class's signed edge gradients by `split`, and `levels` its `layer, feature, level`.
    """
    scores = scores[["split", "class", *EDGE_KEY]].assign(score=scores["score"].abs())
    edges = across_folds(scores, ["class"], EDGE_KEY)
    budget = min(budget or max(FEWEST_EDGES, math.ceil(SHARE_OF_EDGES * len(edges))), len(edges))
    top = scores[scores.groupby("split")["score"].rank(ascending=False, method="first") <= budget]
    edges = edges.nlargest(budget, "score").join(top.groupby(EDGE_KEY).size().rename("votes"), on=EDGE_KEY)
    edges = edges.assign(stability=edges["votes"].fillna(0) / edges["folds"]).merge(graph.edges, on=EDGE_KEY)

    nodes = graph.nodes.assign(node=node_names(graph.nodes))
    names = nodes.set_index(["layer", "feature"])["node"]
    for end in ("source", "target"):
        edges[end] = names.reindex(pd.MultiIndex.from_frame(edges[[f"{end}_layer", end]])).to_numpy()
    components = nx.connected_components(nx.from_pandas_edgelist(edges))
    if kept := {
        node for component in components if len(component) >= SMALLEST_COMPONENT for node in component
    }:
        edges = edges[edges["source"].isin(kept)]

    degree = pd.concat([edges["source"], edges["target"]]).value_counts(sort=False).rename("degree")
    nodes = (
        nodes.merge(levels[["layer", "feature", "level"]], how="left")
        .set_index("node")
        .join(degree, how="inner")
    )
    return Subnetwork(
        nodes[["layer", "kind", "feature", "name", "level", "degree"]].sort_index(),
        edges[["source", "target", "relation", "score", "sd", "stability", "database"]].reset_index(
            drop=True
        ),
        budget,
    )


def node_names(nodes: pd.DataFrame) -> pd.Series:
    """A distinct name for each node: its symbol, marked where it is a gene's methylation."""
    names = nodes["symbol"].where(nodes["kind"] != "methylation", nodes["symbol"] + " (CpG)")
    linkable = nodes["kind"] != "other"
    repeated = names.where(linkable).duplicated(keep=False) | ~linkable
    return names.where(~repeated, nodes["feature"] + " (" + nodes["layer"] + ")")
