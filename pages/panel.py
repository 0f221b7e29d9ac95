"""Panel: how few markers an assay needs, and which."""

import streamlit as st

from core.models.registry import entry
from core.worker.standby import warm_up
from pages.views.panel.design import design_form
from pages.views.panel.results import show_panel
from pages.widgets.sidebar import chosen_run
from pages.widgets.training import run_state

run = chosen_run()
st.title("Panel")
run_state(run)
if not run.settings.study and any(entry(model).panel for model in run.settings.models):
    show_panel(run)
    with st.expander("Design another panel"):
        design_form(run)
else:
    st.markdown(
        "Find out how few markers tell these subtypes apart, and which, for a cheap assay such as qPCR. The "
        "markers are chosen afresh without each group of test patients, so the scores hold for new patients."
    )
    warm_up()
    design_form(run)
