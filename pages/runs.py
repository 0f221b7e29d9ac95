"""Runs: compare the chosen run's models, compare runs, or start a new one."""

import pandas as pd
import streamlit as st

from core.evaluation.metrics import summarise
from core.figures.comparison import fold_plot
from core.runs.folder import list_runs
from pages.parts import stored
from pages.parts.bin import show_bin
from pages.parts.choices import choose_metric
from pages.parts.display import chart, lazy_tabs, table
from pages.parts.launch import launch_form
from pages.parts.manage import manage_form
from pages.parts.run_results import show_leaderboard, show_results, show_tests
from pages.parts.sidebar import chosen_run
from pages.parts.studies import study_cards


def compare_runs() -> None:
    runs = {run.name: run for run in list_runs()[0] if run.finished_models()}
    names = st.multiselect("Runs", list(runs), [name for name, run in runs.items() if not run.variants][:2])
    if not names:
        st.info("Choose runs that have a finished model, or start one under New run.")
        return
    scores = {name: stored.scores(runs[name]).assign(run=name) for name in names}
    show_leaderboard(pd.concat(summarise(folds).assign(run=name) for name, folds in scores.items()), "runs")
    about = [(name, runs[name].settings.describe(), runs[name].comment) for name in names]
    table(pd.DataFrame(about, columns=["Run", "Settings", "Note"]), "run-settings")
    metric = choose_metric(pd.concat(scores.values()))
    chart(fold_plot(pd.concat(scores.values()), metric), "runs", "Each run's models on each test fold")
    st.subheader("Is the gap real?")
    show_tests(stored.comparisons([runs[name] for name in names], metric))


run = chosen_run()
st.title("Runs")
if wanted := st.session_state.pop("show_tab", None):
    st.session_state["runs-tab"] = wanted
lazy_tabs(
    "runs-tab",
    {
        "Results": lambda: show_results(run),
        "Compare runs": compare_runs,
        "New run": launch_form,
        "Studies": lambda: study_cards(run),
        "Manage and share": lambda: manage_form(run),
        "Bin": show_bin,
    },
)
