"""What if: a layer is missing, the data are worse, or assays cost money."""

import streamlit as st

from pages.parts.choices import choose_model
from pages.parts.display import lazy_tabs
from pages.parts.sidebar import chosen_run
from pages.parts.training import require_results, run_state
from pages.parts.what_if_cohort import show_costs, show_degraded, show_missing
from pages.parts.what_if_patient import show_patient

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
