"""Predict: score new patients with a run's final model or a saved one, and save a model."""

import streamlit as st

from core.results.unlabelled import has_unlabelled
from pages.views.predict.tabs import save, unlabelled, with_file, with_run
from pages.widgets.display import lazy_tabs
from pages.widgets.sidebar import chosen_run
from pages.widgets.training import run_state

run = chosen_run()
st.title("Predict")
run_state(run)
lazy_tabs(
    "predict-tab",
    {
        "New patients": lambda: with_run(run),
        **({"Unlabelled samples": lambda: unlabelled(run)} if has_unlabelled(run) else {}),
        "Save this model": lambda: save(run),
        "Use a saved model": with_file,
    },
)
