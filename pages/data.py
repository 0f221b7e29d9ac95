"""Data: look at a cohort, import your own, or fetch a public one."""

import streamlit as st

from core.cohort.store import cohort_id, cohort_names, read_cohort
from core.storage import ROOT
from pages.parts.catalogue import catalogue_form
from pages.parts.cohort_view import cohort_details, cohort_summary
from pages.parts.controls import choose
from pages.parts.display import tabs
from pages.parts.import_form import import_form
from pages.parts.memory import remembered
from pages.parts.sidebar import chosen_run


def show_cohort() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = choose("Cohort", "cohort", cohort_names(), chosen_run().settings.cohort, width=300)
        if st.button("Train on it", type="primary", icon=":material/play_arrow:"):
            st.session_state.update({"new-cohort": name, "show_tab": "New run"})
            st.switch_page(ROOT / "pages" / "runs.py")
    identity = cohort_id(name)
    cohort = remembered("cohort", identity, lambda: read_cohort(identity))
    cohort_summary(cohort, "cohort")
    cohort_details(cohort, "cohort")


st.title("Data")
if saved := st.session_state.pop("saved", None):
    st.session_state.update({"data-tab": "Cohorts", "cohort": saved})
cohorts_tab, import_tab, catalogue_tab = tabs("data-tab", ["Cohorts", "Import your files", "Catalogue"])
if cohorts_tab.open:
    with cohorts_tab:
        show_cohort()
if catalogue_tab.open:
    with catalogue_tab:
        catalogue_form()
# Drawn even when hidden, or a look at another tab would throw the uploads away.
with import_tab:
    import_form()
