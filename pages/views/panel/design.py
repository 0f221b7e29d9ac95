"""The form that starts a run of one panel, on the chosen run's cohort and folds."""

from dataclasses import replace
from typing import Any

import streamlit as st

from core.common.settings import settings_of
from core.models.panel.settings import PanelSettings
from core.models.panel.wishes import candidates
from core.runs.folder import Run
from pages.widgets.controls import control, number
from pages.widgets.errors import showing_errors
from pages.widgets.starting import free_run_name, start_run
from pages.widgets.text import plain

MODEL = "panel"


def design_form(run: Run) -> None:
    declared = settings_of(PanelSettings)
    with st.container(horizontal=True):
        values: dict[str, Any] = {"size": control("design", "size", declared["size"])}
        layers = st.multiselect("From the layers", run.layers, placeholder="All", key="design-layers")
    values["layers"] = ", ".join(layers)
    with st.container(horizontal=True):
        values |= {name: control("design", name, declared[name]) for name in ("require", "forbid")}
    if len(priced := layers or run.layers) > 1 and st.toggle(
        "The layers differ in price", key="design-priced"
    ):
        with st.container(horizontal=True):
            prices = {
                name: number(f"One marker of {name}", (1e-6, 1e9), 1, 0.5, key=f"design-price-{name}")
                for name in priced
            }
        values["prices"] = ", ".join(f"{name}={price}" for name, price in prices.items())
    if st.button("Design the panel", type="primary", icon=":material/play_arrow:"):
        with showing_errors():
            candidates(run.cohort(), PanelSettings(**values))
            # A list of a run's own markers would carry its leak into the panel.
            genes = () if run.borrowed else run.settings.genes
            settings = replace(
                run.settings, models=(MODEL,), parameters={MODEL: values}, study="", tune=0, genes=genes
            )
            start_run(free_run_name("panel"), settings)
    st.caption(plain(f"This starts a new run, with the cohort and the folds of '{run.name}'."))
