"""Overview: what the chosen run found, and what it was trained on."""

import streamlit as st

from core.figures.comparison import fold_plot
from core.figures.quality import class_sizes
from core.models.registry import title
from core.reporting import findings
from core.reporting.assays import missing_layers
from core.results import markers, performance, what_if
from core.results.training import notes
from pages.widgets import stored
from pages.widgets.choices import best_model
from pages.widgets.display import chart, finding, link, table
from pages.widgets.downloads import report_button
from pages.widgets.sidebar import chosen_run
from pages.widgets.text import plain
from pages.widgets.training import run_state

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
    chart(fold_plot(scores, "accuracy"), "accuracy", "Each model's accuracy on each test fold")
    st.caption(
        "Each dot is a fold of patients that the model had not seen; the diamond is the mean ± one standard "
        "deviation."
    )
    link("runs", "Compare the models, or train your own")

    left, right = st.columns(2, border=True)
    with left:
        st.subheader("How far to trust a call")
        st.markdown(plain(findings.trust(best, stored.predictions(run, best), stored.coverage(run, best))))
        link("reliability", "See the reliability")
    with right:
        st.subheader("Which molecules carry it")
        leading = {} if performance.doubt(run, best) else markers.leading_markers(run, best, 3)
        invitation = "Open a subtype for its markers and their regulators."
        st.markdown(plain(f"{title(best)} relies most on these. {invitation}" if leading else invitation))
        with st.container(gap=None):
            for subtype in run.classes:
                link(
                    "biomarkers",
                    f"{subtype}: {', '.join(leading.get(subtype, ()))}".removesuffix(": "),
                    "hub",
                    subtype=subtype,
                )
    left, right = st.columns(2, border=True)
    with left:
        st.subheader("What if an assay is missing")
        st.markdown(plain(missing_layers(what_if.subset_scores(run, [best]), run.layers_of(best))))
        link("what_if", "Switch layers off, or follow one patient")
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
        f"The graph has {len(cohort.graph.edges):,} known edges from methylation and miRNAs to genes. A "
        "feature needs a recognised name to have one."
    )
link("data", "Check its quality, or bring your own cohort", cohort=run.settings.cohort)
with st.expander("What was done to the data"):
    st.markdown(
        "\n".join(f"- {plain(note)}" for note in notes(run))
        or "Nothing was dropped, filled in or left unmatched."
    )
