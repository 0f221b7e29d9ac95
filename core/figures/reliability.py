"""Reliability diagrams and accuracy–coverage curves."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from ..models.registry import title
from .style import GREY, faded, model_colour, new_figure


def reliability_diagram(bins: pd.DataFrame, model: str) -> go.Figure:
    """Accuracy against confidence for each bin, labelled with its number of calls."""
    figure = new_figure(x="Stated confidence", y="Share of calls that were right", height=440)
    colour, lowest = model_colour(model), max(0, int(bins["confidence"].min() * 10) / 10 - 0.05)
    figure.add_scatter(
        x=[lowest, 1],
        y=[lowest, 1],
        mode="lines",
        name="Perfect calibration",
        line={"color": GREY, "dash": "dot"},
        hoverinfo="skip",
    )
    figure.add_scatter(
        x=bins["confidence"],
        y=bins["accuracy"],
        error_y={
            "array": bins["high"] - bins["accuracy"],
            "arrayminus": bins["accuracy"] - bins["low"],
            "color": faded(colour, 0.5),
        },
        mode="lines+markers",
        name=title(model),
        marker={"color": colour, "size": 11},
        customdata=bins["calls"],
        hovertemplate="%{customdata} calls at %{x:.0%} confidence, %{y:.0%} right<extra></extra>",
    )
    counts = [f"n={calls:,}" for calls in bins["calls"]]
    figure.add_scatter(
        x=bins["confidence"],
        y=[1.06] * len(bins),
        text=counts,
        mode="text",
        textfont_size=12,
        showlegend=False,
        hoverinfo="skip",
    )
    return figure.update_xaxes(tickformat=".0%", range=[lowest, 1.05]).update_yaxes(
        tickformat=".0%", range=[-0.02, 1.1]
    )


def coverage_curves(curves: Mapping[str, pd.DataFrame], chosen: str) -> go.Figure:
    """Each model's accuracy against coverage, with the chosen model's spread over folds."""
    figure = new_figure(
        x="Share of patients who get a call (coverage)", y="Accuracy of those calls", height=440
    )
    band = curves[chosen]
    for sign, fill in (1, None), (-1, "tonexty"):
        figure.add_scatter(
            x=band["coverage"],
            y=(band["accuracy"] + sign * band["sd"]).clip(0, 1),
            mode="lines",
            line_width=0,
            fill=fill,
            fillcolor=faded(model_colour(chosen), 0.18),
            showlegend=False,
            hoverinfo="skip",
        )
    for model, curve in curves.items():
        line = {"color": model_colour(model), "width": 4 if model == chosen else 1.5}
        figure.add_scatter(
            x=curve["coverage"],
            y=curve["accuracy"],
            mode="lines",
            name=title(model),
            line=line,
            hovertemplate="%{y:.1%}",
        )
    figure.update_layout(hovermode="x unified", legend_traceorder="normal")
    return figure.update_xaxes(tickformat=".0%").update_yaxes(tickformat=".0%")
