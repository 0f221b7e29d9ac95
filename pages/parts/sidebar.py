"""The choice of run, which every page follows."""

import streamlit as st

from core.runs.control import launch_example
from core.runs.folder import Run, list_runs
from core.runs.status import progress

from .text import plain


def choose_run() -> None:
    with st.sidebar:
        with st.spinner("Preparing the example"):
            launch_example()
        runs, problems = list_runs()
        by_name = {run.name: run for run in runs}
        if launched := st.session_state.pop("launched", None):
            st.session_state["run"] = launched
        if st.session_state.get("run", runs[0].name) not in by_name:  # It was renamed or deleted.
            st.session_state["run"] = runs[0].name
        run = by_name[st.selectbox("Run", list(by_name), key="run", bind="query-params")]
        st.session_state["chosen_run"] = run
        seen = _milestone(run)
        st.fragment(_watch, run_every=1 if progress(run).status.active else None)(run, seen)
        for problem in problems:
            st.warning(plain(problem))
        st.caption("Subtyper is for research, not for diagnosis.")


def chosen_run() -> Run:
    return st.session_state["chosen_run"]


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
