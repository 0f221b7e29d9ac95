"""Figures and sentences about missing layers, one patient, and the cost of assays."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from ..errors import counted
from ..evaluation.comparison import LEVEL
from ..evaluation.staging import FEWEST_SIMILAR
from ..models.registry import title
from .style import BLUE, GREY, HIGH, LOW, class_colour, named_ticks, new_figure, text, with_spread


def subset_table(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Subsets of layers × models. If a subset leaves patients out, the rest's full score is beside it."""
    spreads = scores.get(f"{metric}_sd", pd.Series(float("nan"), scores.index))
    cell = pd.Series(map(with_spread, scores[metric], spreads, strict=True), scores.index)
    beside = scores[f"whole_{metric}"].map(" ({:.3f} from every layer)".format)
    cells = scores.assign(
        cell=cell.mask(scores["uncalled"] > 0, cell + beside), model=scores["model"].map(title)
    )
    table = cells.pivot(index="layers", columns="model", values="cell")
    table = table.loc[cells["layers"].unique(), cells["model"].unique()]
    if scores["uncalled"].any():
        counts = scores.groupby("layers")[["patients", "uncalled"]].first()
        table = table.join(counts.set_axis(["Patients", "With no call"], axis=1))
    return table.rename_axis(index="Layers", columns=None).reset_index()


def missing_layers(scores: pd.DataFrame, layers: Sequence[str]) -> str:
    """From one model's scores by subset."""
    whole = f"From every layer, {title(scores['model'].iloc[0])} gets {scores['accuracy'].iloc[0]:.1%} right."
    lost = {" + ".join(sorted(set(layers) - {layer})): layer for layer in layers}
    without = scores[scores["layers"].isin(lost)]
    if without.empty:
        return whole
    losses = without["whole_accuracy"] - without["accuracy"]
    if losses.max() <= 0:
        left_out = (
            " But patients who have no other layer then get no call." if without["uncalled"].any() else ""
        )
        return f"{whole} It does as well without any one of them.{left_out}"
    worst = without.iloc[losses.argmax()]
    said = (
        f"{whole} It can least spare {lost[worst['layers']]}: without that, it gets {worst['accuracy']:.1%}"
    )
    if not worst["uncalled"]:
        return f"{said}."
    return f"{said}, against {worst['whole_accuracy']:.1%} for the same patients with it. {_uncalled(worst)}"


def hidden_layers(row: pd.Series, changed: int) -> str:
    """From one row of the scores by subset, and the number of patients whose call changes."""
    same = f" for the same {row['patients']:,} patients" if row["uncalled"] else ""
    sentences = [
        f"From {row['layers']}, {title(row['model'])} gets "
        f"{with_spread(row['accuracy'], row['accuracy_sd'], '.1%')} right, against "
        f"{row['whole_accuracy']:.1%}{same} from every layer.",
        f"The call changes for {counted(changed, 'patient(s)')}." if changed else "No call changes.",
    ]
    return " ".join([*sentences, _uncalled(row)] if row["uncalled"] else sentences)


def _uncalled(row: pd.Series) -> str:
    return f"{counted(row['uncalled'], 'other patient(s) [has|have] no layer left, and [gets|get]')} no call."


def next_assay(advice: pd.DataFrame, sure: float) -> str:
    """From the advice for one patient who lacks a layer."""
    best = advice.iloc[0]
    if not best["enough"]:
        return (
            f"Too few to say: only {counted(best['patients'], 'validation patient(s) [is|are]')} like her, "
            f"and advice needs {FEWEST_SIMILAR}."
        )
    like = f"the {best['patients']} validation patients most like her"
    settled = f"a right call at {sure:.0%} confidence or more"
    if not best["settled"]:
        return f"No assay is likely to settle the call: none left any of {like} with {settled}."
    leaders = advice.loc[advice["settled"] == best["settled"], "layer"].tolist()
    if len(leaders) > 1:
        lead = f"{' and '.join(leaders)} do equally well. Each"
    elif len(advice) > 1:
        lead = f"{best['layer']} is the likeliest to settle the call. It"
    else:
        lead = f"{best['layer']} is the one assay left. It"
    return f"{lead} left {best['settled']:.0%} of {like} with {settled}."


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


def staging_verdict(row: pd.Series) -> str:
    """From one budget's row of the summary."""
    ahead = "Staging" if row["difference"] > 0 else "The fixed set"
    verdict = f"{ahead} wins" if row["p"] < LEVEL else f"{ahead} is ahead, but that may be chance"
    staged, fixed = (
        row[f"{kind}_policy"]
        if row[f"{kind}_policies"] == 1
        else f"a mix of {row[f'{kind}_policies']} {things}"
        for kind, things in (("staged", "policies"), ("fixed", "sets"))
    )
    said = (
        f"{verdict if abs(row['difference']) > 1e-9 else 'They are level'}. Aiming at a budget of "
        f"{row['budget']:,.4g}, staging ({staged}) gets {row['staged_accuracy']:.1%} for "
        f"{row['staged_cost']:,.4g} a patient, and the best fixed set ({fixed}) gets "
        f"{row['fixed_accuracy']:.1%} for {row['fixed_cost']:,.4g}."
    )
    if row["staged_policies"] == row["fixed_policies"] == 1:
        return said
    return f"{said} The folds chose differently, and these are the means over their choices."
