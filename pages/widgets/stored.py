"""A run's tables, cached. A finished model's results never change, so its run and name are the key."""

import pandas as pd
import streamlit as st

from core.evaluation.calibration import pooled_calibration
from core.evaluation.metrics import fold_scores, summarise
from core.reporting import findings
from core.results import comparing, performance, reliability
from core.runs.folder import Run

cached = st.cache_data(hash_funcs={Run: lambda run: str(run.path)}, max_entries=200, show_spinner=False)


@cached
def predictions(run: Run, model: str, calibrated: bool = True) -> pd.DataFrame:
    return performance.predictions(run, [model], calibrated=calibrated)


def scores(run: Run) -> pd.DataFrame:
    """Each finished model's score on each fold."""
    return pd.concat(_scores(run, model) for model in run.finished_models())


@cached
def coverage(run: Run, model: str) -> pd.DataFrame:
    return reliability.deferral_curve(run, model)


def comparisons(runs: list[Run], metric: str) -> pd.DataFrame:
    return _comparisons(runs, metric, [(run.name, run.finished_models()) for run in runs])


@cached
def _comparisons(runs: list[Run], metric: str, changing: object) -> pd.DataFrame:
    """`changing` is what the table says of the runs that may change: their names, and their models."""
    return comparing.comparisons(runs, metric)


def headline(run: Run, best: str) -> str:
    """How accurate the best model is, and whether its lead means anything."""
    calls, tests = predictions(run, best), comparisons([run], "accuracy")
    if run.variants and len(tests):
        sentences = [findings.study(tests)]
    elif run.borrowed:
        sentences = [findings.circular(summarise(scores(run)))]
    else:
        accuracy = findings.accuracy(summarise(scores(run)), calls["label"])
        sentences = [accuracy, findings.protocol(calls), findings.rivals(tests, best)]
    if shuffled := performance.shuffled_models(run):
        sentences.append(findings.chance(pd.concat(predictions(run, model) for model in shuffled)))
    return " ".join(sentences)


@cached
def calibration(run: Run, model: str) -> pd.DataFrame:
    """The model's scores before and after temperature scaling: means over folds, and the pooled ECE."""
    rows = {}
    for name, calibrated in ("before", False), ("after", True):
        calls = predictions(run, model, calibrated)
        pooled = pooled_calibration(calls)
        means = fold_scores(calls).groupby("metric")["value"].mean()
        rows[name] = {**means, "pooled_ece": pooled["ece"], "floor_high": pooled["floor_high"]}
    return pd.DataFrame(rows)


@cached
def _scores(run: Run, model: str) -> pd.DataFrame:
    return fold_scores(predictions(run, model))
