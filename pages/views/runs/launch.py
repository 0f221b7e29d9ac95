"""The form that starts a run. A model's controls are made from its declared settings."""

from typing import Any

import streamlit as st

from core.cohort.clinical import variables
from core.cohort.cohort import Cohort
from core.cohort.restriction import split_names
from core.cohort.store import load_cohort
from core.common.errors import InputError
from core.common.settings import settings_of
from core.kinds.clinical import CLINICAL
from core.models.device import probe_device
from core.models.registry import MAIN_MODELS, MODELS, PRESETS, model_settings, rough_seconds, title
from core.runs.settings import RunSettings
from core.runs.studies import PRINTED
from core.worker.standby import warm_up
from pages.widgets.choices import cohort_choices
from pages.widgets.controls import control, controls
from pages.widgets.starting import free_run_name, start_run
from pages.widgets.text import plain

PROTOCOLS = {
    "k-fold": "Cross-validation",
    "splits": "Random splits",
    "published": "Published split",
    "holdout": "Hold out sites",
}
_device = st.cache_data(show_spinner="Looking for a GPU")(probe_device)


def launch_form() -> None:
    warm_up()
    declared = settings_of(RunSettings)
    with st.container(horizontal=True):
        suggested = free_run_name("run")
        name = st.text_input("Name", placeholder=suggested, **_kept("name")) or suggested
        values: dict[str, Any] = {"cohort": st.selectbox("Cohort", cohort_choices(), **_kept("cohort"))}
    cohort = load_cohort(values["cohort"])
    values |= _protocol(cohort)
    models = _models(
        len(cohort), values.get("folds", 5 if "holdout" in values else 1) * values.get("repeats", 1)
    )
    with st.expander("Use only some layers or genes"):
        values["layers"] = tuple(
            st.multiselect("Layers", list(cohort.layers), placeholder="All", **_kept("layers"))
        )
        for column, key, label in zip(
            st.columns(2),
            ("genes", "without_genes"),
            ("Only these genes", "Leave these genes out"),
            strict=True,
        ):
            values[key] = split_names(
                column.text_area(label, placeholder="Symbols or ids, in any layout", **_kept(key))
            )
    if CLINICAL.name not in cohort.layers and (columns := variables(cohort)):
        with st.expander("Add clinical columns"):
            if not set(st.session_state.get("new-clinical", ())) <= set(columns):
                del st.session_state["new-clinical"]
            meaning = "They become a layer that every model can use."
            values["clinical"] = tuple(
                st.multiselect("Clinical columns", columns, help=meaning, **_kept("clinical"))
            )
    with st.expander("Expert settings"):
        run_tab, *model_tabs = st.tabs(["Run", *map(title, models)])
        with run_tab:
            values |= controls(
                "new-run",
                {
                    key: declared[key]
                    for key in (
                        "tune",
                        "seed",
                        "device",
                        "shuffle_labels",
                        "keep_batch",
                        "keep_label_like",
                        "scheduler",
                    )
                },
            )
        parameters = {}
        for model, tab in zip(models, model_tabs, strict=True):
            with tab:
                parameters[model] = controls(f"new-{model}", model_settings(model))
    if st.button("Start training", type="primary", icon=":material/play_arrow:"):
        start_run(name, RunSettings(models=tuple(models), parameters=parameters, **values))
    if values["scheduler"]:
        st.caption(plain(f"The cohort will be sent to the cluster at {values['scheduler']}."))
        return
    device = _device()
    st.caption(plain(f"It will train on the {'CPU' if values['device'] == 'cpu' else device.name}."))
    if device.advice:
        st.warning(plain(device.advice), title="Your graphics card cannot be used")


def start_from(settings: RunSettings) -> None:
    """Fill the form with a run's settings, and open it."""
    state = {f"run-{name}": getattr(settings, name) for name in settings_of(settings)}
    state |= {
        "cohort": settings.cohort,
        "clinical": list(settings.clinical),
        "layers": [name for name in settings.layers if not (settings.clinical and name == CLINICAL.name)],
        "sites": list(settings.sites),
    }
    state |= {key: ", ".join(getattr(settings, key)) for key in ("genes", "without_genes")}
    state |= {f"model-{model}": model in settings.models for model in MODELS}
    if settings.holdout is not None:
        state |= {"run-protocol": "holdout", "holdout": settings.holdout}
    for model, values in settings.originals().parameters.items():
        kinds = {name: type(declared.default) for name, declared in model_settings(model).items()}
        state |= {f"{model}-{name}": kinds[name](value) for name, value in values.items()}
    st.session_state.update({f"new-{key}": value for key, value in state.items()} | {"show_tab": "New run"})


def _protocol(cohort: Cohort) -> dict[str, Any]:
    declared = settings_of(RunSettings)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(
            "Test by",
            list(PROTOCOLS),
            format_func=PROTOCOLS.__getitem__,
            help="GCOA-Net's paper uses 5 folds with 5 repeats, and MOGOLA's 5 random splits that test 30%.",
            **_kept("run-protocol"),
        )
        if chosen != "holdout":
            names = {"k-fold": ["folds"], "splits": ["test_share"]}.get(chosen, [])
            return {"protocol": chosen} | {
                key: control("new-run", key, declared[key]) for key in (*names, "repeats")
            }
        columns = sorted(
            cohort.samples.columns.drop(["label", "patient"]),
            key=lambda name: name != cohort.roles.get("batch"),
        )
        if not (column := st.selectbox("Column", columns, **_kept("holdout"))):
            raise InputError(
                "This cohort has no column of sites. Import it with one, or choose another test."
            )
        known = cohort.labelled().samples[column].astype("str").value_counts().index[:200]
        sites = tuple(
            st.multiselect("Sites to test", known, placeholder="All that are large enough", **_kept("sites"))
        )
        key = "only_sites" if sites else "smallest_holdout"
        return {"holdout": column, "sites": sites, key: control("new-run", key, declared[key])}


def _models(patients: int, splits: int) -> list[str]:
    with st.container(horizontal=True):
        for name, preset in PRESETS.items():
            ticks = {f"new-model-{model}": model in preset for model in MODELS}
            st.button(name, on_click=_choose_preset, args=[ticks, False])
        ticks = {f"new-model-{model}": model in PRINTED for model in MODELS}
        st.button(
            "As printed",
            on_click=_choose_preset,
            args=[ticks, True],
            help="MOGOLA and GCOA-Net without our repairs. Another preset puts those back.",
        )
    chosen, comparators = [], [model for model, entry in MODELS.items() if entry.group != "Main"]
    main = st.container()
    with st.expander(
        "The papers' comparators", any(st.session_state.get(f"new-model-{model}") for model in comparators)
    ):
        groups = dict.fromkeys(MODELS[model].group for model in comparators)
        places = {group: st.container() for group in groups}
    for group, place in places.items():
        place.caption(group)
    for model, entry in MODELS.items():
        label = (
            f"**{entry.title}** · {entry.summary} "
            f":gray[{_duration(rough_seconds([model], patients, splits))}]"
        )
        if places.get(entry.group, main).checkbox(label, model in MAIN_MODELS, **_kept(f"model-{model}")):
            chosen.append(model)
    st.caption(
        f"Together, {_duration(rough_seconds(chosen, patients, splits))} on two cores with default settings."
    )
    return chosen


def _choose_preset(ticks: dict[str, bool], printed: bool) -> None:
    """Settings are touched only on the way to the printed forms, or back from them."""
    if printed or st.session_state.get("new-printed"):
        for model, values in PRINTED.items():
            for name, value in values.items():
                default = model_settings(model)[name].default
                st.session_state[f"new-{model}-{name}"] = type(default)(value) if printed else default
    st.session_state.update(ticks | {"new-printed": printed})


def _duration(seconds: float) -> str:
    return f"about {seconds / 60:.0f} min" if seconds > 90 else f"about {max(1, seconds):.0f} s"


def _kept(name: str) -> dict[str, Any]:
    return {"key": f"new-{name}", "persist_state": "session"}
