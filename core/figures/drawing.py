"""A graph with labelled nodes, drawn for the page or as an SVG file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .layout import place_nodes
from .style import FONT_FAMILY, GREY, WIDE, faded, new_figure, text

# The canvas is drawn at one pixel to a unit, since a label keeps its size whatever the scale.
WIDTH = WIDE
FONT, LINE, LETTER = 14, 18, 0.72
# Each shape's corners, and the angle of the first.
_POLYGONS = {"hexagon": (6, 90), "triangle-up": (3, 270), "triangle-down": (3, 90)}


@dataclass(frozen=True)
class Stroke:
    """How an edge is drawn. `dashes` are pixels, on and off. With no `width`, each edge has its own."""

    colour: str = GREY
    dashes: tuple[int, ...] = ()
    opacity: float = 0.7
    width: int = 0


# An entry of the key: its name, and a node's shape and colour or an edge's stroke.
Key = tuple[str, tuple[str, str] | Stroke]


@dataclass(frozen=True, eq=False)
class Drawing:
    """Placed nodes and lines. The key is among them, so that it takes known room."""

    nodes: pd.DataFrame
    lines: pd.DataFrame

    @classmethod
    def laid_out(cls, nodes: pd.DataFrame, edges: pd.DataFrame, key: Sequence[Key]) -> Self:
        """`nodes` has label, shape, colour, bold and hint, which is already safe for Plotly.

        `edges` has source, target, weight (0 to 1), stroke and hint.
        """
        degree = (
            pd.concat([edges["source"], edges["target"]]).value_counts().reindex(nodes.index, fill_value=0)
        )
        nodes = nodes.assign(size=11 + 3 * np.sqrt(degree).clip(upper=3.5), id=nodes.index).sort_index()
        nodes = nodes.assign(width=LETTER * FONT * nodes["label"].str.len() + 6, height=LINE)
        nodes = nodes.join(place_nodes(edges, nodes, WIDTH))
        # Plotly has one width a trace, so the widths are rounded to keep the traces few.
        lines = edges[["stroke", "hint"]].reset_index(drop=True)
        lines["width"] = [
            stroke.width or 1 + round(3 * weight) for stroke, weight in edges[["stroke", "weight"]].to_numpy()
        ]
        for end, columns in ("source", ["x1", "y1"]), ("target", ["x2", "y2"]):
            lines[columns] = nodes.loc[edges[end], ["x", "y"]].to_numpy()
        key_nodes, key_lines = _key(key)
        return cls(pd.concat([nodes, key_nodes]), pd.concat([lines, key_lines], ignore_index=True))

    @property
    def extent(self) -> tuple[float, float]:
        """The top and the bottom."""
        places = self.nodes[["y", "label_y"]].to_numpy(dtype=float)
        return places.min() - LINE, places.max() + LINE

    def figure(self) -> go.Figure:
        """A point's `customdata` is "node" and its index, or "edge" and its row."""
        (top, bottom), nodes = self.extent, self.nodes
        figure = new_figure(height=round(bottom - top), wide=True)
        for (stroke, width), rows in self.lines.groupby(["stroke", "width"], sort=False):
            x, y = (
                np.column_stack([rows[f"{axis}1"], rows[f"{axis}2"], rows[f"{axis}1"] * np.nan]).ravel()
                for axis in "xy"
            )
            dash = ",".join(f"{length}px" for length in stroke.dashes) or "solid"
            line = {"width": width, "color": faded(stroke.colour, stroke.opacity), "dash": dash}
            figure.add_scatter(x=x, y=y, mode="lines", line=line, hoverinfo="skip")
        edges = self.lines[self.lines["hint"] != ""]
        figure.add_scatter(
            x=(edges["x1"] + edges["x2"]) / 2,
            y=(edges["y1"] + edges["y2"]) / 2,
            mode="markers",
            marker={"color": [stroke.colour for stroke in edges["stroke"]], "size": 6, "line": {"width": 0}},
            customdata=[["edge", row] for row in edges.index],
            hovertext=edges["hint"],
            hoverinfo="text",
        )
        marked = nodes[nodes["size"] > 0]
        figure.add_scatter(
            x=marked["x"],
            y=marked["y"],
            mode="markers",
            marker={
                "symbol": marked["shape"],
                "size": marked["size"],
                "color": marked["colour"],
                "opacity": 1,
                "line": {"width": 1, "color": "white"},
            },
            customdata=[["node", name] for name in marked["id"]],
            hovertext=marked["hint"],
            hoverinfo="text",
        )
        figure.add_scatter(
            x=nodes["label_x"],
            y=nodes["label_y"],
            mode="text",
            text=[f"<b>{text(row.label)}</b>" if row.bold else text(row.label) for row in nodes.itertuples()],
            textfont={"size": FONT},
            hoverinfo="skip",
        )
        figure.update_traces(cliponaxis=False, unselected_marker_opacity=1)
        figure.update_layout(showlegend=False, hovermode="closest", margin=dict.fromkeys("lrtb", 0))
        figure.update_xaxes(visible=False, range=[0, WIDTH], automargin=False)
        return figure.update_yaxes(visible=False, range=[bottom, top], scaleanchor="x", automargin=False)

    def svg(self) -> str:
        top, bottom = self.extent
        frame = f"0 {top:.0f} {WIDTH} {bottom - top:.0f}"
        root = Element(
            "svg",
            xmlns="http://www.w3.org/2000/svg",
            viewBox=frame,
            width="183mm",
            style=f"font: {FONT}px {FONT_FAMILY}",
        )
        for line in self.lines.round(1).itertuples():
            ends = {"x1": line.x1, "y1": line.y1, "x2": line.x2, "y2": line.y2}
            dashes = " ".join(map(str, line.stroke.dashes)) or "none"
            look = {"stroke": line.stroke.colour, "opacity": line.stroke.opacity, "stroke_dasharray": dashes}
            _add(root, "line", **ends, **look, stroke_width=line.width)
        for node in self.nodes.round(1).itertuples():
            if node.size:
                _mark(root, node.x, node.y, node.size, node.shape, node.colour)
            place = {"x": node.label_x, "y": round(node.label_y + 0.35 * FONT, 1)}
            weight = "bold" if node.bold else "normal"
            _add(root, "text", **place, text_anchor="middle", font_weight=weight).text = node.label
        return tostring(root, encoding="unicode")


def _key(entries: Sequence[Key]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The key's nodes and lines, in rows that end just above the picture."""
    nodes, lines, left, y = [], [], 0.0, 0
    for name, look in entries:
        sample, width = 44 if isinstance(look, Stroke) else 20, 0.54 * FONT * len(name) + 6
        if left + sample + width > WIDTH:
            left, y = 0, y + LINE + 6
        node = {"label": name, "x": left + 8, "y": y, "label_x": left + sample + width / 2, "label_y": y}
        if isinstance(look, Stroke):
            lines.append(
                {
                    "stroke": look,
                    "width": look.width or 3,
                    "x1": left,
                    "x2": left + sample - 4,
                    "y1": y,
                    "y2": y,
                }
            )
            nodes.append(node | {"size": 0})
        else:
            nodes.append(node | {"size": 12, "shape": look[0], "colour": look[1]})
        left += sample + width + 14
    marks = pd.DataFrame(nodes).assign(bold=False, hint="", id="")
    strokes = pd.DataFrame(lines, columns=["stroke", "width", "x1", "y1", "x2", "y2"]).assign(hint="")
    marks[["y", "label_y"]] -= y + 2 * LINE
    strokes[["y1", "y2"]] -= y + 2 * LINE
    return marks, strokes.astype(dict.fromkeys(["width", "x1", "y1", "x2", "y2"], float))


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
