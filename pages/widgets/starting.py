"""Start a run from a page."""

import streamlit as st

from core.common.errors import InputError
from core.runs.folder import list_runs
from core.runs.settings import RunSettings
from core.worker.control import launch

from .text import in_app


def start_run(name: str, settings: RunSettings) -> None:
    try:
        run = launch(name, settings)
    except InputError as error:
        st.error(in_app(error))
    else:
        st.session_state.update({"run": run.name, "show_tab": "Results"})
        st.session_state.pop("new-name", None)
        st.rerun()


def free_run_name(stem: str) -> str:
    """The first of "stem 1", "stem 2" and so on that no run has."""
    taken = {run.name for run in list_runs()[0]}
    return next(name for number in range(1, len(taken) + 2) if (name := f"{stem} {number}") not in taken)
