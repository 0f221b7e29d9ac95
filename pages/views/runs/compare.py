"""Several runs side by side."""

import pandas as pd
import streamlit as st

from core.evaluation.metrics import summarise
from core.figures.comparison import fold_plot
from core.results.performance import caveats
from core.runs.folder import list_runs
from pages.widgets import stored
from pages.widgets.choices import choose_metric
from pages.widgets.display import chart, table
from pages.widgets.text import plain

from .results import show_leaderboard, show_tests


def compare_runs() -> None:
    runs = {run.name: run for run in list_runs()[0] if run.finished_models()}
    # Streamlit's own binding would leave the first choice out of the address, and that changes with each run.
    if not set(st.session_state.get("compared", [None])) <= runs.keys():
        asked = [name for name in st.query_params.get_all("compare") if name in runs]
        st.session_state["compared"] = asked or [name for name, run in runs.items() if not run.variants][:2]
    names = st.multiselect("Runs", list(runs), key="compared")
    if names != st.query_params.get_all("compare"):
        st.query_params["compare"] = names
    if not names:
        st.info("Choose runs that have a finished model, or start one under New run.")
        return
    for name in names:
        for caveat in caveats(runs[name]):
            st.warning(plain(caveat), title=plain(f"The results of '{name}' may mislead"))
    scores = {name: stored.scores(runs[name]).assign(run=name) for name in names}
    show_leaderboard(pd.concat(summarise(folds).assign(run=name) for name, folds in scores.items()), "runs")
    about = [(name, runs[name].settings.describe(), runs[name].comment) for name in names]
    table(pd.DataFrame(about, columns=["Run", "Settings", "Note"]), "run-settings")
    metric = choose_metric(pd.concat(scores.values()))
    chart(fold_plot(pd.concat(scores.values()), metric), "runs", "Each run's models on each test fold")
    st.subheader("Is the gap real?")
    show_tests(stored.comparisons([runs[name] for name in names], metric))
