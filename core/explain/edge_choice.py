"""Which edges a subnetwork draws: the supported ones at a class's markers, or the paper's strongest gates."""

import math

import numpy as np
import pandas as pd

# A class's markers are the best tenth of the measured genes, within these bounds.
FEWEST_MARKERS, MOST_MARKERS = 10, 50
# They are picked from this many times as many of the genes that the model relies on most.
RELIED_ON = 4
# Few regulators are supported, so those of this many times as many markers are drawn.
REGULATED_MARKERS = 2
MOST_SUPPORTED = 80
SHARE_OF_EDGES, FEWEST_GATES, MOST_GATES = 0.01, 30, 150


def marker_count(genes: int) -> int:
    return min(max(FEWEST_MARKERS, math.ceil(genes / 10)), MOST_MARKERS)


def gene_ranks(evidence: np.ndarray, is_gene: np.ndarray) -> np.ndarray:
    """Each node's place among the genes, from 1. It is infinite for one that is no gene, or no evidence."""
    ranks = pd.Series(evidence).where(is_gene & (evidence > 0)).rank(ascending=False, method="first")
    return ranks.fillna(np.inf).to_numpy()


def marker_ranks(ranks: np.ndarray, separation: np.ndarray, markers: int) -> np.ndarray:
    """The genes that the model relies on, put in the order of how well each sets the class apart.

    Attributions come from a few test patients, and change much from fold to fold. That order does not.
    """
    relied_on = ranks <= RELIED_ON * markers
    return np.where(relied_on, gene_ranks(separation + 1e-12, relied_on), ranks)


def edge_ranks(ranks: np.ndarray, ends: np.ndarray, between_genes: np.ndarray) -> np.ndarray:
    """A link ranks as the weaker of its genes, and a regulator ahead of its one. `ends` is [2, edges]."""
    return np.where(between_genes, ranks[ends].max(axis=0), ranks[ends[1]] / REGULATED_MARKERS)


def at_markers(ranks: np.ndarray, allowed: np.ndarray, markers: int, budget: int | None) -> np.ndarray:
    """The allowed edges of the markers, best first. With a budget, that many, of any gene."""
    order = np.argsort(ranks, kind="stable")
    order = order[allowed[order] & np.isfinite(ranks[order])]
    return order[:budget] if budget else order[ranks[order] <= markers][:MOST_SUPPORTED]


def gate_budget(edges: float) -> int:
    """The paper's 1% of the model's edges, within what a picture can hold."""
    return min(max(FEWEST_GATES, math.ceil(SHARE_OF_EDGES * edges)), MOST_GATES)


def by_gates(scores: np.ndarray, ends: np.ndarray, budget: int) -> np.ndarray:
    """About `budget` edges, strongest first. An edge counts once its component has more than two nodes."""
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
    second_use = _second_use(ends[:, order].T.ravel()).reshape(-1, 2).min(axis=1) // 2
    joins = second_use.clip(min=np.arange(len(order)))
    linked = np.sort(joins[joins < len(order)])
    # With no linked edge, the graph is all pairs.
    return order[joins <= linked[:budget][-1]] if len(linked) else order[:budget]


def _second_use(nodes: np.ndarray) -> np.ndarray:
    """For each place, where its node occurs for the second time, or else the length."""
    again = np.flatnonzero(pd.Index(nodes).duplicated())
    second = np.full(nodes.max(initial=0) + 1, len(nodes))
    np.minimum.at(second, nodes[again], again)
    return second[nodes]
