"""A run's tables, cached. A finished model's results never change, so its run and name are the key."""

import pandas as pd
import streamlit as st

from core.evaluation.abstention import accuracy_coverage
from core.evaluation.calls import Calls
from core.evaluation.metrics import beats_chance, fold_scores, score, summarise
from core.figures import findings
from core.runs import comparing, results
from core.runs.folder import Run

cached = st.cache_data(hash_funcs={Run: lambda run: str(run.path)}, max_entries=200, show_spinner=False)


@cached
def predictions(run: Run, model: str, calibrated: bool = True) -> pd.DataFrame:
    return results.predictions(run, [model], calibrated=calibrated)


def scores(run: Run) -> pd.DataFrame:
    """Each finished model's score on each fold."""
    return pd.concat(_scores(run, model) for model in run.finished_models())


@cached
def coverage(run: Run, model: str, calibrated: bool = True) -> pd.DataFrame:
    return accuracy_coverage(predictions(run, model, calibrated))


def comparisons(runs: list[Run], metric: str) -> pd.DataFrame:
    return _comparisons(runs, metric, [run.finished_models() for run in runs])


@cached
def _comparisons(runs: list[Run], metric: str, finished: object) -> pd.DataFrame:
    return comparing.comparisons(runs, metric)


def headline(run: Run, best: str) -> str:
    """How accurate the best model is, and whether its lead means anything."""
    calls = predictions(run, best)
    if run.variants and len(tests := comparisons([run], "accuracy")):
        return findings.study(tests)
    sentences = findings.accuracy(summarise(scores(run)), calls["label"]), findings.protocol(calls)
    return " ".join([*sentences, findings.rivals(comparisons([run], "accuracy"), best)])


@cached
def calibration(run: Run, model: str) -> pd.DataFrame:
    """The model's pooled scores before and after temperature scaling."""
    rows = {}
    for name, calibrated in ("before", False), ("after", True):
        calls = predictions(run, model, calibrated)
        rows[name] = score(Calls.from_table(calls), ranking=False) | findings.calibration(calls)
    return pd.DataFrame(rows)


def informative(run: Run, model: str) -> bool:
    return beats_chance(Calls.from_table(predictions(run, model)), run.settings.repeats)


@cached
def _scores(run: Run, model: str) -> pd.DataFrame:
    return fold_scores(predictions(run, model))
