"""Where a network's nodes go, so that the picture is steady and no two labels overlap."""

import networkx as nx
import numpy as np
import pandas as pd

ROUNDS = 400


def place_nodes(edges: pd.DataFrame, boxes: pd.DataFrame, canvas: tuple[float, float]) -> pd.DataFrame:
    """The `x, y` in pixels of each node's centre, given its box's `width` and `height`. No chance is involved."""
    graph = nx.Graph()
    graph.add_nodes_from(boxes.index)
    graph.add_edges_from(zip(edges["source"], edges["target"], strict=True))
    steps = nx.floyd_warshall_numpy(graph)
    # Components are set a little further apart than any two linked nodes, not infinitely far.
    reach = np.where(np.isfinite(steps), steps, 0).max(axis=1)
    steps = np.where(np.isfinite(steps), steps, (reach[:, None] + reach) / 2 + 1)
    distances = pd.DataFrame(steps, boxes.index, boxes.index).to_dict()
    points = np.array(list(nx.kamada_kawai_layout(graph, distances).values()))
    points -= points.mean(axis=0)
    points = points @ np.linalg.eigh(points.T @ points)[1][:, ::-1]  # The long side lies across the page.
    half, size = boxes[["width", "height"]].to_numpy() / 2, np.array(canvas)
    points = (points - points.min(axis=0)) / np.ptp(points, axis=0).clip(min=1e-9) * size
    return pd.DataFrame(_separate(points, half, size), boxes.index, ["x", "y"])


def _separate(points: np.ndarray, half: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Push overlapping boxes apart, each pair along the axis that frees it soonest, within the canvas."""
    order = np.arange(len(points))
    tie_break = 1e-6 * np.sign(order[:, None] - order)[:, :, None]
    needed = half[:, None] + half
    for _ in range(ROUNDS):
        points = points.clip(half, size - half)
        offsets = points[:, None] - points + tie_break
        depth = needed - np.abs(offsets)
        clash = (depth > 0).all(axis=2) & (order[:, None] != order)
        if not clash.any():
            break
        easiest = (depth / needed).argmin(axis=2)[:, :, None] == np.arange(2)
        points = points + (np.sign(offsets) * (depth / 2 + 1) * (easiest & clash[:, :, None])).sum(axis=1)
    return points
