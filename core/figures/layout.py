"""Where a network's nodes and labels go, so that the picture is steady and every label can be read."""

import networkx as nx
import numpy as np
import pandas as pd

# An edge's length in pixels, across and down: labels are wide and flat.
STRETCH = np.array([100.0, 58.0])
SPREADS = (1.0, 1.25, 1.6)
GAP, CLEARANCE = 22, 3
ROUNDS = 300
# The sides on which a label is tried, in order.
SIDES = np.array([[0, -1], [0, 1], [1, 0], [-1, 0], [1, -1], [-1, -1], [1, 1], [-1, 1]])
# In a ring, each half is an arc that spans this angle on either side of the horizontal.
ARC = np.radians(50)


def place_nodes(edges: pd.DataFrame, boxes: pd.DataFrame, width: float) -> pd.DataFrame:
    """Each node's centre `x, y` and its label's `label_x, label_y`, in pixels from the top left.

    `boxes` has each node's `size` and its label's `width` and `height`. No label touches another, a node or
    an edge. Each component is drawn by itself, and they are set in rows, the tallest first.
    """
    graph = nx.from_pandas_edgelist(edges)
    graph.add_nodes_from(boxes.index)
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
            placed.append(points + np.tile([left + spare / 2, top + (height - size[1]) / 2], 2))
            left += size[0] + spare
        top += height + GAP
    return pd.concat(placed)


def _draw(graph: nx.Graph, boxes: pd.DataFrame, width: float) -> tuple[pd.DataFrame, np.ndarray]:
    """One component's places, and the width and height that it takes."""
    component = nx.Graph()
    component.add_nodes_from(range(len(boxes)))
    component.add_edges_from(map(boxes.index.get_indexer, graph.edges(boxes.index)))
    links = np.array(component.edges, dtype=int).reshape(-1, 2)
    radii, half = boxes[["size", "size"]].to_numpy() * 0.65, boxes[["width", "height"]].to_numpy() / 2
    shape = _shape(component, links)
    for spread in SPREADS:
        room = half + radii * [0, 1]
        squeeze = min(1.0, max(width - 2 * half[:, 0].max(), 1) / max(spread * np.ptp(shape[:, 0]), 1))
        points = _separate(shape * spread * [squeeze, squeeze**-0.5], room, width)
        if (labels := _free_labels(points, links, radii, half, width)) is not None:
            break
    else:
        points, labels = _ring(shape, radii, half, width)
    corners = np.vstack([points - radii, points + radii, labels - half, labels + half])
    places = np.hstack([points, labels]) - np.tile(corners.min(axis=0), 2)
    return pd.DataFrame(places, boxes.index, ["x", "y", "label_x", "label_y"]), np.ptp(corners, axis=0)


def _shape(component: nx.Graph, links: np.ndarray) -> np.ndarray:
    """Places at which linked nodes are about one edge's length apart, with the long side across."""
    if len(component) < 3:
        return np.array([[-0.5, 0.0], [0.5, 0.0]])[: len(component)] * STRETCH
    points = np.array(list(nx.kamada_kawai_layout(component).values()))
    points /= np.linalg.norm(points[links[:, 0]] - points[links[:, 1]], axis=1).mean()
    return points @ np.linalg.eigh(points.T @ points)[1][:, ::-1] * STRETCH


def _free_labels(
    points: np.ndarray, links: np.ndarray, radii: np.ndarray, half: np.ndarray, width: float
) -> np.ndarray | None:
    """Each label's centre on a side of its node where nothing else lies. It is None if one has none."""
    near = np.where(np.abs(SIDES).sum(axis=1) == 2, 0.75, 1)[:, None]  # At a corner there is more room.
    options = points[:, None] + SIDES * (half[:, None] + near * radii[:, None] + CLEARANCE + 1)
    reach = np.broadcast_to(half[:, None], options.shape)
    on_node = (
        (np.abs(options[:, :, None] - points) < reach[:, :, None] + 0.75 * radii).all(axis=3).any(axis=2)
    )
    on_edge = crossed(options.reshape(-1, 2), reach.reshape(-1, 2) + CLEARANCE, points[links]).reshape(
        on_node.shape
    )
    free = ~on_node & ~on_edge & (np.abs(options[:, :, 0]) + reach[:, :, 0] <= width / 2 + 1e-6)
    labels = np.full_like(points, np.inf)
    for node in np.argsort(free.sum(axis=1), kind="stable"):  # Those with the least choice go first.
        on_label = (np.abs(options[node, :, None] - labels) < half[node] + half).all(axis=2).any(axis=1)
        if not (sides := free[node] & ~on_label).any():
            return None
        labels[node] = options[node, sides.argmax()]
    return labels


def crossed(centres: np.ndarray, half: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """For each box, whether any of the [lines, ends, 2] passes through it."""
    middles, along = lines.mean(axis=1), (lines[:, 1] - lines[:, 0]) / 2
    offsets = middles - centres[:, None]
    beside = (
        np.abs(offsets[:, :, 0] * along[:, 1] - offsets[:, :, 1] * along[:, 0])
        > half @ np.abs(along[:, ::-1]).T
    )
    apart = (np.abs(offsets) > half[:, None] + np.abs(along)).any(axis=2)
    return ~(beside | apart).all(axis=1)


def _ring(
    shape: np.ndarray, radii: np.ndarray, half: np.ndarray, width: float
) -> tuple[np.ndarray, np.ndarray]:
    """For a crowded component: nodes on two arcs, so that all edges lie inside and all labels outside."""
    order = np.argsort(np.arctan2(*shape.T), kind="stable")
    rows = (len(order) + 1) // 2
    heights = (np.arange(rows) - (rows - 1) / 2) * (2 * max(radii.max(), half[:, 1].max()) + 2)
    radius = max(heights[-1] / np.sin(ARC), STRETCH[1])
    reach = radii[:, 0].clip(min=(half[:, 1] + CLEARANCE) * np.tan(ARC)) + CLEARANCE + half[:, 0]
    across = np.sqrt(radius**2 - heights**2) * np.clip(
        (width / 2 - (reach + half[:, 0]).max()) / radius, 0.05, 1
    )
    arcs = np.vstack([np.column_stack([-across, heights]), np.column_stack([across, heights])[::-1]])
    points = arcs[np.argsort(order)]
    return points, points + np.column_stack([np.sign(points[:, 0]) * reach, np.zeros(len(points))])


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
