"""Figures and tables that compare models."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..evaluation.calls import Calls
from ..evaluation.comparison import LEVEL
from ..evaluation.metrics import METRICS
from ..models.registry import title
from .style import GREY, HIGH, class_colour, legend_below_curves, model_colour, named_ticks, new_figure, text

MOST_LEVEL_LABELS = 5


def difference_plot(comparisons: pd.DataFrame) -> go.Figure:
    """Each pair's difference with its 95% interval. Those that survive the adjustment are in colour."""
    rows = comparisons.reset_index(drop=True)
    figure = new_figure(x=f"Difference in {METRICS[rows['metric'][0]].title}", height=100 + 34 * len(rows))
    figure.add_scatter(
        x=rows["difference"],
        y=rows.index,
        error_x={"array": rows["high"] - rows["difference"], "color": GREY},
        mode="markers",
        marker={"size": 12, "color": np.where(rows["p_adjusted"] < LEVEL, HIGH, GREY)},
        hovertext=rows["verdict"].map(text),
        hoverinfo="text",
    )
    figure.add_vline(0, line={"color": GREY, "dash": "dot"})
    ticks = named_ticks(rows["a"] + " − " + rows["b"])
    return figure.update_yaxes(ticks, range=[len(rows) - 0.5, -0.5]).update_layout(margin_t=10)


def class_curves(curves: pd.DataFrame, classes: Sequence[str], *, roc: bool) -> go.Figure:
    """Each class's ROC or precision–recall curve."""
    x, y = ("false_positive_rate", "recall") if roc else ("recall", "precision")
    figure = new_figure(x.replace("_", " ").capitalize(), y.capitalize())
    for name, rows in curves.groupby("class"):
        line = {"color": class_colour(name, classes), "shape": "linear" if roc else "vh"}
        figure.add_scatter(x=rows[x], y=rows[y], mode="lines", name=text(name), line=line)
    legend_below_curves(figure, right=roc)
    return figure.update_xaxes(range=[-0.02, 1.02]).update_yaxes(range=[0, 1.02])


def fold_plot(scores: pd.DataFrame, metric: str) -> go.Figure:
    """A dot for each test fold and a diamond for the mean ± sd, by model or by run and model."""
    keys = [key for key in ("run", "model") if key in scores]
    rows = list(scores[scores["metric"] == metric].groupby(keys, sort=False))
    figure = new_figure(x=METRICS[metric].title, height=110 + (56 if len(rows) < 10 else 44) * len(rows))
    for place, (key, folds) in enumerate(rows):
        colour, values = model_colour(key[-1]), folds["value"]
        figure.add_scatter(
            x=values,
            y=place + np.linspace(0.14, 0.34, len(folds)),
            mode="markers",
            marker={"color": colour, "size": 9, "opacity": 0.6},
            customdata=folds[["repeat", "fold"]],
            hovertemplate="Repeat %{customdata[0]}, fold %{customdata[1]}: %{x:.3f}<extra></extra>",
        )
        figure.add_scatter(
            x=[values.mean()],
            y=[place],
            error_x={"array": [values.std()], "color": colour, "thickness": 2},
            mode="markers+text",
            texttemplate="%{x:.3f}",
            textposition="top center",
            marker={"color": colour, "size": 13, "symbol": "diamond"},
            hovertemplate="Mean %{x:.3f}<extra></extra>",
        )
    names = [" · ".join([*key[:-1], title(key[-1])]) for key, _ in rows]
    figure.update_yaxes(named_ticks(names), range=[len(rows) - 0.4, -0.6], showgrid=False)
    return figure.update_xaxes(showgrid=True, zeroline=False).update_layout(showlegend=False, margin_t=10)


def confusion_matrix(calls: Calls) -> go.Figure:
    """Counts of calls, shaded by their share of the true class."""
    counts = calls.confusion()
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    names = [text(name) for name in calls.classes]
    slanted = 7 * max(map(len, calls.classes)) if len(names) > MOST_LEVEL_LABELS else 0
    figure = new_figure(
        x="Called as",
        y="True class",
        height=max(380, 120 + 44 * len(names) + slanted),
        wide=len(names) > MOST_LEVEL_LABELS,
    )
    figure.add_heatmap(
        z=shares,
        text=[
            [f"{count}<br>{share:.0%}" if count else "" for count, share in zip(*row, strict=True)]
            for row in zip(counts, shares, strict=True)
        ],
        texttemplate="%{text}",
        hoverinfo="skip",
        textfont_color="#111111",
        colorscale=["#EEF3F8", "#4F9FD9"],
        zmin=0,
        zmax=1,
        xgap=2,
        ygap=2,
        showscale=False,
    )
    # A click on a heat map is not reported, so each cell has an unseen marker.
    true, called = np.indices(counts.shape).reshape(2, -1)
    hints = [f"{names[row]} called as {names[column]}" for row, column in zip(true, called, strict=True)]
    marker = {"symbol": "square", "size": min(44, 240 // len(names) + 8), "color": "rgba(0,0,0,0)"}
    figure.add_scatter(x=called, y=true, mode="markers", marker=marker, hovertext=hints, hoverinfo="text")
    across = named_ticks(calls.classes)
    if len(names) <= MOST_LEVEL_LABELS:
        lines = (textwrap.wrap(name, 8, max_lines=3, placeholder="…") for name in calls.classes)
        across |= {"tickangle": 0, "ticktext": ["<br>".join(map(text, each)) for each in lines]}
    else:
        across |= {"tickangle": -90}
    figure.update_xaxes(across, showgrid=False, range=[-0.5, len(names) - 0.5])
    return figure.update_yaxes(
        named_ticks(calls.classes), range=[len(names) - 0.5, -0.5], showgrid=False
    ).update_layout(margin_t=10)


def loss_curves(losses: pd.DataFrame, height: int = 300) -> go.Figure:
    """Training and validation loss of one fit, stage after stage."""
    figure = new_figure(x="Epoch", y="Loss", height=height)
    start = 0
    for stage, rows in losses.groupby("stage", sort=False):
        for curve, colour in ("training", GREY), ("validation", model_colour(rows["model"].iloc[0])):
            figure.add_scatter(
                x=start + rows["epoch"],
                y=rows[curve],
                mode="lines",
                name=curve.capitalize(),
                line_color=colour,
                legendgroup=curve,
                showlegend=not start,
            )
        if losses["stage"].nunique() > 1:
            figure.add_annotation(
                x=start + len(rows) / 2, y=1, yref="paper", text=text(stage), showarrow=False, font_size=12
            )
        start += len(rows)
    return figure.update_yaxes(rangemode="tozero")
