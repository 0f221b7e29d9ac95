"""Deferral and prediction sets. A fold's cut-offs come from its validation patients alone."""

from collections.abc import Collection, Iterator, Sequence
from typing import Annotated

import numpy as np
import pandas as pd

from ..common.errors import InputError
from ..common.settings import option
from ..evaluation.abstention import accuracy_coverage, threshold
from ..evaluation.calls import Calls
from ..evaluation.conformal import LEVEL, cutoffs, fewest_for_guarantee, prediction_sets
from ..runs.folder import Run
from ..runs.logits import finished
from .options import Level, Models, Subtype, Without
from .performance import predictions

COVERAGES = (0.9, 0.8, 0.7)
SURE = 0.9
EVERYONE = "(all)"
Coverage = Annotated[float, option("The share of patients to call. With 0: 90%, 80% and 70%.", (0, 1))]
ByClass = Annotated[
    bool, option("Keep the level in each class, and not just on average.", label="In each class")
]

CONTRADICTING = 0.8


def abstention(
    run: Run, models: Models = (), coverage: Coverage = 0.0, without: Without = ()
) -> pd.DataFrame:
    """Rows of `model, target, class, threshold, coverage, accuracy` and their `_sd` between folds.

    `coverage` is the share of the class's test patients who got a call, and `accuracy` that of their calls.
    """
    rows = []
    for model, held_out, test in _folds(run, models, without):
        for target in [_share(coverage)] if coverage else COVERAGES:
            called = test.confidence >= (least := threshold(held_out, target))
            for name, members in _groups(test):
                right = test.correct[members & called]
                rows.append(
                    (
                        model,
                        target,
                        name,
                        least,
                        called[members].mean(),
                        right.mean() if len(right) else np.nan,
                    )
                )
    return _over_folds(rows, ["model", "target", "class"], ["threshold", "coverage", "accuracy"])


def deferral_curve(run: Run, model: str) -> pd.DataFrame:
    """As `abstention` for all classes together, at every target: `target, coverage, accuracy, sd`."""
    return accuracy_coverage((held_out, test) for _, held_out, test in _folds(run, [model], ()))


def conformal(
    run: Run, models: Models = (), level: Level = LEVEL, without: Without = (), *, by_class: ByClass = False
) -> pd.DataFrame:
    """Rows of `model, class, coverage, set_size, single, held_out`, their `_sd`, and `enough`.

    `single` is the share of sets with one class. `held_out` is how many validation patients a fold had,
    and `enough` whether every fold had the number that a guarantee for that row needs.
    """
    rows = []
    for model, held_out, test in _folds(run, models, without):
        sets = prediction_sets(test.probabilities, cutoffs(held_out, level, by_class=by_class))
        covered, sizes = sets[np.arange(len(sets)), test.truth], sets.sum(axis=1)
        counts = {name: members.sum() for name, members in _groups(held_out)}
        for name, members in _groups(test):
            shares = covered[members].mean(), sizes[members].mean(), (sizes[members] == 1).mean()
            rows.append(
                (
                    model,
                    name,
                    *shares,
                    counts.get(name, 0),
                    counts.get(name, 0) >= fewest_for_guarantee(level),
                )
            )
    table = _over_folds(rows, ["model", "class"], ["coverage", "set_size", "single", "held_out", "enough"])
    return table.assign(enough=table["enough"] == 1).drop(columns=["held_out_sd", "enough_sd"])


def mistakes(run: Run, models: Models = (), subtype: Subtype = None, without: Without = ()) -> pd.DataFrame:
    """The wrong calls that were made with 90% confidence or more."""
    return confidently_wrong(predictions(run, models, without, subtype))


def confidently_wrong(calls: pd.DataFrame, sure: float = SURE) -> pd.DataFrame:
    """Rows of `model, sample, label, predicted, confidence, times, tested`, from a table of predictions."""
    calls = calls.assign(confidence=Calls.from_table(calls).confidence)
    calls["tested"] = calls.groupby(["model", "sample"])["sample"].transform("size")
    wrong = calls[(calls["label"] != calls["predicted"]) & (calls["confidence"] >= sure)]
    table = wrong.groupby(["model", "sample", "label", "predicted"], as_index=False).agg(
        confidence=("confidence", "mean"), times=("confidence", "size"), tested=("tested", "first")
    )
    return table.sort_values(["times", "confidence"], ascending=False, ignore_index=True)


def _folds(run: Run, models: Sequence[str], without: Collection[str]) -> Iterator[tuple[str, Calls, Calls]]:
    for model in finished(run, models):
        held_out, test = (predictions(run, [model], without, role=role) for role in ("held_out", "test"))
        validation, tested = Calls.from_table(held_out), Calls.from_table(test)
        places = held_out.groupby(["repeat", "fold"]).indices
        for fold, rows in test.groupby(["repeat", "fold"]).indices.items():
            yield model, validation.rows(places.get(fold, rows[:0])), tested.rows(rows)


def _groups(calls: Calls) -> Iterator[tuple[str, np.ndarray]]:
    yield EVERYONE, np.ones(len(calls.truth), dtype=bool)
    yield from ((calls.classes[number], calls.truth == number) for number in np.unique(calls.truth))


def _over_folds(rows: list[tuple], keys: list[str], values: list[str]) -> pd.DataFrame:
    folds = (
        pd.DataFrame(rows, columns=[*keys, *values])
        .astype(dict.fromkeys(values, float))
        .groupby(keys, sort=False)
    )
    return folds.mean().join(folds.std().add_suffix("_sd")).reset_index()


def _share(value: float) -> float:
    if not 0 < value < 1:
        raise InputError(f"A coverage is a share between 0 and 1, such as 0.9, and not {value:g}.")
    return value


def contradicted(run: Run, models: Models = ()) -> pd.DataFrame:
    """Rows of `sample, label, predicted, confidence`: labels that every model and repeat calls otherwise.

    All must name the same other class, with a mean probability of `CONTRADICTING` or more.
    """
    calls = predictions(run, models or [name for name in finished(run, []) if name not in run.variants])
    calls["confidence"] = Calls.from_table(calls).confidence
    table = calls.groupby(["sample", "label"]).agg(
        predicted=("predicted", "first"), named=("predicted", "nunique"), confidence=("confidence", "mean")
    )
    table = table.reset_index().query("named == 1 and label != predicted and confidence >= @CONTRADICTING")
    return table.drop(columns="named").sort_values("confidence", ascending=False, ignore_index=True)
