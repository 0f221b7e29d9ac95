"""The tabs of the Reliability page."""

import pandas as pd
import streamlit as st

from core.common.wording import with_spread
from core.evaluation import calibration
from core.evaluation.calls import Calls
from core.evaluation.conformal import fewest_for_guarantee
from core.figures.columns import heading
from core.figures.reliability import coverage_curves, reliability_diagram
from core.models.registry import title
from core.reporting import findings
from core.results import reliability
from core.runs.folder import Run
from pages.widgets import stored
from pages.widgets.controls import linked, table_option
from pages.widgets.display import chart, grid, numbers, table
from pages.widgets.downloads import download
from pages.widgets.text import plain

SCORES = ("pooled_ece", "brier", "nll")


def show_calibration(run: Run, model: str) -> None:
    subtype = st.selectbox("Class", run.classes, None, placeholder="All calls", width=260, **linked("class"))
    before, after = (
        calibration.reliability(
            *Calls.from_table(stored.predictions(run, model, scaled)).claims(subtype), _repeats(run, model)
        )
        for scaled in (False, True)
    )
    chart(
        reliability_diagram(before, after, model, subtype),
        "reliability",
        "Accuracy against stated confidence",
    )
    st.caption(
        "If the points follow the dotted line, a call at 90% is right nine times in ten. Below it, the "
        "model is too sure of itself. Subtyper corrects that with one number, learnt without the test "
        "patients, and you see it before and after. Bars are 95% intervals."
    )
    download(
        pd.concat({"before": before, "after": after}, names=["scaling"]).reset_index("scaling"), "reliability"
    )
    rows = []
    for name in run.finished_models():
        scores = stored.calibration(run, name)
        row = {f"{heading(key)} {when}": scores.loc[key, when] for key in SCORES for when in scores}
        rows.append({"Model": title(name), **row, "ECE if perfect": scores.loc["floor_high", "after"]})
    table(pd.DataFrame(rows), "calibration", numbers("%.3f", *list(rows[0])[1:]))
    st.caption(
        "Lower is better. ECE, the calibration error, is the average gap between how sure the model says it "
        "is and how often it is right. Luck alone gives some gap, up to the figure in the last column. The "
        "Brier score and log-loss also reward being right, and being sure only when right."
    )


def show_deferral(run: Run, model: str) -> None:
    target = (
        st.slider("Share of patients to call", 20, 99, 80, format="%d%%", **linked("called"), width=400) / 100
    )
    targets = sorted({target, *reliability.COVERAGES}, reverse=True)
    rows = pd.concat(reliability.abstention(run, [model], each) for each in targets)
    st.markdown(plain(findings.deferral(rows[rows["target"] == target])))
    left, right = st.columns(2, gap="large")
    with left:
        curves = {name: stored.coverage(run, name) for name in run.finished_models()}
        chart(coverage_curves(curves, model), "coverage", "Accuracy against the share of patients called")
        st.caption(
            "Moving left leaves out the least confident calls. The band is ± one standard deviation between "
            "folds."
        )
        download(pd.concat(curves, names=["model"]).reset_index("model"), "coverage")
    with right:
        everyone = rows[rows["class"] == reliability.EVERYONE]
        aimed = everyone.assign(target=everyone["target"].map("{:.0%}".format))
        grid(
            _shares(aimed, "target", threshold="Least confidence", coverage="Called", accuracy="Right"),
        )
        grid(
            _shares(rows[rows["target"] == target][1:], "class", coverage="Called", accuracy="Right"),
        )
        st.caption(
            "A patient is deferred if the model is less sure than a threshold. That threshold is set without "
            "the test patients, so the share called is near your aim, and not exactly on it."
        )
        download(rows, "abstention")


def show_sets(run: Run, model: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        level = (
            st.slider(
                "How often the set should hold the truth",
                50,
                99,
                95,
                format="%d%%",
                **linked("level"),
                width=400,
            )
            / 100
        )
        by_class = table_option(reliability.conformal, "by_class")
    rows = reliability.conformal(run, [model], level, by_class=by_class)
    st.markdown(plain(findings.sets(rows, level)))
    if len(small := rows[~rows["enough"]]):
        names = ", ".join(small["class"].replace(reliability.EVERYONE, "the cohort as a whole"))
        result = (
            "Such a class is never ruled out."
            if by_class
            else "The level holds on average, not in each class."
        )
        needed = f"{fewest_for_guarantee(level)} validation patients in each fold"
        st.warning(plain(f"A {level:.0%} guarantee needs {needed}. Too small for that: {names}. {result}"))
    shown = _shares(rows, "class", coverage="Truth in the set", single="Sets of one class")
    extra = {"Classes in a set": rows["set_size"].round(2), "Validation patients": rows["held_out"].round()}
    grid(shown.assign(**extra), height="content")
    st.caption(
        "A prediction set lists every class that cannot be ruled out for a patient. A set of one class is a "
        "clear call. The method, conformal prediction, promises your level only roughly, so go by what was "
        "measured here."
    )
    download(rows, "conformal")


def show_mistakes(run: Run, model: str) -> None:
    sure = st.slider("At least this sure", 50, 99, 90, format="%d%%", **linked("sure"), width=400) / 100
    rows = reliability.confidently_wrong(stored.predictions(run, model), sure)
    st.markdown(plain(findings.confident_mistakes(rows, sure)))
    if len(rows):
        table(rows, "mistakes", numbers("percent", "confidence") | {"model": None})
    st.subheader("Labels that every model contradicts")
    st.markdown(plain(findings.contradicted(doubtful := reliability.contradicted(run))))
    if len(doubtful):
        table(doubtful, "contradicted", numbers("percent", "confidence"))


def _shares(rows: pd.DataFrame, key: str, **titles: str) -> pd.DataFrame:
    cells = {
        name: [with_spread(*pair, ".1%") for pair in zip(rows[column], rows[f"{column}_sd"], strict=True)]
        for column, name in titles.items()
    }
    return pd.DataFrame({key.capitalize(): rows[key], **cells})


def _repeats(run: Run, model: str) -> float:
    calls = stored.predictions(run, model)
    return len(calls) / calls["sample"].nunique()
