"""Slow ablation, which the worker does while the page shows its progress."""

import streamlit as st

from core.models.registry import title
from core.runs.folder import Run
from core.runs.status import status
from core.worker.control import request_ablation


def await_ablation(run: Run, model: str) -> None:
    """End the page with the progress, or with the offer to start."""
    st.info(
        f"To find its markers, {title(model)} is run again with each feature hidden in turn. That may take "
        "minutes. It is done once, and you can leave this page meanwhile."
    )
    if status(run).active:
        _progress(run, model)
    elif st.button("Find the markers", type="primary", icon=":material/play_arrow:"):
        request_ablation(run, model)
        st.rerun()
    st.stop()


@st.fragment(run_every=1)
def _progress(run: Run, model: str) -> None:
    folds, left = sum(fit.repeat == 1 for fit in run.folds(model)), len(run.lacking_ablation(model))
    st.progress(1 - left / folds, f"{folds - left} of {folds} folds are done.")
