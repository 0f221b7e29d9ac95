"""Choose, rename or delete a stored cohort."""

import streamlit as st

from core.cohort.example import EXAMPLE
from core.cohort.names import cohort_names, delete_cohort, rename_cohort
from core.cohort.store import cohort_id, read_cohort
from core.common.wording import listing
from core.io.storage import ROOT
from core.runs.deleting import users_notice
from core.runs.folder import cohort_users
from pages.widgets.bin import delete_button
from pages.widgets.choices import cohort_choices
from pages.widgets.controls import choose
from pages.widgets.errors import showing_errors
from pages.widgets.memory import remembered
from pages.widgets.sidebar import chosen_run
from pages.widgets.text import plain

from .cohort import cohort_details, cohort_summary


def show_cohort() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = choose("Cohort", "cohort", cohort_choices(), chosen_run().settings.cohort, width=300)
        identity = cohort_id(name)
        if st.button("Train on it", type="primary", icon=":material/play_arrow:"):
            st.session_state.update({"new-cohort": name, "show_tab": "New run"})
            st.switch_page(ROOT / "pages" / "runs.py")
        if name != EXAMPLE and name in cohort_names():
            rename_button(name)
            about = f"This moves the cohort '{name}' to the bin. {users_notice(identity)}"
            delete_button(f"{identity}-{name}", about, lambda: delete_cohort(name))
    if users := cohort_users(identity):
        st.caption(plain(f"Runs that use it: {listing(users)}."))
    cohort = remembered("cohort", identity, lambda: read_cohort(identity))
    cohort_summary(cohort, "cohort")
    cohort_details(cohort, "cohort")


def rename_button(name: str) -> None:
    with (
        st.popover("Rename", icon=":material/edit:", key=f"rename-{name}"),
        st.form(f"renaming-{name}", border=False),
        showing_errors(),
    ):
        new_name = st.text_input("New name", name)
        if st.form_submit_button("Save the name"):
            st.session_state["saved"] = rename_cohort(name, new_name)
            st.rerun()
