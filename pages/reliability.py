"""Reliability: whether stated confidence matches accuracy, and what deferring unsure calls gains."""

import pandas as pd
import streamlit as st

from core.evaluation.calibration import BINS, reliability
from core.evaluation.calls import Calls
from core.figures import findings
from core.figures.reliability import coverage_curves, reliability_diagram
from core.models.registry import title
from pages.parts import stored
from pages.parts.choices import choose_model
from pages.parts.display import chart, download, finding, table
from pages.parts.sidebar import chosen_run
from pages.parts.training import require_results, run_state

run = chosen_run()
st.title("Reliability")
run_state(run)
models = require_results(run)

with st.container(horizontal=True, vertical_alignment="bottom"):
    model = choose_model(run)
    calibrated = st.toggle(
        "Temperature scaling",
        True,
        help="Softens or sharpens all of a model's probabilities by one number, learnt without the test "
        "patients. It changes no call.",
    )
predictions = stored.predictions(run, model, calibrated)
curves = {name: stored.coverage(run, name, calibrated) for name in models}
finding(findings.trust(model, predictions, curves[model]))

left, right = st.columns(2, gap="large")
with left:
    st.subheader("Does 90% sure mean 90% right?")
    calls = Calls.from_table(predictions)
    bins = reliability(calls.confidence, calls.correct, run.settings.repeats)
    chart(reliability_diagram(bins, model), "reliability", "Accuracy against stated confidence")
    st.caption(
        "Reliability diagram: calls are grouped by confidence. Points below the dotted line are "
        "overconfident. Bars are 95% intervals."
    )
    download(bins, "reliability")
with right:
    st.subheader("What does deferring gain?")
    chart(coverage_curves(curves, model), "coverage", "Accuracy against the share of patients called")
    st.caption(
        "Accuracy–coverage curves: moving left leaves out the least confident calls. The band is ± one "
        "standard deviation between folds."
    )
    download(pd.concat(curves, names=["model"]).reset_index("model"), "coverage")

st.subheader("Calibration error")
rows = []
for name in models:
    raw, scaled = (findings.calibration(stored.predictions(run, name, flag)) for flag in (False, True))
    rows.append((title(name), raw["ece"], scaled["ece"], scaled["floor"], scaled["floor_high"]))
columns = ["ECE before scaling", "ECE after scaling", "If perfect: typical", "If perfect: up to"]
table(
    pd.DataFrame(rows, columns=["Model", *columns]),
    "calibration",
    dict.fromkeys(columns, st.column_config.NumberColumn(format="%.3f")),
)
st.caption(
    "ECE (expected calibration error) is the mean gap between confidence and accuracy, here over "
    f"{BINS} equal bins of all test folds pooled. Even perfect probabilities score above zero on a finite "
    "cohort: the last columns are their simulated mean and 95th percentile."
)
