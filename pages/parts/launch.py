"""The form that starts a run. A model's controls are made from its declared settings."""

from typing import Any

import streamlit as st

from core.cohort.store import cohort_names, load_cohort
from core.errors import InputError
from core.models.device import probe_device
from core.models.registry import MODELS, model_settings, title
from core.models.settings import Setting, settings_of
from core.runs.control import launch
from core.runs.folder import list_runs
from core.runs.settings import RunSettings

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
        values = {key: _control("run", key, declared.pop(key)) for key in ("folds", "repeats")}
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
            values |= _controls("run", declared)
        parameters = {}
        for model, tab in zip(models, model_tabs, strict=True):
            with tab:
                parameters[model] = _controls(model, model_settings(model))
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
            st.session_state.update({"launched": run.name, "show_results": True})
            del st.session_state["new-name"]
            st.rerun()
    device = _device()
    st.caption(plain(f"It will train on the {'CPU' if values['device'] == 'cpu' else device.name}."))
    if device.advice:
        st.warning(plain(device.advice), title="Your graphics card cannot be used")


def _controls(owner: str, settings: dict[str, Setting]) -> dict[str, Any]:
    values, columns = {}, st.columns(3)
    for place, (name, declared) in enumerate(settings.items()):
        with columns[place % len(columns)]:
            values[name] = _control(owner, name, declared)
    return values


def _control(owner: str, name: str, declared: Setting) -> Any:
    label, kind = name.replace("_", " ").capitalize(), type(declared.default)
    shared: dict[str, Any] = {"help": declared.help, "key": f"new-{owner}-{name}", "persist_state": "session"}
    if declared.choices:
        return st.selectbox(label, declared.choices, declared.choices.index(declared.default), **shared)
    if declared.bounds:
        low, high = map(kind, declared.bounds)
        steps: dict[str, Any] = {"format": "%g", "step": declared.default / 2 or 0.1} if kind is float else {}
        return st.number_input(label, low, high, declared.default, **steps, **shared)
    return st.toggle(label, declared.default, **shared)


def _free_name() -> str:
    taken = {run.name for run in list_runs()[0]}
    return next(name for number in range(1, len(taken) + 2) if (name := f"run {number}") not in taken)
