"""Reliability diagrams and accuracy–coverage curves."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from ..models.registry import title
from .style import GREY, faded, legend_below_curves, model_colour, new_figure

MOST_CURVES = 7


def reliability_diagram(
    before: pd.DataFrame, after: pd.DataFrame, model: str, subtype: str | None = None
) -> go.Figure:
    """What came true against what was stated, by bin. The counts are those after temperature scaling."""
    axes = (
        ("Stated probability", "Share who had the class")
        if subtype
        else ("Stated confidence", "Share of calls that were right")
    )
    figure, colour = new_figure(*axes, height=440), model_colour(model)
    lowest = int(min(before["confidence"].min(), after["confidence"].min()) * 10) / 10 - 0.05
    figure.add_scatter(
        x=[max(0, lowest), 1],
        y=[max(0, lowest), 1],
        mode="lines",
        name="Perfect",
        line={"color": GREY, "dash": "dot"},
        hoverinfo="skip",
    )
    for bins, name, shade, size in (before, "Before scaling", GREY, 7), (after, "After scaling", colour, 11):
        errors = {"array": bins["high"] - bins["accuracy"], "arrayminus": bins["accuracy"] - bins["low"]}
        figure.add_scatter(
            x=bins["confidence"],
            y=bins["accuracy"],
            error_y={**errors, "color": faded(shade, 0.5 if bins is after else 0.2)},
            mode="lines+markers",
            name=name,
            marker={"color": shade, "size": size},
            line_width=size / 5,
            customdata=bins["calls"],
            hovertemplate="%{customdata} calls stated %{x:.0%}; %{y:.0%} came true<extra></extra>",
        )
    counts = [f"{calls:,}" if place else f"n={calls:,}" for place, calls in enumerate(after["calls"])]
    figure.add_scatter(
        x=after["confidence"],
        y=[1.06] * len(after),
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
    """Each model's accuracy against the coverage aimed at, with the chosen model's spread over folds."""
    figure = new_figure(x="Share of patients to call", y="Accuracy of the calls made", height=440)
    band = curves[chosen]
    for sign, fill in (1, None), (-1, "tonexty"):
        figure.add_scatter(
            x=band["target"],
            y=(band["accuracy"] + sign * band["sd"].fillna(0)).clip(0, 1),
            mode="lines",
            line_width=0,
            fill=fill,
            fillcolor=faded(model_colour(chosen), 0.18),
            showlegend=False,
            hoverinfo="skip",
        )
    for model, curve in curves.items() if len(curves) <= MOST_CURVES else [(chosen, band)]:
        line = {"color": model_colour(model), "width": 4 if model == chosen else 1.5}
        figure.add_scatter(
            x=curve["target"],
            customdata=curve["coverage"],
            y=curve["accuracy"],
            mode="lines",
            name=title(model),
            line=line,
            hovertemplate="%{y:.1%} right of the %{customdata:.0%} called",
        )
    legend_below_curves(figure)
    figure.update_layout(hovermode="x unified", legend_traceorder="normal")
    return figure.update_xaxes(tickformat=".0%").update_yaxes(tickformat=".0%")
