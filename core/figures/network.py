"""The picture of an explanatory subnetwork."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..explain.subnetwork import Subnetwork
from ..knowledge.graph import CPG_GENE
from .layout import place_nodes
from .style import GREY, HIGH, LOW, faded, new_figure, text

# The narrowest canvas on which labels are kept apart. A wider page only stretches it.
WIDTH = 860
FONT = 13
SHAPES = {"mrna": ("circle", "Gene"), "methylation": ("square", "Methylation"), "mirna": ("diamond", "miRNA")}


def node_boxes(subnetwork: Subnetwork) -> tuple[pd.DataFrame, float]:
    """Each node's label, marker size, box and place in pixels, and the height of the canvas."""
    nodes = subnetwork.nodes
    labels = nodes.index.to_series().where(nodes["kind"] != "mirna", nodes.index.str.removeprefix("hsa-"))
    sizes = 11 + 4 * np.sqrt(nodes["degree"]).clip(upper=5)
    boxes = nodes.assign(
        label=labels, size=sizes, width=0.62 * FONT * labels.str.len() + 10, height=sizes * 1.3 + FONT + 10
    )
    boxes = boxes.join(place_nodes(subnetwork.edges, boxes, WIDTH))
    return boxes, float((boxes["y"] + boxes["height"] / 2).max())


def network_figure(subnetwork: Subnetwork) -> go.Figure:
    """Shape by layer, colour by the level in the class, width by importance."""
    nodes, height = node_boxes(subnetwork)
    figure = new_figure(height=int(height) + 60)
    _draw_edges(figure, subnetwork.edges, nodes)
    figure.add_scatter(
        x=nodes["x"],
        y=nodes["y"],
        mode="markers+text",
        text=[
            f"<b>{text(row.label)}</b>" if row.kind == "mrna" else text(row.label)
            for row in nodes.itertuples()
        ],
        textposition="top center",
        textfont={"size": FONT, "shadow": "auto"},
        marker={
            "symbol": [SHAPES[kind][0] for kind in nodes["kind"]],
            "size": nodes["size"],
            "color": np.where(nodes["level"] > 0, HIGH, LOW),
            "opacity": 1,
            "line": {"width": 1, "color": "white"},
        },
        hovertext=[
            f"{text(row.Index)} {text(row.name)}<br>{row.level:+.1f} SD from the cohort's mean"
            for row in nodes.itertuples()
        ],
        hoverinfo="text",
        showlegend=False,
        cliponaxis=False,
    )
    key = [(name, shape, GREY) for kind, (shape, name) in SHAPES.items() if (nodes["kind"] == kind).any()]
    for name, shape, colour in [*key, ("High in this subtype", "circle", HIGH), ("Low", "circle", LOW)]:
        figure.add_scatter(
            x=[None],
            y=[None],
            mode="markers",
            name=name,
            marker={"symbol": shape, "color": colour, "size": 12},
        )
    figure.update_layout(legend={"itemclick": False, "itemdoubleclick": False}, hovermode="closest")
    return figure.update_xaxes(visible=False, range=[0, WIDTH]).update_yaxes(
        visible=False, range=[height, -FONT]
    )


def _draw_edges(figure: go.Figure, edges: pd.DataFrame, nodes: pd.DataFrame) -> None:
    starts, ends = (nodes.loc[edges[end], ["x", "y"]].to_numpy() for end in ("source", "target"))
    paths = np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1)
    # Plotly has one width a trace, so the widths are rounded to keep the traces few.
    widths = np.ceil(7 * np.sqrt(edges["score"].to_numpy() / max(edges["score"].max(), 1e-12))).clip(min=1)
    for width in np.unique(widths):
        x, y = paths[widths == width].reshape(-1, 2).T
        figure.add_scatter(
            x=x,
            y=y,
            mode="lines",
            line={"width": width, "color": faded(GREY, 0.55)},
            hoverinfo="skip",
            showlegend=False,
        )
    x, y = ((starts + ends) / 2).T
    hints = [
        f"{text(edge.source)} {'–' if edge.relation == CPG_GENE else '→'} {text(edge.target)}<br>Source: "
        f"{text(edge.database)}"
        f"<br>Importance {edge.score:.3f} ± {edge.sd:.3f}; near the top in {edge.stability:.0%} of folds"
        for edge in edges.itertuples()
    ]
    figure.add_scatter(
        x=x,
        y=y,
        mode="markers",
        marker={"opacity": 0, "size": 10, "color": GREY},
        hovertext=hints,
        hoverinfo="text",
        showlegend=False,
    )
