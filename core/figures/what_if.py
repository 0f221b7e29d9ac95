"""Figures and sentences about missing layers, one patient, and the cost of assays."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from .style import BLUE, GREY, HIGH, LOW, class_colour, named_ticks, new_figure, text


def probability_bars(
    probabilities: pd.Series, classes: Sequence[str], before: pd.Series | None = None
) -> go.Figure:
    figure = new_figure(x="Probability", height=100 + 38 * len(classes))
    colours = [class_colour(name, classes) for name in classes]
    figure.add_bar(
        x=probabilities,
        orientation="h",
        marker_color=colours,
        texttemplate="%{x:.0%}",
        hoverinfo="skip",
        showlegend=False,
    )
    if before is not None:
        marker = {"symbol": "line-ns-open", "size": 24, "color": GREY, "line_width": 3}
        figure.add_scatter(
            x=before,
            y=list(range(len(classes))),
            mode="markers",
            marker=marker,
            name="As measured",
            showlegend=True,
        )
    return figure.update_xaxes(range=[0, 1], tickformat=".0%").update_yaxes(
        named_ticks(classes), autorange="reversed"
    )


def evidence_bars(evidence: pd.DataFrame, most: int = 7) -> go.Figure:
    """The features that speak most for a call, and most against it."""
    rows = pd.concat([evidence[evidence["score"] > 0].head(most), evidence[evidence["score"] < 0].tail(most)])
    figure = new_figure(x="Against the call ← → for it", height=90 + 24 * len(rows))
    names = [f"{row.symbol} ({row.layer}) {'high' if row.level > 0 else 'low'}" for row in rows.itertuples()]
    hints = [f"{text(row.name)}: {row.level:+.1f} SD" for row in rows.itertuples()]
    colours = [HIGH if level > 0 else LOW for level in rows["level"]]
    figure.add_bar(x=rows["score"], orientation="h", marker_color=colours, hovertext=hints, hoverinfo="text")
    return figure.update_yaxes(named_ticks(names), autorange="reversed").update_layout(margin_t=10)


def cost_curves(summary: pd.DataFrame, everything: tuple[float, float]) -> go.Figure:
    """Accuracy against the mean cost that was run up. `everything` is a cost and an accuracy."""
    figure = new_figure(x="Mean cost for a patient", y="Accuracy", height=420)
    for kind, name, colour in (
        ("fixed", "Best fixed set of layers", GREY),
        ("staged", "Add a layer only when unsure", BLUE),
    ):
        figure.add_scatter(
            x=summary[f"{kind}_cost"],
            y=summary[f"{kind}_accuracy"],
            error_y={"array": summary[f"{kind}_sd"], "thickness": 1, "width": 0},
            mode="lines+markers",
            name=name,
            marker={"color": colour, "size": 9},
            hovertext=summary[f"{kind}_policy"].map(text).str.replace("folds); ", "folds)<br>"),
        )
    marker = {"color": HIGH, "size": 15, "symbol": "star"}
    figure.add_scatter(
        x=everything[:1], y=everything[1:], mode="markers", name="Measure everything", marker=marker
    )
    return figure.update_yaxes(tickformat=".0%")
