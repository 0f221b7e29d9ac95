"""Reliability: whether stated confidence matches accuracy, and what to do about unsure calls."""

import streamlit as st

from core.reporting import findings
from pages.views.reliability.tabs import show_calibration, show_deferral, show_mistakes, show_sets
from pages.widgets import stored
from pages.widgets.choices import choose_model
from pages.widgets.display import finding, lazy_tabs
from pages.widgets.sidebar import chosen_run
from pages.widgets.training import require_results, run_state

run = chosen_run()
header = st.container(horizontal=True, vertical_alignment="bottom")
header.title("Reliability")
run_state(run)
require_results(run)
with header:
    model = choose_model(run)
finding(findings.trust(model, stored.predictions(run, model), stored.coverage(run, model)))
lazy_tabs(
    "reliability-tab",
    {
        "Does 90% sure mean 90% right?": lambda: show_calibration(run, model),
        "Deferring unsure calls": lambda: show_deferral(run, model),
        "Prediction sets": lambda: show_sets(run, model),
        "Confidently wrong": lambda: show_mistakes(run, model),
    },
)
