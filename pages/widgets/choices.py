"""Choices that are remembered from page to page."""

import pandas as pd

from core.cohort.names import cohort_names
from core.evaluation.metrics import METRICS, ranking, summarise
from core.explain.biomarkers import WHOLE_COHORT
from core.models.registry import title
from core.runs.folder import Run

from . import stored
from .controls import choose
from .sidebar import chosen_run


def best_model(run: Run) -> str:
    return ranking(summarise(stored.scores(run)))["model"].iloc[0]


def choose_model(run: Run, default: str = "") -> str:
    """Until the user chooses, it is `default` or else the most accurate model."""
    return choose(
        "Model", "model", run.finished_models(), default or best_model(run), format_func=title, width=260
    )


def choose_subtype(run: Run) -> str:
    names = {name: name for name in run.classes} | {WHOLE_COHORT: "Whole cohort"}
    return choose("Subtype", "subtype", list(names), format_func=names.__getitem__, width=260)


def choose_metric(scores: pd.DataFrame) -> str:
    metrics = scores["metric"].unique().tolist()
    return choose("Score", "metric", metrics, format_func=lambda name: METRICS[name].title, width=260)


def cohort_choices() -> list[str]:
    """The cohorts, and the chosen run's own if it has since been replaced or deleted."""
    return list(dict.fromkeys([*cohort_names(), chosen_run().settings.cohort]))
