"""A panel's score against its size."""

import pandas as pd
import plotly.graph_objects as go

from ..evaluation.metrics import METRICS
from .style import BLUE, GREY, HIGH, faded, new_figure


def size_curve(sizes: pd.DataFrame) -> go.Figure:
    """Each band is ± one standard deviation between folds."""
    figure = new_figure(x="Markers in the panel", y=METRICS[sizes["metric"].iloc[0]].title, height=360)
    for name, column, spread, colour in (
        ("Stack, every feature", "full", "full_sd", GREY),
        ("Panel", "mean", "sd", BLUE),
    ):
        low, high = sizes[column] - sizes[spread], (sizes[column] + sizes[spread]).clip(upper=1)
        band = {
            "x": sizes["size"],
            "mode": "lines",
            "line_width": 0,
            "hoverinfo": "skip",
            "showlegend": False,
        }
        figure.add_scatter(y=low, **band)
        figure.add_scatter(y=high, fill="tonexty", fillcolor=faded(colour, 0.18), **band)
        mode = "lines+markers" if column == "mean" else "lines"
        figure.add_scatter(x=sizes["size"], y=sizes[column], mode=mode, name=name, line_color=colour)
    first = sizes[sizes["enough"]].head(1)
    marker = {"color": HIGH, "size": 16, "symbol": "star"}
    figure.add_scatter(
        x=first["size"], y=first["mean"], mode="markers", marker=marker, name="Smallest that will do"
    )
    ticks = [1, 2, 3, 5, 10, 15, 25, 50, 100, 250, 500]
    return figure.update_xaxes(type="log", tickvals=ticks).update_yaxes(tickformat=".0%")
