"""Rename, annotate, repeat or delete the chosen run."""

import streamlit as st

from core.errors import InputError
from core.runs import control
from core.runs.folder import Run

from .launch import start_from
from .text import plain


def manage_form(run: Run) -> None:
    st.caption(plain(f"{run.settings.describe()}. Started {run.created[:10]}."))
    with st.form(f"about-{run.id}"):
        name, comment = st.text_input("Name", run.name), st.text_area("Note", run.comment)
        if st.form_submit_button("Save"):
            try:
                st.session_state["launched"] = control.annotate(control.rename(run, name), comment).name
            except InputError as error:
                st.error(plain(error))
            else:
                st.rerun()
    with st.container(horizontal=True):
        st.button("Repeat with changes", icon=":material/replay:", on_click=start_from, args=[run.settings])
        with st.popover("Delete", icon=":material/delete:", key=f"delete-{run.id}"):
            st.markdown(plain(f"This removes the results and models of '{run.name}'. Its cohort stays."))
            st.button("Delete for good", type="primary", on_click=control.delete, args=[run])
