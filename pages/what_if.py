"""What if: a layer is missing, the data are worse, or assays cost money."""

import streamlit as st

from pages.views.what_if.cohort import show_costs, show_degraded, show_missing
from pages.views.what_if.patient import show_patient
from pages.widgets.choices import choose_model
from pages.widgets.display import lazy_tabs
from pages.widgets.sidebar import chosen_run
from pages.widgets.training import require_results, run_state

run = chosen_run()
header = st.container(horizontal=True, vertical_alignment="bottom")
header.title("What if")
run_state(run)
require_results(run)
with header:
    model = choose_model(run)
lazy_tabs(
    "what-if-tab",
    {
        "A layer is missing": lambda: show_missing(run, model),
        "The data are worse": lambda: show_degraded(run, model),
        "One patient": lambda: show_patient(run, model),
        "Assays cost money": lambda: show_costs(run, model),
    },
)
