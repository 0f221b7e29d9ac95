"""Survival by out-of-fold call."""

import streamlit as st

from core.cohort.clinical import variables
from core.evaluation.survival import kaplan_meier
from core.figures.survival import forest_plot, survival_curves
from core.reporting import findings
from core.reporting import survival as sentences
from core.results import survival
from core.runs.folder import Run
from pages.widgets import stored
from pages.widgets.choices import choose_model
from pages.widgets.controls import linked
from pages.widgets.display import chart, numbers, table
from pages.widgets.downloads import download
from pages.widgets.text import plain

COLUMNS = numbers("%.2f", "hazard_ratio", "low", "high") | numbers("%.2g", "p", "proportional_p")
_hazards, _concordances = stored.cached(survival.hazard_ratios), stored.cached(survival.concordances)


def show_survival(run: Run) -> None:
    followed = survival.survival_by_call(run, model := choose_model(run))
    steps, cohort = kaplan_meier(followed), run.whole_cohort()
    st.markdown(plain(findings.survival(followed)))
    figure = survival_curves(steps, survival.numbers_at_risk(run, model), run.classes, cohort.roles["time"])
    chart(figure, "survival", "Kaplan–Meier curves by predicted subtype")
    st.caption("Kaplan–Meier curves, by the call of the model that had not seen each patient.")
    download(steps, "survival")
    st.subheader("Hazard ratios")
    adjust = st.multiselect(
        "Adjust for", variables(cohort), placeholder="Nothing", width=500, **linked("adjust")
    )
    hazards = _hazards(run, model, tuple(adjust))
    st.markdown(plain(f"{sentences.hazards(hazards)} {sentences.concordance(_concordances(run, model))}"))
    chart(forest_plot(hazards), "hazards", "Hazard ratios with their 95% intervals")
    st.caption(
        "A hazard ratio of 2 means that the event comes at twice the rate of the reference, an open square "
        "(Cox's model)."
    )
    table(hazards.rename(columns={"level": "Group"}), "hazards", COLUMNS)
