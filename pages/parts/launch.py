"""The form that starts a run. A model's controls are made from its declared settings."""

import streamlit as st

from core.cohort.store import cohort_names, load_cohort
from core.errors import InputError
from core.models.device import probe_device
from core.models.registry import MODELS, model_settings, title
from core.runs.control import launch
from core.runs.folder import list_runs
from core.runs.settings import RunSettings
from core.settings import settings_of

from .controls import control, controls
from .text import plain

_device = st.cache_data(show_spinner="Looking for a GPU")(probe_device)


def launch_form() -> None:
    declared = settings_of(RunSettings)
    with st.container(horizontal=True):
        suggested = _free_name()
        name = (
            st.text_input("Name", placeholder=suggested, key="new-name", persist_state="session") or suggested
        )
        cohort = st.selectbox("Cohort", cohort_names(), key="new-cohort", persist_state="session")
        values = {key: control("new-run", key, declared.pop(key)) for key in ("folds", "repeats")}
    models = [
        model
        for model, entry in MODELS.items()
        if st.checkbox(
            f"**{entry.title}** · {entry.summary}", True, key=f"new-model-{model}", persist_state="session"
        )
    ]
    with st.expander("Expert settings"):
        run_tab, *model_tabs = st.tabs(["Run", *map(title, models)])
        with run_tab:
            columns = [column for column in load_cohort(cohort).samples if column not in ("label", "patient")]
            holdout = st.selectbox(
                "Hold out by",
                columns,
                None,
                placeholder="Random folds",
                help="Test on each value of this column in turn, such as each hospital, in place of "
                "random folds.",
                key="new-holdout",
                persist_state="session",
            )
            values |= controls("new-run", declared)
        parameters = {}
        for model, tab in zip(models, model_tabs, strict=True):
            with tab:
                parameters[model] = controls(f"new-{model}", model_settings(model))
    if st.button("Start training", type="primary", icon=":material/play_arrow:"):
        try:
            run = launch(
                name,
                RunSettings(
                    cohort=cohort, models=tuple(models), parameters=parameters, holdout=holdout, **values
                ),
            )
        except InputError as error:
            st.error(plain(error))
        else:
            st.session_state.update({"launched": run.name, "show_tab": "Results"})
            del st.session_state["new-name"]
            st.rerun()
    device = _device()
    st.caption(plain(f"It will train on the {'CPU' if values['device'] == 'cpu' else device.name}."))
    if device.advice:
        st.warning(plain(device.advice), title="Your graphics card cannot be used")


def _free_name() -> str:
    taken = {run.name for run in list_runs()[0]}
    return next(name for number in range(1, len(taken) + 2) if (name := f"run {number}") not in taken)
