"""GCOA-Net's explanatory subnetwork for one class (its section 2.9)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..cohort.cohort import Cohort, Layer
from ..cohort.graph import EDGE_KEY
from ..common.errors import InputError
from ..common.wording import listing
from ..kinds import KINDS
from .biomarkers import by_fold, overlap, spread

EDGE_METHODS = ("integrated", "plain")
SHARE_OF_EDGES = 0.01
FEWEST_EDGES, MOST_EDGES = 30, 150
ANCHORS = 8
NO_EDGES = "The model passed no messages along known edges here, so there is no subnetwork."
HUB_DEGREE = 3
NEIGHBOURHOOD = 12
NULL_DRAWS, NULL_NEIGHBOURS = 999, 20


@dataclass(frozen=True, eq=False)
class Subnetwork:
    """`edges` has source, target, relation, score, sd, stability, database and correlation, strongest first.

    `nodes` is indexed by the names that the edges use, with layer, kind, feature, name, level and degree.
    `summary` describes the class's whole subnetwork, even when this is one node's neighbourhood.
    """

    nodes: pd.DataFrame
    edges: pd.DataFrame
    summary: Mapping[str, Any]

    def graphml(self) -> str:
        import networkx as nx  # It is slow to load, and tables do without it.

        graph = nx.from_pandas_edgelist(self.edges, edge_attr=True, create_using=nx.DiGraph)
        nx.set_node_attributes(graph, self.nodes.rename(columns={"name": "full_name"}).to_dict("index"))
        return "\n".join(nx.generate_graphml(graph))


def extract_subnetwork(
    scores: pd.DataFrame, features: pd.DataFrame, cohort: Cohort, budget: int | None = None, centre: str = ""
) -> Subnetwork:
    """From one class's edge `score` and its features' attributions, both by `split`.

    With a `centre`, the result is that node's strongest edges and what the subnetwork adds to their ends.
    """
    if scores.empty:
        raise InputError(NO_EDGES)
    edges, arrays = by_fold(scores, EDGE_KEY, ["score"])
    nodes, marks = by_fold(features.assign(scored=1), ["layer", "feature"], ["integrated", "level", "scored"])
    known = cohort.graph.nodes.assign(node=node_names(cohort.graph.nodes))
    nodes = nodes.assign(level=marks["level"].sum(axis=1) / marks["scored"].sum(axis=1)).merge(
        known, how="left"
    )
    index, values = pd.MultiIndex.from_frame(nodes[["layer", "feature"]]), arrays["score"]
    ends = np.array(
        [
            index.get_indexer(pd.MultiIndex.from_frame(edges[[f"{end}_layer", end]]))
            for end in ("source", "target")
        ]
    )
    # A fold in which no patient of the class had a layer has edge scores but no attributions for it.
    usable = (ends >= 0).all(axis=0)
    if not values[usable].any():
        raise InputError(NO_EDGES)
    edges, values, ends = edges[usable], values[usable], ends[:, usable]
    relations, evidence = pd.factorize(edges["relation"])[0], marks["integrated"]
    budget = budget or min(
        max(FEWEST_EDGES, math.ceil(SHARE_OF_EDGES * (values > 0).sum(axis=0).mean())), MOST_EDGES
    )

    kept = choose_edges(values.mean(axis=1), evidence.mean(axis=1), ends, relations, budget)
    folds = [choose_edges(*fold, ends, relations, budget) for fold in zip(values.T, evidence.T, strict=True)]
    degree = pd.Series(nodes["node"].array[ends[:, kept].ravel()]).value_counts()
    summary = {
        "nodes": len(degree),
        "edges": len(kept),
        "hubs": ", ".join(degree.index[degree >= HUB_DEGREE]),
        "edge_overlap": overlap([set(fold) for fold in folds]),
        "node_overlap": overlap([set(ends[:, fold].ravel()) for fold in folds]),
        "top_edge_overlap": overlap([set(np.argsort(-fold)[:budget]) for fold in values.T]),
        **_against_degree(nodes, np.bincount(ends.ravel(), minlength=len(nodes)), np.unique(ends[:, kept])),
    }
    if centre:
        kept = _around(nodes["node"], centre, values.mean(axis=1), ends, kept)
    table = edges.iloc[kept].merge(cohort.graph.edges, how="left")
    table = table.assign(
        correlation=[_correlation(cohort.layers, *edge) for edge in table[EDGE_KEY[1:]].to_numpy()],
        source=nodes["node"].array[ends[0, kept]],
        target=nodes["node"].array[ends[1, kept]],
        score=values[kept].mean(axis=1),
        sd=spread(values[kept]),
        stability=np.mean([np.isin(kept, fold) for fold in folds], axis=0),
    )
    nodes = nodes.assign(degree=np.bincount(ends[:, kept].ravel(), minlength=len(nodes))).query("degree > 0")
    return Subnetwork(
        nodes.set_index("node").sort_index()[["layer", "kind", "feature", "name", "level", "degree"]],
        table[["source", "target", "relation", "score", "sd", "stability", "database", "correlation"]],
        summary,
    )


def choose_edges(
    scores: np.ndarray, evidence: np.ndarray, ends: np.ndarray, relations: np.ndarray, budget: int
) -> np.ndarray:
    """About `budget` edge numbers, strongest first, for [2, edges] node numbers and each node's evidence.

    A gene's message is the mean over its regulators, so an edge into a much-regulated gene scores low however
    much the gene matters. Edges are therefore ranked by their score times their gene's evidence, and the best
    genes bring their first edge of each relation. Others count once their component has more than two nodes.
    """
    order = np.argsort(-scores * evidence[ends[1]].clip(min=1e-9), kind="stable")[: np.count_nonzero(scores)]
    genes = np.unique(ends[1, order])
    anchors = genes[np.argsort(-evidence[genes], kind="stable")][: min(ANCHORS, budget // 4)]
    first = ~pd.Index(ends[1, order] * (relations.max() + 1) + relations[order]).duplicated() & np.isin(
        ends[1, order], anchors[evidence[anchors] > 0]
    )
    order, places = np.concatenate([order[first], order[~first]]), np.arange(len(order))
    joins = np.where(
        places < first.sum(),
        places,
        np.minimum(*(_second_use(side[order]) for side in ends)).clip(min=places),
    )
    linked = np.sort(joins[joins < len(order)])
    # With no linked edge, the graph is all pairs.
    kept = order[joins <= linked[:budget][-1]] if len(linked) else order[:budget]
    return kept[np.argsort(-scores[kept], kind="stable")]


def _second_use(nodes: np.ndarray) -> np.ndarray:
    """For each place, where its node occurs for the second time, or else the length."""
    again = np.flatnonzero(pd.Index(nodes).duplicated())
    second = np.full(nodes.max(initial=0) + 1, len(nodes))
    np.minimum.at(second, nodes[again], again)
    return second[nodes]


def _around(
    names: pd.Series, centre: str, scores: np.ndarray, ends: np.ndarray, kept: np.ndarray
) -> np.ndarray:
    touching = np.flatnonzero((names.str.upper() == centre.upper()).to_numpy()[ends].any(axis=0))
    if not len(touching):
        raise InputError(
            f"The model has no edge at '{centre}'. Its nodes have names like "
            f"{listing(names.iloc[ends[:, kept[0]]])}."
        )
    near = touching[np.argsort(-scores[touching])[:NEIGHBOURHOOD]]
    found = np.union1d(near, kept[np.isin(ends[:, kept], ends[:, near]).any(axis=0)])
    return found[np.argsort(-scores[found], kind="stable")]


def _against_degree(nodes: pd.DataFrame, degree: np.ndarray, chosen: np.ndarray) -> dict[str, float]:
    """How far the chosen nodes lie from the cohort's mean in the class's test patients, against a null that
    swaps each for one of the model's nodes in the same layer with about as many edges.
    """
    random = np.random.default_rng(0)
    shift = nodes["level"].abs().to_numpy()
    layers = nodes["layer"].to_numpy()
    null = np.zeros(NULL_DRAWS)
    for node in chosen:
        pool = np.flatnonzero((layers == layers[node]) & (degree > 0))
        gaps = np.abs(np.log(degree[pool] / degree[node]))
        null += shift[random.choice(pool[gaps <= np.sort(gaps)[:NULL_NEIGHBOURS][-1]], NULL_DRAWS)] / len(
            chosen
        )
    return {
        "best_connected": np.isin(chosen, np.argsort(-degree, kind="stable")[: len(chosen)]).mean(),
        "shift": shift[chosen].mean(),
        "null_shift": null.mean(),
        "null_p": (1 + (null >= shift[chosen].mean()).sum()) / (1 + NULL_DRAWS),
    }


def _correlation(
    layers: Mapping[str, Layer], source_layer: str, source: str, target_layer: str, target: str
) -> float:
    pair = pd.concat([layers[source_layer].values[source], layers[target_layer].values[target]], axis=1)
    return pair.corr().iloc[0, 1]


def node_names(nodes: pd.DataFrame) -> pd.Series:
    """A distinct name for each node: its symbol, marked where it is a gene's methylation.

    Of features that share a symbol, one that bears it keeps it. Others take their own names, and if those
    are shared too, add their layer's.
    """
    marks = nodes["kind"].map({name: kind.mark for name, kind in KINDS.items()})
    linkable = nodes["kind"].isin([name for name, kind in KINDS.items() if kind.in_graph])
    names = nodes["symbol"].mask(marks != "", nodes["symbol"] + " (" + marks + ")")
    own = nodes["feature"].mask(marks != "", nodes["symbol"] + " (" + marks + " " + nodes["feature"] + ")")
    in_full = nodes["feature"] + " (" + nodes["layer"] + ")"
    retired = nodes["feature"].str.replace(r"\|.*", "", regex=True) != nodes["symbol"]
    for longer, rows in (own, retired), (own, True), (in_full, True):
        names = names.mask(names.where(linkable).duplicated(keep=False) & rows, longer)
    return names.where(linkable, in_full)
