"""The choice of run, which every page follows."""

from functools import partial

import streamlit as st

from core.runs.deleting import delete_run
from core.runs.folder import Run, list_runs
from core.runs.status import progress
from core.worker.control import launch_example

from .bin import delete_button, offer_undo
from .controls import choose
from .glossary import glossary
from .text import plain


def choose_run() -> None:
    with st.sidebar:
        with st.spinner("Preparing the example"):
            launch_example()
        runs, unreadable = list_runs()
        by_name = {run.name: run for run in runs}
        _follow_renaming(runs)
        run = by_name[choose("Run", "run", list(by_name))]
        st.session_state.update(run=run.name, chosen_run=run)  # A newer run does not take its place.
        seen = _milestone(run)
        st.fragment(_watch, run_every=0.5 if progress(run).status.active else None)(run, seen)
        offer_undo()
        for folder in unreadable:
            st.warning(plain(folder.reason))
            about = f"This moves the run in the folder '{folder.id}' to the bin."
            delete_button(folder.id, about, partial(delete_run, folder))
        glossary()
        st.caption("Subtyper is for research, not for diagnosis.")


def chosen_run() -> Run:
    return st.session_state["chosen_run"]


def _follow_renaming(runs: list[Run]) -> None:
    """Stay on the chosen run when another tab, or the command line, gives it another name."""
    state = st.session_state
    if (before := state.get("chosen_run")) and state.get("run") == before.name and before in runs:
        state["run"] = runs[runs.index(before)].name


def _watch(run: Run, seen: object) -> None:
    """Show the progress, and draw the page again when it has something new to show."""
    now = progress(run)
    if now.status.active:
        st.progress(now.share)
    st.caption(plain(now.describe()))
    if _milestone(run) != seen:
        st.rerun()


def _milestone(run: Run) -> object:
    now = progress(run)
    return now.status.state, now.status.device, run.finished_models(), list(now.failures)
