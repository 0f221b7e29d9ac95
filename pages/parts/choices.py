"""Choices that are remembered from page to page."""

import pandas as pd
import streamlit as st

from core.evaluation.metrics import METRICS, summarise
from core.explain.biomarkers import WHOLE_COHORT
from core.figures.findings import ranking
from core.models.registry import title
from core.runs.folder import Run

from . import stored
from .controls import linked


def best_model(run: Run) -> str:
    return ranking(summarise(stored.scores(run)))["model"].iloc[0]


def choose_model(run: Run) -> str:
    models = run.finished_models()
    first = models.index(best_model(run))
    return st.selectbox("Model", models, first, format_func=title, **linked("model"), width=260)


def choose_subtype(run: Run) -> str:
    return st.selectbox(
        "Subtype",
        [*run.classes, WHOLE_COHORT],
        format_func=lambda name: "Whole cohort" if name == WHOLE_COHORT else name,
        **linked("subtype"),
        width=260,
    )


def choose_metric(scores: pd.DataFrame) -> str:
    return st.selectbox(
        "Score",
        scores["metric"].unique().tolist(),
        format_func=lambda name: METRICS[name].title,
        **linked("metric"),
        width=260,
    )
