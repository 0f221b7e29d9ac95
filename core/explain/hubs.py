"""MOGOLA's section 4.3: the markers that hold a protein network together."""

from collections.abc import Mapping

import networkx as nx
import numpy as np
import pandas as pd

HUBS = 15


def centralities(links: pd.DataFrame, directions: Mapping[str, str]) -> pd.DataFrame:
    """Rows of `gene, degree, betweenness, stress, hub, direction`. Hubs rank best, and have two links."""
    graph = nx.from_pandas_edgelist(links)
    measures = {
        "degree": dict(graph.degree),
        "betweenness": nx.betweenness_centrality(graph, normalized=False),
        "stress": dict(zip(graph, stress(nx.to_numpy_array(graph)), strict=True)),
    }
    table = pd.DataFrame(measures).sort_index()
    table = table.loc[table.rank(ascending=False).mean(axis=1).sort_values(kind="stable").index]
    hub = (np.arange(len(table)) < HUBS) & (table["degree"] > 1)
    return table.assign(hub=hub, direction=table.index.map(directions)).reset_index(names="gene")


def stress(adjacency: np.ndarray) -> np.ndarray:
    """For each node, the number of shortest paths between other nodes that run through it."""
    levels, reached = [np.eye(len(adjacency))], np.eye(len(adjacency), dtype=bool)
    while levels[-1].any():  # levels[d][s, v] counts the shortest paths from s to v, if they have d steps.
        levels.append(levels[-1] @ adjacency * ~reached)
        reached |= levels[-1] > 0
    onward, total = np.zeros_like(adjacency), np.zeros(len(adjacency))
    for steps in range(len(levels) - 2, 0, -1):
        onward = ((levels[steps + 1] > 0) + onward) @ adjacency * (levels[steps] > 0)
        total += (levels[steps] * onward).sum(axis=0)
    return total / 2
