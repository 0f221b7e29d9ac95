"""Data: look at a cohort, import your own, or fetch a public one."""

import streamlit as st

from pages.views.data.import_form import import_form
from pages.views.data.stored_cohorts import show_cohort
from pages.widgets.bin import show_bin
from pages.widgets.catalogue import catalogue_form
from pages.widgets.display import lazy_tabs

st.title("Data")
if saved := st.session_state.pop("saved", None):
    st.session_state.update({"data-tab": "Cohorts", "cohort": saved})
lazy_tabs(
    "data-tab",
    {"Cohorts": show_cohort, "Import your files": import_form, "Catalogue": catalogue_form, "Bin": show_bin},
)
