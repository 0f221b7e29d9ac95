"""What the cohort loses without some layers or features, and what assays are worth."""

from typing import Any

import pandas as pd
import streamlit as st

from core.common.wording import counted, with_spread
from core.evaluation.calls import Calls
from core.figures import what_if as figures
from core.figures.columns import heading, meaning
from core.figures.comparison import confusion_matrix
from core.models.registry import title
from core.reporting import assays
from core.reporting.tables import subset_table
from core.results import costs, performance, what_if
from core.runs.folder import Run
from core.runs.logits import shown_layers
from core.runs.status import progress
from core.runs.studies import STUDIES, study_of
from core.worker import control
from pages.widgets import stored
from pages.widgets.ahead import load_models_ahead
from pages.widgets.controls import linked, number
from pages.widgets.display import beside_confusion, chart, finding, grid, numbers, table
from pages.widgets.downloads import download
from pages.widgets.memory import remembered
from pages.widgets.starting import free_run_name
from pages.widgets.text import plain


def hidden_layers(layers: list[str], key: str) -> list[str]:
    """A switch for each layer. Returns those that are off."""
    with st.container(horizontal=True):
        return [layer for layer in layers if not st.toggle(plain(layer), True, **linked(f"{key}-{layer}"))]


def show_missing(run: Run, model: str) -> None:
    hidden = hidden_layers(run.layers_of(model), "shown")
    shown = " + ".join(shown_layers(run, model, hidden))
    scores = what_if.subset_scores(run)
    own = scores[scores["model"] == model]
    changed = what_if.changed_calls(run, model, hidden)
    now = own[own["layers"] == shown].iloc[0]
    if hidden:
        finding(assays.hidden_layers(now, changed["sample"].nunique()))
    else:
        finding(
            f"{assays.missing_layers(own, run.layers_of(model))} Switch a layer off to see who is affected."
        )
    left, right = beside_confusion(run.classes)
    with left:
        chart(
            confusion_matrix(Calls.from_table(performance.predictions(run, [model], hidden))),
            "masked",
            "True against called classes",
        )
    with right:
        for column, name in zip(st.columns(3), what_if.SUBSET_SCORES, strict=True):
            change = f"{now[name] - now[f'whole_{name}']:+.3f}" if hidden else None
            colour: Any = "inverse" if name == "pooled_ece" else "normal"
            column.metric(heading(name), f"{now[name]:.3f}", change, colour, help=meaning(name))
        if len(changed):
            grid(changed, height=260)
            download(changed, "changes", "Download the changed calls")
    _all_subsets(run, scores)


def _all_subsets(run: Run, scores: pd.DataFrame) -> None:
    st.subheader("Every subset of layers")
    metric = st.radio("Score", what_if.SUBSET_SCORES, format_func=heading, horizontal=True)
    study = None if run.settings.study else what_if.masking_study(run)
    if study and (unmasked := [model for model in study.finished_models() if model in study.variants]):
        scores = pd.concat([scores, what_if.subset_scores(study, unmasked)], ignore_index=True)
    table(subset_table(scores, metric), "subsets")
    st.caption(
        "This is what each model would score if only these assays were done. None is trained again. GCOA-Net "
        "and MOGOLA have practised with missing layers, which the study below can undo."
    )
    if study and progress(study).status.active:
        st.caption(plain(f"The networks without masking are on their way. {progress(study).describe()}"))
    elif not (study or run.settings.study):
        settings = study_of(run.settings, "masking")
        name = free_run_name(STUDIES["masking"].title)
        if st.button("Add the networks trained without masking", icon=":material/play_arrow:"):
            control.launch(name, settings)
            st.rerun()


def show_degraded(run: Run, model: str) -> None:
    with st.container(horizontal=True):
        removed = (
            st.slider("Features removed at random", 0, 95, 0, 5, format="%d%%", **linked("removed")) / 100
        )
        noise = st.slider("Noise added, in standard deviations", 0.0, 3.0, 0.0, 0.25, **linked("noise"))
    whole = table = stored.predictions(run, model).query("repeat == 1")
    if removed or noise:
        with st.spinner("Running the models"):
            from core.runs.probing import degraded_predictions  # It needs torch.

            table = degraded_predictions(run, model, (), removed, noise)
    calls = Calls.from_table(table)
    moved = (
        table.set_index("sample")["predicted"] != whole.set_index("sample")["predicted"][table["sample"]]
    ).sum()
    accuracy, before = _fold_accuracies(table), _fold_accuracies(whole)
    change = (
        f"On the data as measured it gets {before.mean():.1%}; {counted(moved, 'call(s) [changes|change]')}."
        if removed or noise
        else "Move a slider to make the data worse."
    )
    repeat = f"In the first of the {run.settings.repeats} repeats, " if run.settings.repeats > 1 else ""
    finding(
        f"{repeat}{title(model)} gets {with_spread(accuracy.mean(), accuracy.std(), '.1%')} right, and is "
        f"{calls.confidence.mean():.1%} sure on average. {change}"
    )
    chart(confusion_matrix(calls), "degraded", "True against called classes")
    st.caption(
        "A removed feature takes its training mean. Where many are absent, the Predict page refits the model."
    )
    download(table, "degraded")
    load_models_ahead(run, model)


def _fold_accuracies(calls: pd.DataFrame) -> pd.Series:
    return (calls["label"] == calls["predicted"]).groupby(calls["fold"]).mean()


def show_costs(run: Run, model: str) -> None:
    with st.container(horizontal=True):
        prices = {
            layer: number(f"Price of {layer}", (0, 1e9), 100.0, 10.0, key=f"price-{layer}", width=200)
            for layer in run.layers_of(model)
        }
    folds = remembered("staging", (run, model, prices), lambda: costs.staged_costs(run, model, prices))
    summary = costs.staging_summary(run, folds)
    place = len(summary) // 4
    if len(summary) > 1:
        place = st.select_slider(
            "Budget for a patient, on average",
            range(len(summary)),
            place,
            lambda row: f"{summary['budget'][row]:,.4g}",
        )
    finding(assays.staging_verdict(summary.iloc[place]))
    patients, accuracy = costs.complete_patients(run, model)
    everything = sum(prices.values()), accuracy
    chart(figures.cost_curves(summary, everything), "costs", "Accuracy against the cost of assays")
    st.caption(
        "Staging means doing one assay first, and another only if the call is still unsure. Where its curve "
        "lies higher, it buys more accuracy for the same money. Each plan was chosen without the test "
        f"patients. Bars are ± one standard deviation between folds. All figures are of the {patients:,} "
        "patients who have every layer."
    )
    st.subheader("What the folds chose at this budget")
    policies = costs.staging_policies(folds[folds["budget"] == summary["budget"][place]])
    table(policies, "policies", numbers("%.1f", "cost") | numbers("%.3f", "accuracy") | {"budget": None})
    with st.expander("Every budget"):
        table(summary, "staging", numbers("%.3f", *summary.select_dtypes("number")))
