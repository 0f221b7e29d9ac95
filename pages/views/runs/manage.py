"""Rename, annotate, repeat, delete or share the chosen run."""

import io
from collections.abc import Callable
from typing import Any

import streamlit as st

from core.io.storage import slug
from core.runs import editing
from core.runs.deleting import delete_run
from core.runs.folder import Run
from core.runs.packing import pack, pack_notice, unpack
from core.runs.status import status
from core.worker import control
from pages.widgets.bin import delete_button
from pages.widgets.downloads import download_file, report_button
from pages.widgets.errors import showing_errors
from pages.widgets.text import plain
from pages.widgets.uploads import on_disk, uploader

from .launch import start_from


def manage_form(run: Run) -> None:
    st.caption(plain(f"{run.settings.describe()}. Started {run.created[:10]}."))
    _name_and_note(run)
    with st.container(horizontal=True):
        st.button("Repeat with changes", icon=":material/replay:", on_click=start_from, args=[run.settings])
        st.button(
            "Repair",
            icon=":material/build:",
            help="Checks the run's stored fits, and trains again any that is missing or damaged.",
            on_click=control.start,
            args=[run],
            key=f"repair-{run.id}",
        )
        about = f"This stops the run '{run.name}' and moves it to the bin. Its cohort stays."
        delete_button(run.id, about, lambda: delete_run(run))
    _sharing(run)


def _name_and_note(run: Run) -> None:
    """Only what was edited here is saved, so a change from another tab is neither lost nor undone."""
    name, old_name = _draft(st.text_input, "Name", f"name-{run.id}", run.name)
    note, old_note = _draft(st.text_area, "Note", f"note-{run.id}", run.comment)
    if st.button("Save", key=f"save-{run.id}"):
        with showing_errors():
            if note != old_note:
                editing.annotate(run, note, in_place_of=old_note)
                st.session_state[f"note-{run.id}-before"] = note
            if name != old_name:
                editing.rename(run, name)
                st.session_state[f"name-{run.id}-before"] = name
            st.rerun()
    if (name, note) != (old_name, old_note):
        st.caption("Your changes are not saved yet.")


def _draft(field: Callable[..., Any], label: str, key: str, stored: str) -> tuple[str, str]:
    """A field that follows the stored text until it is edited. Returns its text, and that before the edit."""
    state, before = st.session_state, f"{key}-before"
    if key not in state or (state[key] == state[before] != stored):
        state[key] = state[before] = stored
    return field(label, key=key, persist_state="session"), state[before]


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
        st.caption(pack_notice(with_cohort=with_cohort))
    with right:
        st.subheader("Open a packed run")
        files = uploader("A packed run", "packed", several=False)
        name = st.text_input("Its name here", placeholder="As it was")
        if st.button("Add it", disabled=not files):
            with showing_errors():
                added = unpack(on_disk("packed", files)[0][0], name)
                st.session_state.update(run=added.name, show_tab="Results")
                st.rerun()
