"""Biomarkers: what each model relies on for a subtype, and GCOA-Net's subnetwork."""

import streamlit as st

from core.errors import InputError
from core.explain.biomarkers import TOP
from core.figures import findings
from core.figures.biomarkers import marker_bars
from core.models.registry import title
from core.runs.folder import Run
from core.runs.results import NETWORK_MODEL
from pages.parts import stored
from pages.parts.choices import choose_model, choose_subtype
from pages.parts.display import chart, finding, table
from pages.parts.sidebar import chosen_run
from pages.parts.text import plain
from pages.parts.training import require_results, run_state

SHOWN = 10
COLUMNS = {
    "score": st.column_config.NumberColumn(format="%.3f"),
    "sd": st.column_config.NumberColumn(format="%.3f", help="The score's standard deviation between folds."),
    "level": st.column_config.NumberColumn(
        format="%+.2f", help="The subtype's mean, in standard deviations from the cohort's."
    ),
    "stability": st.column_config.ProgressColumn(
        format="percent", min_value=0, max_value=1, help="The share of folds that put it near the top."
    ),
}


def warn_at_chance(run: Run, model: str) -> None:
    if not stored.informative(run, model):
        st.warning(
            f"{title(model)} is not clearly better than chance in this run, so do not trust what it "
            "relies on."
        )


def show_subnetwork(run: Run, subtype: str) -> None:
    st.subheader(plain(f"The {subtype} subnetwork"), anchor="subnetwork")
    if NETWORK_MODEL not in run.finished_models():
        wanted = NETWORK_MODEL in run.settings.models
        st.info(
            "The subnetwork appears once GCOA-Net has finished its folds."
            if wanted
            else "Only GCOA-Net has a subnetwork. Include it in a new run on the Runs page."
        )
        return
    try:
        subnetwork, figure = stored.subnetwork(run, subtype, st.session_state.get("budget"))
    except InputError as error:
        st.info(plain(error))
        return
    warn_at_chance(run, NETWORK_MODEL)
    finding(findings.network(subtype, subnetwork))
    chart(figure, "subnetwork", "The regulatory edges that matter most to the subtype")
    st.caption(
        "Edges are known or predicted regulation; the wider one is, the more GCOA-Net's call would move if "
        f"it were weakened. These are the strongest {subnetwork.taken}, less lone pairs. They show what the "
        "model uses, which is a hypothesis and not proof of regulation in these samples."
    )
    with st.expander("Edges and their sources"):
        st.number_input(
            "Edges to show",
            5,
            200,
            None,
            step=10,
            placeholder=str(len(subnetwork.edges)),
            key="budget",
            width=260,
        )
        table(subnetwork.edges, "subnetwork", COLUMNS)


def show_rankings(run: Run, subtype: str, model: str) -> None:
    ranked = stored.biomarkers(run, model, subtype)
    layers = {layer: rows for layer in run.layers if len(rows := ranked[ranked["layer"] == layer])}
    evidence = {layer: max(0, rows["score"].sum()) for layer, rows in layers.items()}
    strongest = max(evidence, key=evidence.__getitem__)
    warn_at_chance(run, model)
    finding(findings.markers(model, subtype, strongest, layers[strongest]))
    columns = st.columns(min(3, len(layers)))
    for place, (layer, rows) in enumerate(layers.items()):
        with columns[place % len(columns)]:
            st.markdown(
                f"**{plain(layer)}** · {evidence[layer] / (sum(evidence.values()) or 1):.0%} of the evidence"
            )
            chart(marker_bars(rows.head(SHOWN)), f"markers-{place}", "The layer's strongest markers")
    st.caption(
        "Integrated Gradients shares a call out among the features. A bar is a feature's mean share over "
        "this subtype's patients, taken from the models that had not seen them; the line is ± one standard "
        "deviation between folds. Colour says whether the feature is high or low in the subtype."
    )
    with st.expander("The whole ranking"):
        st.caption(
            f"Stability is the share of folds that put a feature in their top {TOP}, or top tenth of a "
            "small layer."
        )
        table(
            ranked.sort_values("rank", kind="stable"), "biomarkers", {**COLUMNS, "model": None, "class": None}
        )


run = chosen_run()
st.title("Biomarkers")
run_state(run)
require_results(run)
with st.container(horizontal=True):
    subtype, model = choose_subtype(run), choose_model(run)
show_rankings(run, subtype, model)
show_subnetwork(run, subtype)
