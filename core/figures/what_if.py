"""Figures and sentences about missing layers, one patient, and the cost of assays."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from ..evaluation.comparison import LEVEL
from ..models.registry import title
from .style import BLUE, GREY, HIGH, LOW, class_colour, named_ticks, new_figure, text, with_spread


def subset_table(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Subsets of layers × models."""
    spreads = scores.get(f"{metric}_sd", pd.Series(float("nan"), scores.index))
    cells = scores.assign(
        cell=list(map(with_spread, scores[metric], spreads, strict=True)), model=scores["model"].map(title)
    )
    table = cells.pivot(index="layers", columns="model", values="cell")
    return (
        table.loc[cells["layers"].unique(), cells["model"].unique()]
        .rename_axis(index="Layers", columns=None)
        .reset_index()
    )


def missing_layers(scores: pd.DataFrame, layers: Sequence[str]) -> str:
    """From one model's scores by subset."""
    accuracy = scores.set_index("layers")["accuracy"]
    whole = f"From every layer, {title(scores['model'].iloc[0])} gets {accuracy.iloc[0]:.1%} right."
    without = pd.Series(
        {lost: accuracy.get(" + ".join(sorted(set(layers) - {lost}))) for lost in layers}
    ).dropna()
    if without.empty:
        return whole
    return f"{whole} It can least spare {without.idxmin()}: without that, it gets {without.min():.1%}."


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
            hovertext=summary[f"{kind}_policy"].map(text),
        )
    marker = {"color": HIGH, "size": 15, "symbol": "star"}
    figure.add_scatter(
        x=everything[:1], y=everything[1:], mode="markers", name="Measure everything", marker=marker
    )
    return figure.update_yaxes(tickformat=".0%")


def staging_verdict(row: pd.Series) -> str:
    """From one budget's row of the summary."""
    ahead = "Staging" if row["difference"] > 0 else "The fixed set"
    verdict = f"{ahead} wins" if row["p"] < LEVEL else f"{ahead} is ahead, but that may be chance"
    return (
        f"{verdict if abs(row['difference']) > 1e-9 else 'They are level'}. Within a budget of "
        f"{row['budget']:,.4g}, staging ({row['staged_policy']}) gets {row['staged_accuracy']:.1%} for "
        f"{row['staged_cost']:,.4g} a patient, and the best fixed set ({row['fixed_policy']}) gets "
        f"{row['fixed_accuracy']:.1%} for {row['fixed_cost']:,.4g}."
    )
