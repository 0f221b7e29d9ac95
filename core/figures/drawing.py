"""A graph with labelled nodes, drawn for the page or as an SVG file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .layout import place_nodes
from .style import GREY, faded, new_figure, text

# The narrowest canvas on which labels are kept apart. A wider page only stretches it.
WIDTH = 860
FONT = 14
LEGEND = 36
Key = tuple[str, str, str]
# Each shape's corners, and the angle of the first.
_POLYGONS = {"hexagon": (6, 90), "triangle-up": (3, 270), "triangle-down": (3, 90)}


@dataclass(frozen=True, eq=False)
class Drawing:
    """`nodes` has label, shape, colour, bold and hint; `edges` has source, target, weight (0 to 1) and hint.

    A hint is already safe for Plotly. `legend` holds each entry's name, shape and colour.
    """

    nodes: pd.DataFrame
    edges: pd.DataFrame
    legend: Sequence[Key]

    @classmethod
    def laid_out(cls, nodes: pd.DataFrame, edges: pd.DataFrame, legend: Sequence[Key]) -> Self:
        """A drawing whose nodes have been given their places."""
        degree = pd.concat([edges["source"], edges["target"]]).value_counts()
        sizes = 11 + 4 * np.sqrt(degree).clip(upper=4)
        nodes = nodes.loc[degree.index].sort_index().assign(size=sizes)
        nodes = nodes.assign(
            width=0.62 * FONT * nodes["label"].str.len() + 10, height=sizes * 1.3 + FONT + 10
        )
        # Plotly has one width a trace, so the widths are rounded to keep the traces few.
        edges = edges.assign(width=np.ceil(7 * edges["weight"]).clip(lower=1))
        return cls(nodes.join(place_nodes(edges, nodes, WIDTH)), edges, legend)

    @property
    def height(self) -> float:
        return float((self.nodes["y"] + self.nodes["height"] / 2).max())

    def figure(self) -> go.Figure:
        """A node's point carries its index as `customdata`."""
        nodes, figure = self.nodes, new_figure(height=int(self.height) + 70)
        starts, ends = (nodes.loc[self.edges[end], ["x", "y"]].to_numpy() for end in ("source", "target"))
        paths, quiet = np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1), {"showlegend": False}
        for width in self.edges["width"].unique():
            x, y = paths[self.edges["width"] == width].reshape(-1, 2).T
            figure.add_scatter(
                x=x,
                y=y,
                mode="lines",
                line={"width": width, "color": faded(GREY, 0.5)},
                hoverinfo="skip",
                **quiet,
            )
        x, y = ((starts + ends) / 2).T
        unseen = {"color": faded(GREY, 0), "size": 10}
        figure.add_scatter(
            x=x, y=y, mode="markers", marker=unseen, hovertext=self.edges["hint"], hoverinfo="text", **quiet
        )
        figure.add_scatter(
            x=nodes["x"],
            y=nodes["y"],
            mode="markers+text",
            text=[f"<b>{text(row.label)}</b>" if row.bold else text(row.label) for row in nodes.itertuples()],
            textposition="top center",
            textfont={"size": FONT},
            marker={
                "symbol": nodes["shape"],
                "size": nodes["size"],
                "color": nodes["colour"],
                "opacity": 1,
                "line": {"width": 1, "color": "white"},
            },
            customdata=[[name] for name in nodes.index],
            hovertext=nodes["hint"],
            hoverinfo="text",
            cliponaxis=False,
            **quiet,
        )
        for name, shape, colour in self.legend:
            figure.add_scatter(
                x=[None],
                y=[None],
                mode="markers",
                name=name,
                marker={"symbol": shape, "color": colour, "size": 12},
            )
        figure.update_layout(legend={"itemclick": False, "itemdoubleclick": False}, hovermode="closest")
        return figure.update_xaxes(visible=False, range=[0, WIDTH]).update_yaxes(
            visible=False, range=[self.height, -FONT]
        )

    def svg(self) -> str:
        frame = f"0 {-LEGEND - FONT} {WIDTH} {self.height + LEGEND + FONT:.0f}"
        root = Element(
            "svg", xmlns="http://www.w3.org/2000/svg", viewBox=frame, style=f"font: {FONT}px sans-serif"
        )
        for edge in self.edges.itertuples():
            (x1, y1), (x2, y2) = self.nodes.loc[[edge.source, edge.target], ["x", "y"]].to_numpy().round(1)
            _add(root, "line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=GREY, opacity=0.5, stroke_width=edge.width)
        for node in self.nodes.round(1).itertuples():
            _mark(root, node.x, node.y, node.size, node.shape, node.colour)
            top, weight = round(node.y - 0.7 * node.size - 2), "bold" if node.bold else "normal"
            _add(root, "text", x=node.x, y=top, text_anchor="middle", font_weight=weight).text = node.label
        left = 10
        for name, shape, colour in self.legend:
            _mark(root, left, -LEGEND, 12, shape, colour)
            _add(root, "text", x=left + 12, y=5 - LEGEND).text = name
            left += round(0.6 * FONT * len(name)) + 36
        return tostring(root, encoding="unicode")


def _mark(root: Element, x: float, y: float, size: float, shape: str, colour: str) -> None:
    if shape in _POLYGONS:
        corners, start = _POLYGONS[shape]
        angles = np.radians(start + np.arange(corners) * 360 / corners)
        points = np.column_stack([np.cos(angles), np.sin(angles)]) * 0.65 * size + [x, y]
        _add(root, "polygon", points=" ".join(f"{a:.1f},{b:.1f}" for a, b in points), fill=colour)
        return
    place = f"translate({x} {y}) rotate({45 if shape == 'diamond' else 0})"
    rounding = size if shape == "circle" else 0
    _add(
        root,
        "rect",
        x=-size / 2,
        y=-size / 2,
        width=size,
        height=size,
        rx=rounding,
        fill=colour,
        transform=place,
    )


def _add(root: Element, tag: str, **attributes: object) -> Element:
    return SubElement(root, tag, {name.replace("_", "-"): str(value) for name, value in attributes.items()})
