"""Overview: what the chosen run found, and what it was trained on."""

import streamlit as st

from core.cohort.example import EXAMPLE, LABELS_FROM_MRNA
from core.figures.comparison import fold_plot
from core.figures.quality import class_sizes
from core.reporting import findings, molecules
from core.reporting.assays import best_layer, missing_layers
from core.results import markers, what_if
from core.results.training import notes
from core.runs.folder import Run
from pages.widgets import stored
from pages.widgets.choices import best_model
from pages.widgets.display import chart, finding, link, table
from pages.widgets.downloads import download, report_button
from pages.widgets.sidebar import chosen_run
from pages.widgets.text import plain
from pages.widgets.training import run_state


def show_leading_markers(run: Run, best: str) -> None:
    """A row for each class: how often it is called right, and the steadiest model's markers."""
    model = markers.steadiest_model(run)
    if model:
        st.markdown(plain(molecules.steadiest(model, markers.marker_overlap(run, model))))
    leading = dict(list(markers.leading_markers(run, model, 4).groupby("class"))) if model else {}
    calls = stored.predictions(run, best)
    right = (calls["label"] == calls["predicted"]).groupby(calls["label"]).mean()
    for subtype in run.classes:
        name, score, named = st.columns([2, 2, 5], vertical_alignment="center")
        with name:
            link("biomarkers", subtype, "hub", subtype=subtype)
        score.markdown(f"{right[subtype]:.0%} called right" if subtype in right else "Not tested")
        if (rows := leading.get(subtype)) is not None:
            named.markdown(plain(molecules.directed(rows["marker"], rows["direction"])))


run = chosen_run()
cohort = run.cohort()
st.title("Subtyper")
st.caption(
    plain(
        f"Can {len(run.classes)} subtypes be told apart in the {len(cohort):,} samples of "
        f"{run.settings.cohort}, how far can a call be trusted, and which molecules carry it?"
    )
)
run_state(run)

if models := run.finished_models():
    scores, best = stored.scores(run), best_model(run)
    finding(stored.headline(run, best))
    if run.settings.cohort == EXAMPLE:
        st.caption(f"{LABELS_FROM_MRNA}.")
    chart(fold_plot(scores, "accuracy"), "accuracy", "Each model's accuracy on each test fold")
    st.caption(
        "The patients are split into groups, called folds, and each is tested by a model that learnt only "
        "from the others. Each dot is one fold. The diamond is their mean, ± one standard deviation."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        link("runs", "Compare the models, or train your own")
        download(scores, "scores")

    with st.container(border=True):
        st.subheader("Which molecules carry it")
        show_leading_markers(run, best)
    first, second, right = st.columns(3, border=True)
    with first:
        st.subheader("How far to trust a call")
        st.markdown(plain(findings.trust(best, stored.predictions(run, best), stored.coverage(run, best))))
        link("reliability", "See the reliability")
    with second:
        st.subheader("If an assay is missing")
        st.markdown(plain(missing_layers(what_if.subset_scores(run, [best]), run.layers_of(best))))
        st.markdown(plain(best_layer(what_if.layer_gain(run, best))))
        link("what_if", "Switch layers off")
    with right:
        st.subheader("New patients")
        st.markdown(
            "A new patient gets a call, is deferred as unsure, or is refused if she is unlike those trained "
            "on."
        )
        link("predict", "Score new patients")
    report_button(run)
else:
    st.info(
        "The models are trained for real on this machine. This page fills as each one finishes its folds."
    )

st.subheader("The cohort")
left, right = st.columns(2)
with left:
    chart(class_sizes(cohort.labels, run.classes), "classes", "Number of samples in each class")
with right:
    table(cohort.graph.report(), "graph-report")
    st.caption(
        f"The graph has {len(cohort.graph.edges):,} possible edges from other layers to genes, by position, "
        "experiment or prediction. A feature needs a recognised name to have one."
    )
link("data", "Check its quality, or bring your own cohort", cohort=run.settings.cohort)
with st.expander("What was done to the data"):
    st.markdown(
        "\n".join(f"- {plain(note)}" for note in notes(run))
        or "Nothing was dropped, filled in or left unmatched."
    )
