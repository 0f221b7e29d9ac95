"""Every feature's difference between a subtype and the rest, or another subtype."""

import streamlit as st

from core.explain.biomarkers import WHOLE_COHORT
from core.figures.contrasts import volcano
from core.reporting import molecules
from core.results.contrasts import REST, contrast
from pages.widgets.controls import choose, linked
from pages.widgets.display import chart, finding, numbers, table

from .markers import Choice, show_values

COLUMNS = {
    **numbers("%+.3f", "effect", "unadjusted", "low", "high"),
    **numbers("%.3f", "auroc"),
    **numbers("%.1e", "p", "q"),
    **dict.fromkeys(["layer", "feature", "class", "versus", "model"]),
}


def show_contrast(choice: Choice) -> None:
    run = choice.run
    if choice.subtype == WHOLE_COHORT:
        st.info("Choose a subtype to compare it with the others.")
        return
    others = {REST: "All the others"} | {name: name for name in run.classes if name != choice.subtype}
    with st.container(horizontal=True):
        if (
            st.query_params.get("versus") == choice.subtype
        ):  # The subtype was changed to the one compared with.
            del st.query_params["versus"]
        versus = choose("Compared with", "versus", list(others), format_func=others.__getitem__, width=260)
        layer = st.selectbox("Layer", run.layers, width=260, **linked("contrast-layer"))
    rows = contrast(run, [choice.model], choice.subtype, versus, layer, choice.method)
    finding(molecules.contrast(rows))
    point = chart(volcano(rows), "volcano", "Each feature's difference against its p-value", clickable=True)
    if len(clicked := rows[rows["feature"].isin(point.get("customdata", ()))]):
        show_values(run, clicked)
    st.caption(
        "The test is limma's moderated t-test, and q its false discovery rate within the layer. On a log₂ "
        "scale a difference of 1 is twofold. AUROC is the chance that a patient of this subtype has the "
        "higher value. A patient's replicates count once. Click a point to see its values."
        + (" Patients are compared within their batches." if "unadjusted" in rows else "")
    )
    table(rows, "contrast", COLUMNS)
