"""Biomarkers: what each model relies on for a subtype, and what is known about those molecules."""

import streamlit as st

from core.explain.biomarkers import METHODS
from core.results import markers, performance
from pages.views.biomarkers.ablation import await_ablation
from pages.views.biomarkers.biology import show_hubs, show_pathways
from pages.views.biomarkers.contrast import show_contrast
from pages.views.biomarkers.markers import Choice, show_agreement, show_heat_map, show_rankings
from pages.views.biomarkers.subnetwork import show_subnetwork
from pages.widgets.choices import choose_model, choose_subtype
from pages.widgets.controls import choose
from pages.widgets.display import lazy_tabs
from pages.widgets.sidebar import chosen_run
from pages.widgets.training import require_results, run_state


def show_markers(choice: Choice) -> None:
    show_rankings(choice)
    show_subnetwork(choice.run, choice.subtype)


run = chosen_run()
st.title("Biomarkers")
run_state(run)
require_results(run, weights=True)
with st.container(horizontal=True):
    subtype, model = choose_subtype(run), choose_model(run, markers.steadiest_model(run))
    method = choose(
        "Method",
        "method",
        markers.methods(run, model),
        format_func=lambda name: METHODS[name].title,
        width=260,
    )
if doubt := performance.doubt(run, model):
    st.warning(f"{doubt}, so no marker is to be trusted.")
if METHODS[method].table == "ablation" and run.lacking_ablation(model):
    await_ablation(run, model)
choice = Choice(run, model, subtype, method)
lazy_tabs(
    "biomarkers-tab",
    {
        "Markers and subnetwork": lambda: show_markers(choice),
        "Differences": lambda: show_contrast(choice),
        "Heat map and layers": lambda: show_heat_map(choice),
        "Agreement": lambda: show_agreement(choice),
        "Pathways": lambda: show_pathways(choice),
        "Hubs and drugs": lambda: show_hubs(choice),
    },
)
