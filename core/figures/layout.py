"""Where a network's nodes go, so that the picture is steady and no two labels overlap."""

import networkx as nx
import numpy as np
import pandas as pd

# An edge's length in pixels, across and down: labels are wide and flat.
STRETCH = np.array([105.0, 62.0])
GAP = 16
ROUNDS = 300


def place_nodes(edges: pd.DataFrame, boxes: pd.DataFrame, width: float) -> pd.DataFrame:
    """The `x, y` in pixels, from the top left, of each node's centre, given its box's `width` and `height`.

    Each component is drawn by itself, and they are set in rows, the tallest first. No chance is involved.
    """
    graph = nx.from_pandas_edgelist(edges)
    parts = [_draw(graph, boxes.loc[sorted(nodes)], width) for nodes in nx.connected_components(graph)]
    rows: list[list[tuple[pd.DataFrame, np.ndarray]]] = []
    for points, size in sorted(parts, key=lambda part: -part[1][1]):
        for row in rows:
            if sum(other[0] + GAP for _, other in row) + size[0] <= width:
                row.append((points, size))
                break
        else:
            rows.append([(points, size)])
    placed, top = [], 0.0
    for row in rows:
        left, height = 0.0, row[0][1][1]
        spare = (width - sum(size[0] for _, size in row)) / len(row)
        for points, size in row:
            placed.append(points + np.array([left + spare / 2, top + (height - size[1]) / 2]))
            left += size[0] + spare
        top += height + GAP
    return pd.concat(placed)


def _draw(graph: nx.Graph, boxes: pd.DataFrame, width: float) -> tuple[pd.DataFrame, np.ndarray]:
    """One component's centres, and the width and height that it takes."""
    component = nx.Graph()
    component.add_nodes_from(boxes.index)
    component.add_edges_from(graph.edges(boxes.index))
    places = nx.kamada_kawai_layout(component)
    points = np.array(list(places.values()))
    points /= np.mean([np.linalg.norm(places[one] - places[other]) for one, other in component.edges])
    points = points @ np.linalg.eigh(points.T @ points)[1][:, ::-1] * STRETCH  # The long side lies across.
    half = boxes[["width", "height"]].to_numpy() / 2
    squeeze = min(1.0, max(width - 2 * half[:, 0].max(), 1) / np.ptp(points[:, 0]))
    points = _separate(points * [squeeze, squeeze**-0.5], half, width)
    points -= (points - half).min(axis=0)
    return pd.DataFrame(points, boxes.index, ["x", "y"]), (points + half).max(axis=0)


def _separate(points: np.ndarray, half: np.ndarray, width: float) -> np.ndarray:
    """Push overlapping boxes apart, each pair along the axis that frees it soonest, within the width."""
    order = np.arange(len(points))
    tie_break = 1e-6 * np.sign(order[:, None] - order)[:, :, None]
    needed = half[:, None] + half
    points = points - (points.max(axis=0) + points.min(axis=0)) / 2
    for done in range(10 * ROUNDS):
        points[:, 0] = points[:, 0].clip(half[:, 0] - width / 2, width / 2 - half[:, 0])
        offsets = points[:, None] - points + tie_break
        depth = needed - np.abs(offsets)
        clash = (depth > 0).all(axis=2) & (order[:, None] != order)
        if not clash.any():
            break
        # A crowd that the sides have jammed can always spread downwards.
        axis = (depth / needed).argmin(axis=2) if done < ROUNDS else np.ones_like(clash, dtype=int)
        pushed = (axis[:, :, None] == np.arange(2)) & clash[:, :, None]
        points = points + (np.sign(offsets) * (depth / 2 + 1) * pushed).sum(axis=1)
    return points
