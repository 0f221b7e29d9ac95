"""Rename, annotate, repeat, delete or share the chosen run."""

import io

import streamlit as st

from core.errors import InputError
from core.runs import control
from core.runs.folder import Run
from core.runs.packing import pack, unpack
from core.runs.status import status
from core.storage import slug

from .display import download_file
from .launch import start_from
from .text import plain
from .uploads import on_disk


def manage_form(run: Run) -> None:
    st.caption(plain(f"{run.settings.describe()}. Started {run.created[:10]}."))
    with st.form(f"about-{run.id}"):
        name, comment = st.text_input("Name", run.name), st.text_area("Note", run.comment)
        if st.form_submit_button("Save"):
            try:
                st.session_state["run"] = control.annotate(control.rename(run, name), comment).name
            except InputError as error:
                st.error(plain(error))
            else:
                st.rerun()
    with st.container(horizontal=True):
        st.button("Repeat with changes", icon=":material/replay:", on_click=start_from, args=[run.settings])
        with st.popover("Delete", icon=":material/delete:", key=f"delete-{run.id}"):
            st.markdown(plain(f"This removes the results and models of '{run.name}'. Its cohort stays."))
            st.button("Delete for good", type="primary", on_click=control.delete, args=[run])
    _sharing(run)


def report_button(run: Run, *, with_ids: bool = False) -> None:
    def make() -> str:
        from core.figures.report import report

        return report(run, with_ids=with_ids)

    download_file(make, f"{slug(run.name)}-report.html", "Download the report")


def _sharing(run: Run) -> None:
    left, right = st.columns(2, border=True)
    with left:
        st.subheader("Share this run")
        if run.finished_models():
            report_button(run, with_ids=st.toggle("Name samples in the report"))
        with_cohort = st.toggle(
            "Pack the cohort's measurements too", help="Needed unless the other machine has the cohort."
        )

        def packed() -> bytes:
            pack(run, content := io.BytesIO(), with_cohort=with_cohort)
            return content.getvalue()

        if not status(run).active:
            download_file(packed, f"{slug(run.name)}.zip", "Pack the run for another machine")
        st.caption("A packed run names its samples.")
    with right:
        st.subheader("Open a packed run")
        file, name = st.file_uploader("A packed run"), st.text_input("Its name here", placeholder="As it was")
        if st.button("Add it", disabled=not file) and file:
            st.session_state.update(
                run=unpack(on_disk("packed", [file])[0][0], name).name, show_tab="Results"
            )
            st.rerun()
