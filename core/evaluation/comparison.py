"""Whether one model beats another, on folds that they share."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from ..common.errors import InputError
from ..common.wording import listing
from .calls import Calls
from .metrics import METRICS, score

LEVEL = 0.05
RESAMPLES = 200
COLUMNS = ["a", "b", "metric", "difference", "low", "high", "p", "p_adjusted", "verdict"]


def corrected_test(differences: np.ndarray, test_to_train: float) -> tuple[float, float, float, float]:
    """Nadeau and Bengio's test: the mean difference, its 95% interval and the two-sided p-value.

    Folds share training patients, so the variance of the mean is (1/n + test/train)·s² and not s²/n.
    """
    variance = (1 / len(differences) + test_to_train) * differences.var(ddof=1)
    return _t_test(differences.mean(), variance, len(differences) - 1)


def holm(p_values: np.ndarray) -> np.ndarray:
    """P-values adjusted so that the chance of any false finding among them stays at the level."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def compare(
    predictions: Mapping[str, pd.DataFrame],
    metric: str,
    test_to_train: float,
    pairs: Sequence[tuple[str, str]] | None = None,
) -> pd.DataFrame:
    """A row of `COLUMNS` for these pairs, or all, of models that were tested on the same folds.

    `difference` is a's score less b's, over the patients that both called. Of all pairs, a is the one ahead.
    """
    if metric not in METRICS:
        raise InputError(f"There is no metric '{metric}'. The metrics are {listing(METRICS, len(METRICS))}.")
    scorer, rows = _Scorer(predictions, metric), []
    for a, b in combinations(predictions, 2) if pairs is None else pairs:
        difference, low, high, chance = scorer.test(a, b, test_to_train)
        if pairs is None and (difference < 0) != METRICS[metric].lower_is_better:
            a, b, difference, low, high = b, a, -difference, -high, -low
        rows.append((a, b, metric, difference, low, high, chance))
    table = pd.DataFrame(rows, columns=COLUMNS[:7]).dropna(subset="p")
    table["p_adjusted"] = holm(table["p"].to_numpy(dtype=float))
    return table.assign(verdict=[_verdict(row, metric) for row in table.itertuples()])


class _Scorer:
    """Scores each model once on the calls that a pair shares, however many pairs it is in."""

    def __init__(self, predictions: Mapping[str, pd.DataFrame], metric: str) -> None:
        keys = ["repeat", "fold", "sample"]
        self.tables = {name: table.set_index(keys).sort_index() for name, table in predictions.items()}
        self.metric, self.known = metric, dict[tuple[str, int], tuple[np.ndarray, np.ndarray]]()

    def test(self, a: str, b: str, test_to_train: float) -> tuple[float, float, float, float]:
        shared = self.tables[a].index
        shared = shared if shared.equals(self.tables[b].index) else shared.intersection(self.tables[b].index)
        by_fold, resampled = (
            x - y for x, y in zip(self.scores(a, shared), self.scores(b, shared), strict=True)
        )
        by_fold = by_fold[~np.isnan(by_fold)]
        if len(resampled) and len(by_fold):
            seeds = by_fold.var(ddof=1) / len(by_fold) if len(by_fold) > 1 else 0
            return _t_test(by_fold.mean(), np.nanvar(resampled, ddof=1) + seeds, RESAMPLES - 1)
        return corrected_test(by_fold, test_to_train) if len(by_fold) > 1 else (np.nan,) * 4

    def scores(self, name: str, shared: pd.Index) -> tuple[np.ndarray, np.ndarray]:
        """By fold. If every fold tests the same patients, also by resample of them: their luck is shared."""
        if (key := (name, hash(tuple(shared.get_level_values("sample"))))) not in self.known:
            table = self.tables[name].loc[shared]
            whole = Calls.from_table(table)
            folds = [whole.rows(rows) for rows in table.groupby(["repeat", "fold"]).indices.values()]
            draws: list[np.ndarray] = []
            if folds and len(table) == len(folds) * (
                size := table.index.get_level_values("sample").nunique()
            ):
                draws = list(np.random.default_rng(0).integers(size, size=(RESAMPLES, size)))
            resampled = [np.mean([self.score(fold.rows(rows)) for fold in folds]) for rows in draws]
            self.known[key] = np.array([self.score(fold) for fold in folds]), np.array(resampled)
        return self.known[key]

    def score(self, calls: Calls) -> float:
        return score(calls, ranking=self.metric.startswith("au")).get(self.metric, np.nan)


def _t_test(mean: float, variance: float, freedom: int) -> tuple[float, float, float, float]:
    error = np.sqrt(variance)
    if error < 1e-12:  # The same difference in every fold: no more than a sign test can be said.
        return mean, mean, mean, 1.0 if abs(mean) < 1e-12 else 0.5**freedom
    reach = error * stdtrit(freedom, 1 - LEVEL / 2)
    return mean, mean - reach, mean + reach, 2 * stdtr(freedom, -abs(mean) / error)


def _verdict(row: Any, metric: str) -> str:
    ahead, behind = (
        (row.a, row.b) if (row.difference < 0) == METRICS[metric].lower_is_better else (row.b, row.a)
    )
    return f"{ahead} beats {behind}" if row.p_adjusted < LEVEL else f"No evidence that {ahead} beats {behind}"
