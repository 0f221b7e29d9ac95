"""A contrast's volcano plot, and the two ends of an edge against each other."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..evaluation.comparison import LEVEL
from .style import GREY, HIGH, LOW, class_colour, faded, new_figure, text

MOST_POINTS, MOST_LABELS = 5000, 12
# The room that a label needs, as shares of the plot's width and height.
LABEL_ROOM = np.array([0.11, 0.07])


def volcano(rows: pd.DataFrame) -> go.Figure:
    """One layer's contrast, the surest first. A point's `customdata` holds its feature."""
    rows = rows.dropna(subset="p")
    # Of a large layer, the crowd at the foot is thinned.
    rows = pd.concat([rows[:MOST_POINTS], rows[MOST_POINTS :: 1 + len(rows) // MOST_POINTS]])
    rows = rows.assign(height=-np.log10(rows["p"].clip(lower=1e-300)))
    figure, clear = new_figure(x="Difference of the means", y="−log₁₀ p", height=440), rows["q"] < LEVEL
    for name, colour, chosen in (
        (f"Higher (q < {LEVEL})", HIGH, clear & (rows["effect"] > 0)),
        (f"Lower (q < {LEVEL})", LOW, clear & (rows["effect"] < 0)),
        ("May be chance", GREY, ~clear),
    ):
        figure.add_scatter(
            x=rows.loc[chosen, "effect"],
            y=rows.loc[chosen, "height"],
            mode="markers",
            name=name,
            marker={"color": faded(colour, 0.6), "size": 6},
            unselected_marker_opacity=1,
            customdata=[[feature] for feature in rows.loc[chosen, "feature"]],
            hovertext=rows.loc[chosen, "symbol"].map(text),
            hoverinfo="text+x",
        )
    named = _apart(
        rows[clear].head(20 * MOST_LABELS),
        np.ptp(rows[["effect", "height"]].to_numpy(), axis=0) if len(rows) else np.ones(2),
    )
    figure.add_scatter(
        x=named["effect"],
        y=named["height"],
        text=named["symbol"].map(text),
        mode="text",
        textposition="top center",
        hoverinfo="skip",
        showlegend=False,
        cliponaxis=False,
    )
    return figure


def edge_scatter(
    values: pd.DataFrame, names: Sequence[str], classes: Sequence[str], *, left: bool
) -> go.Figure:
    """From `edge_values`: the measurements or, with `left`, what is left of them."""
    figure, suffix = new_figure(x=text(names[0]), y=text(names[1]), height=380), "_left" if left else ""
    for name, rows in values.groupby("label"):
        figure.add_scatter(
            x=rows["source" + suffix],
            y=rows["target" + suffix],
            mode="markers",
            name=text(name),
            marker={"color": faded(class_colour(name, classes), 0.75), "size": 6},
            hovertext=rows.index.map(text),
            hoverinfo="text+name",
        )
    return figure


def _apart(rows: pd.DataFrame, spans: np.ndarray) -> pd.DataFrame:
    """The first rows whose labels keep clear of one another."""
    points, kept = rows[["effect", "height"]].to_numpy() / spans.clip(min=1e-9), list[int]()
    for row, point in enumerate(points):
        if not (np.abs(points[kept] - point) < LABEL_ROOM).all(axis=1).any():
            kept.append(row)
    return rows.iloc[kept[:MOST_LABELS]]
