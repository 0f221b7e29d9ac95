"""Kaplan–Meier curves with their numbers at risk, and a forest plot of hazard ratios."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .columns import heading
from .style import BLUE, GREY, class_colour, named_ticks, new_figure, text

ROW = 22


def survival_curves(
    curves: pd.DataFrame, at_risk: pd.DataFrame, classes: Sequence[str], time: str
) -> go.Figure:
    figure = new_figure(x=text(heading(time)), y="Share without the event", height=440, wide=True)
    for name, rows in curves.groupby("group"):
        figure.add_scatter(
            x=[0, *rows["time"]],
            y=[1, *rows["survival"]],
            mode="lines",
            name=f"{text(name)} (n={rows['at_risk'].max():,})",
            line={"color": class_colour(name, classes), "shape": "hv"},
            text=["", *(f"± {row.sd:.0%}, {row.at_risk:,} still followed" for row in rows.itertuples())],
            hovertemplate="%{y:.0%} %{text}",
        )
    groups = at_risk["group"].unique().tolist()
    figure.add_scatter(
        x=at_risk["time"],
        y=at_risk["group"].map(groups.index),
        text=at_risk["at_risk"],
        mode="text",
        yaxis="y2",
        cliponaxis=False,
        hoverinfo="skip",
        showlegend=False,
    )
    height = 420 + ROW * len(groups)
    share = ROW * len(groups) / (height - 100)
    table = {"domain": [0, share], "range": [len(groups) - 0.5, -0.5], "showgrid": False, "automargin": True}
    return figure.update_layout(
        height=height,
        xaxis={"anchor": "y2", "tickvals": at_risk["time"].unique(), "zeroline": False},
        yaxis={"tickformat": ".0%", "range": [0, 1.02], "domain": [share + 0.05, 1]},
        yaxis2=named_ticks(groups) | table | {"title": {"text": "At risk"}},
    )


def forest_plot(hazards: pd.DataFrame) -> go.Figure:
    """Each ratio with its 95% interval. A reference has none."""
    keys = hazards[["variable", "level"]].drop_duplicates(ignore_index=True)
    hazards = hazards.merge(keys.reset_index(names="row"))
    figure = new_figure(x="Hazard ratio", height=120 + 34 * len(keys), wide=True)
    for place, (analysis, rows) in enumerate(hazards.groupby("analysis", sort=False)):
        ratios = rows["hazard_ratio"]
        figure.add_scatter(
            x=ratios,
            y=rows["row"] + 0.3 * place - 0.15 * (hazards["analysis"].nunique() - 1),
            error_x={"array": rows["high"] - ratios, "arrayminus": ratios - rows["low"], "width": 0},
            mode="markers",
            name=analysis.capitalize(),
            showlegend=True,
            marker={
                "color": BLUE if place else GREY,
                "size": 10,
                "symbol": np.where(rows["low"].isna(), "square-open", "square"),
            },
            hovertemplate="%{x:.2f}",
        )
    figure.add_shape(type="line", x0=1, x1=1, y0=0, y1=1, yref="paper", line={"color": GREY, "dash": "dot"})
    figure.update_xaxes(type="log", tickvals=[0.01, 0.03, 0.1, 0.25, 0.5, 1, 2, 4, 10, 30, 100])
    names = [f"{variable}: {level}" for variable, level in keys.to_numpy()]
    return figure.update_yaxes(named_ticks(names), range=[len(keys) - 0.4, -0.6], showgrid=False)
