"""What the cohort loses without some layers or features, and what assays are worth."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from core.errors import counted
from core.evaluation.calls import Calls
from core.evaluation.metrics import METRICS
from core.figures import what_if as figures
from core.figures.comparison import confusion_matrix
from core.figures.style import with_spread
from core.models.registry import title
from core.runs import control, results, what_if
from core.runs.folder import Run
from core.runs.status import progress
from core.runs.studies import STUDIES

from . import stored
from .ahead import load_models_ahead
from .controls import linked
from .display import chart, download, finding, grid, numbers, table
from .launch import free_run_name
from .memory import remembered
from .text import plain

SCORES = ("accuracy", "macro_f1", "ece")


def hidden_layers(layers: list[str], key: str) -> list[str]:
    """A switch for each layer. Returns those that are off."""
    with st.container(horizontal=True):
        return [layer for layer in layers if not st.toggle(plain(layer), True, **linked(f"{key}-{layer}"))]


def show_missing(run: Run, model: str) -> None:
    hidden = hidden_layers(run.layers_of(model), "shown")
    shown = " + ".join(results.shown_layers(run, model, hidden))
    scores = what_if.subset_scores(run)
    own = scores[scores["model"] == model].set_index("layers")
    changed = what_if.changed_calls(run, model, hidden)
    whole, now = own.iloc[0], own.loc[shown]
    if hidden:
        finding(
            f"From {shown}, {title(model)} gets {with_spread(now['accuracy'], now['accuracy_sd'], '.1%')} "
            f"right, against {whole['accuracy']:.1%} from every layer. The call changes for "
            f"{counted(changed['sample'].nunique(), 'patient(s)')}."
        )
    else:
        finding(
            f"{figures.missing_layers(own.reset_index(), run.layers_of(model))} Switch a layer off to "
            "see who is affected."
        )
    left, right = st.columns(2, gap="large")
    with left:
        chart(
            confusion_matrix(Calls.from_table(results.predictions(run, [model], hidden))),
            "masked",
            "True against called classes",
        )
    with right:
        for column, name in zip(st.columns(3), SCORES, strict=True):
            change = f"{now[name] - whole[name]:+.3f}" if hidden else None
            colour: Any = "inverse" if METRICS[name].lower_is_better else "normal"
            meaning = (
                "The gap between confidence and accuracy, over all folds."
                if name == "ece"
                else METRICS[name].meaning
            )
            column.metric(METRICS[name].title, f"{now[name]:.3f}", change, colour, help=meaning)
        if len(changed):
            grid(changed, height=260)
            download(changed, "changes", "Download the changed calls")
    _all_subsets(run, scores)


def _all_subsets(run: Run, scores: pd.DataFrame) -> None:
    st.subheader("Every subset of layers")
    metric = st.radio("Score", SCORES, format_func=lambda name: METRICS[name].title, horizontal=True)
    study = None if run.settings.study else what_if.masking_study(run)
    if study and (unmasked := [model for model in study.finished_models() if model in study.variants]):
        scores = pd.concat([scores, what_if.subset_scores(study, unmasked)], ignore_index=True)
    table(figures.subset_table(scores, metric), "subsets")
    st.caption(
        "No model is retrained, and probabilities are calibrated for the layers that are left. By default "
        "GCOA-Net and MOGOLA have layers hidden in training, which prepares them for this."
    )
    if study and progress(study).status.active:
        st.caption(plain(f"The networks without masking are on their way. {progress(study).describe()}"))
    elif not (study or run.settings.study):
        settings = replace(run.settings, study="masking")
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
    calls, right = Calls.from_table(table), table["label"] == table["predicted"]
    moved = (
        table.set_index("sample")["predicted"] != whole.set_index("sample")["predicted"][table["sample"]]
    ).sum()
    accuracy = with_spread(right.mean(), right.groupby(table["fold"]).mean().std(), ".1%")
    change = (
        f"On the data as measured it gets {Calls.from_table(whole).correct.mean():.1%}; "
        f"{counted(moved, 'call(s) [changes|change]')}."
        if removed or noise
        else "Move a slider to make the data worse."
    )
    finding(
        f"{title(model)} gets {accuracy} right, and is {calls.confidence.mean():.1%} sure on average. "
        f"{change}"
    )
    chart(confusion_matrix(calls), "degraded", "True against called classes")
    st.caption(
        "A removed feature takes its training mean. Where many are absent, the Predict page refits the model."
    )
    download(table, "degraded")
    load_models_ahead(run, model)


def show_costs(run: Run, model: str) -> None:
    with st.container(horizontal=True):
        prices = {
            layer: st.number_input(
                plain(f"Price of {layer}"),
                0.0,
                1e9,
                100.0,
                10.0,
                "%g",
                f"price-{layer}",
                persist_state="session",
                width=200,
            )
            for layer in run.layers_of(model)
        }
    summary = remembered(
        "staging",
        (run, model, prices),
        lambda: what_if.staging_summary(run, what_if.staged_costs(run, model, prices)),
    )
    place = len(summary) // 4
    if len(summary) > 1:
        place = st.select_slider(
            "Budget for a patient, on average",
            range(len(summary)),
            place,
            lambda row: f"{summary['budget'][row]:,.4g}",
        )
    finding(figures.staging_verdict(summary.iloc[place]))
    everything = sum(prices.values()), what_if.subset_scores(run, [model])["accuracy"][0]
    chart(figures.cost_curves(summary, everything), "costs", "Accuracy against the cost of assays")
    st.caption(
        "Staging measures one layer, and adds another only while the call is unsure. For each budget, each "
        "fold picks its order and threshold, and its fixed set, on validation patients. Bars are ± one "
        "standard deviation between folds."
    )
    with st.expander("Every budget"):
        table(summary, "staging", numbers("%.3f", *summary.select_dtypes("number")))
