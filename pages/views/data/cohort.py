"""A cohort's quality, import report and graph."""

from functools import partial

import streamlit as st

from core.cohort import quality
from core.cohort.cohort import Cohort
from core.cohort.copies import MOST_FEATURES
from core.figures import quality as figures
from pages.widgets.display import chart, finding, lazy_tabs, numbers, table
from pages.widgets.downloads import download
from pages.widgets.memory import remembered
from pages.widgets.text import in_app, plain

from .samples import show_mix_ups, show_table_one


def cohort_summary(cohort: Cohort, key: str) -> None:
    layers, warnings = remembered(
        f"{key}-summary", cohort, lambda: (quality.layer_summary(cohort), quality.warnings(cohort))
    )
    finding(quality.headline(cohort))
    for warning in warnings:
        st.warning(plain(warning))
    table(layers, f"{key}-layers", numbers("percent", "missing"))


def cohort_details(cohort: Cohort, key: str) -> None:
    views = {
        "Classes and batches": _maps,
        "Counts": _counts,
        "Distributions": _distributions,
        "Mix-ups": show_mix_ups,
        "Table 1": show_table_one,
        "Import report": _report,
        "Graph": _graph,
    }
    lazy_tabs(f"{key}-details", {name: partial(view, cohort, key) for name, view in views.items()})


def _counts(cohort: Cohort, key: str) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Classes")
        chart(figures.class_sizes(cohort.labels, cohort.classes), f"{key}-classes", "Samples in each class")
    with right:
        st.subheader("Layers measured")
        chart(
            figures.overlap_bars(quality.overlap(cohort)), f"{key}-overlap", "Samples by the layers they have"
        )
    st.caption("A sample need not have every layer: each model uses those that it has.")


def _choose_layer(cohort: Cohort, key: str) -> str:
    return st.selectbox("Layer", list(cohort.layers), key=f"{key}-layer", width=260)


def _maps(cohort: Cohort, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = _choose_layer(cohort, key)
        after = "batch" in cohort.roles and st.toggle(
            "With the batches' shifts removed", key=f"{key}-corrected"
        )
    points, shares = remembered(
        f"{key}-components",
        (cohort, name, after),
        lambda: quality.components(
            quality.without_batch_shifts(cohort, name) if after else cohort.layers[name]
        ),
    )
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("By class")
        by_class = figures.component_map(points, shares, cohort.labels, cohort.classes)
        chart(by_class, f"{key}-by-class", "Principal components, coloured by class")
    with right:
        st.subheader("By batch")
        if batch := cohort.roles.get("batch"):
            by_batch = figures.component_map(points, shares, cohort.samples[batch])
            chart(by_batch, f"{key}-by-batch", "Principal components, coloured by batch")
        else:
            st.info("No column was chosen as the site or batch when this cohort was imported.")
    st.caption(
        "Principal components are the two directions in which samples differ most, here in up to "
        f"{MOST_FEATURES:,} variable features. Clouds that follow the batch and not the class point to a "
        "technical effect."
    )
    download(points.assign(label=cohort.labels, batch=cohort.batches).reset_index(), f"{key}-components")


def _distributions(cohort: Cohort, key: str) -> None:
    layer = cohort.layers[_choose_layer(cohort, key)]
    samples = quality.distributions(layer)
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Values")
        if (altered := quality.alterations(layer)) is None:
            chart(
                figures.distribution_bands(samples),
                f"{key}-distributions",
                "The spread of each sample's values",
            )
            st.caption("A step or a spike marks samples on another scale, or of poor quality.")
            download(samples, f"{key}-distributions")
        else:
            chart(
                figures.alteration_histogram(altered),
                f"{key}-alterations",
                "Samples by their number of alterations",
            )
            st.caption("A sample far to the right may be hypermutated or unstable, or of poor quality.")
            download(altered.reset_index(), f"{key}-alterations")
    with right:
        st.subheader("Missing values")
        if samples["missing"].any():
            chart(figures.missing_histogram(samples), f"{key}-missing", "Samples by their share of blanks")
        else:
            st.markdown("No sample that has this layer lacks a value.")


def _report(cohort: Cohort, key: str) -> None:
    if (notes := cohort.report.table()).empty:
        st.markdown("Nothing was dropped, filled in or left unmatched.")
        return
    for subject, rows in notes.groupby("subject", sort=False):
        lines = (f"- **{row.step.capitalize()}** · {in_app(row.note)}" for row in rows.itertuples())
        st.markdown("\n".join([f"##### {plain(subject)}", *lines]))
    with st.container(horizontal=True):
        download(notes, f"{key}-report", "Download the report")
        download(cohort.report.names_table, f"{key}-names", "Download every name in it")


def _graph(cohort: Cohort, key: str) -> None:
    edges = cohort.graph.edges
    if edges.empty:
        st.info(
            "No edge links one layer to another. That takes a layer of mRNA or protein that names genes, and "
            "another that acts on them. GCOA-Net can still link genes that interact or lie side by side."
        )
    if cohort.report.stages:
        st.caption("What is left of each layer after each step of building the graph.")
        table(cohort.report.stage_table(), f"{key}-stages")
    if not edges.empty:
        table(edges.value_counts(["relation", "database"]).reset_index(name="edges"), f"{key}-sources")
        download(edges, f"{key}-edges", "Download every edge")
