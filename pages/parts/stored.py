"""A run's tables, cached. A finished model's results never change, so its run and name are the key."""

import pandas as pd
import streamlit as st

from core.evaluation.abstention import accuracy_coverage
from core.evaluation.calls import Calls
from core.evaluation.metrics import beats_chance, fold_scores, score, summarise
from core.explain.subnetwork import Subnetwork
from core.figures import findings
from core.figures.drawing import Drawing
from core.figures.network import network_drawing
from core.runs import comparing, markers, results
from core.runs.folder import Run

_cached = st.cache_data(hash_funcs={Run: lambda run: str(run.path)}, max_entries=200, show_spinner=False)


@_cached
def predictions(run: Run, model: str, calibrated: bool = True) -> pd.DataFrame:
    return results.predictions(run, [model], calibrated=calibrated)


def scores(run: Run) -> pd.DataFrame:
    """Each finished model's score on each fold."""
    return pd.concat(_scores(run, model) for model in run.finished_models())


@_cached
def coverage(run: Run, model: str, calibrated: bool = True) -> pd.DataFrame:
    return accuracy_coverage(predictions(run, model, calibrated))


def comparisons(runs: list[Run], metric: str) -> pd.DataFrame:
    return _comparisons(runs, metric, [run.finished_models() for run in runs])


@_cached
def _comparisons(runs: list[Run], metric: str, finished: object) -> pd.DataFrame:
    return comparing.comparisons(runs, metric)


def headline(run: Run, best: str) -> str:
    """How accurate the best model is, and whether its lead means anything."""
    calls = predictions(run, best)
    if run.variants and len(tests := comparisons([run], "accuracy")):
        return findings.study(tests)
    sentences = findings.accuracy(summarise(scores(run)), calls["label"]), findings.protocol(calls)
    return " ".join([*sentences, findings.rivals(comparisons([run], "accuracy"), best)])


@_cached
def calibration(run: Run, model: str) -> pd.DataFrame:
    """The model's pooled scores before and after temperature scaling."""
    rows = {}
    for name, calibrated in ("before", False), ("after", True):
        calls = predictions(run, model, calibrated)
        rows[name] = score(Calls.from_table(calls), ranking=False) | findings.calibration(calls)
    return pd.DataFrame(rows)


@_cached
def subnetwork(
    run: Run, subtype: str, budget: int | None, method: str, centre: str
) -> tuple[Subnetwork, Drawing]:
    found = markers.subnetwork(run, subtype, budget=budget, method=method, centre=centre)
    return found, network_drawing(found)


subnetwork_summary = _cached(markers.subnetwork_summary)


def informative(run: Run, model: str) -> bool:
    return beats_chance(Calls.from_table(predictions(run, model)), run.settings.repeats)


@_cached
def _scores(run: Run, model: str) -> pd.DataFrame:
    return fold_scores(predictions(run, model))
