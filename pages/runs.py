"""Runs: compare the chosen run's models, compare runs, or start a new one."""

import streamlit as st

from pages.views.runs.compare import compare_runs
from pages.views.runs.launch import launch_form
from pages.views.runs.manage import manage_form
from pages.views.runs.results import show_results
from pages.views.runs.studies import study_cards
from pages.widgets.bin import show_bin
from pages.widgets.display import lazy_tabs
from pages.widgets.sidebar import chosen_run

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
