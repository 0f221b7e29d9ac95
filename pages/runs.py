"""Runs: compare the chosen run's models, compare runs, or start a new one."""

import pandas as pd
import streamlit as st

from core.evaluation.calls import Calls
from core.evaluation.metrics import summarise
from core.figures import findings
from core.figures.comparison import confusion_matrix, fold_plot, leaderboard, loss_curves
from core.runs.folder import Run, list_runs
from core.runs.status import losses
from pages.parts import stored
from pages.parts.choices import choose_metric, choose_model
from pages.parts.display import METRIC_COLUMNS, chart, download, finding, table
from pages.parts.launch import launch_form
from pages.parts.sidebar import chosen_run
from pages.parts.text import plain
from pages.parts.training import fit_name, require_results, run_state


def show_results(run: Run) -> None:
    run_state(run, curves=True)
    models = require_results(run)
    scores = stored.scores(run)
    finding(findings.accuracy(summarise(scores), stored.predictions(run, models[0])["label"]))
    table(leaderboard(summarise(scores)), "leaderboard", METRIC_COLUMNS)
    st.caption(
        plain(f"Mean ± standard deviation over test folds that all models share: {run.settings.describe()}.")
    )
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Fold by fold")
        chart(fold_plot(scores, choose_metric()), "folds", "Each model's score on each test fold")
    with right:
        st.subheader("What gets confused")
        model = choose_model(run)
        predictions = stored.predictions(run, model)
        calls = Calls.from_table(predictions)
        st.caption(plain(findings.commonest_mistake(calls)))
        chart(confusion_matrix(calls), "confusion", "Counts of true against called classes")
        download(predictions, "predictions", "Download each patient's call")
    if fits := {fit_name(fit, run): fit for fit in run.fits() if run.has_losses(fit)}:
        with st.expander("Loss curves"):
            st.caption(
                "Loss is how wrong a network is. It keeps the weights of the epoch with the lowest "
                "validation loss."
            )
            chart(loss_curves(losses(run, [fits[st.selectbox("Fit", list(fits))]])), "loss", "Loss by epoch")


def compare_runs() -> None:
    runs = {run.name: run for run in list_runs()[0] if run.finished_models()}
    names = st.multiselect("Runs", list(runs), list(runs)[:4])
    if not names:
        st.info("Choose runs that have a finished model, or start one under New run.")
        return
    scores = {name: stored.scores(runs[name]).assign(run=name) for name in names}
    if not all(runs[name].same_folds(runs[names[0]]) for name in names):
        st.info(
            "These runs differ in their cohort, labels or folds, so part of any gap comes from the "
            "patients tested."
        )
    board = leaderboard(pd.concat(summarise(folds).assign(run=name) for name, folds in scores.items()))
    table(board, "runs", METRIC_COLUMNS)
    chart(
        fold_plot(pd.concat(scores.values()), choose_metric()), "runs", "Each run's models on each test fold"
    )
    table(
        pd.DataFrame({"Run": names, "Settings": [runs[name].settings.describe() for name in names]}),
        "run-settings",
    )


st.title("Runs")
if wanted := st.session_state.pop("show_tab", None):
    st.session_state["runs-tab"] = wanted
results_tab, compare_tab, new_tab = st.tabs(
    ["Results", "Compare runs", "New run"], key="runs-tab", on_change="rerun"
)
if results_tab.open:
    with results_tab:
        show_results(chosen_run())
if compare_tab.open:
    with compare_tab:
        compare_runs()
if new_tab.open:
    with new_tab:
        launch_form()
