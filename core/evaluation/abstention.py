"""What accuracy a model keeps when it defers its least confident calls."""

import numpy as np
import pandas as pd

from .calls import Calls

COVERAGES = np.arange(20, 101) / 100


def accuracy_coverage(predictions: pd.DataFrame) -> pd.DataFrame:
    """Rows of `coverage, accuracy, sd`: the mean and spread over one model's folds.

    Each fold keeps its most confident share of calls. This describes the test folds and sets no threshold.
    """
    curves = pd.DataFrame(
        [_curve(Calls.from_table(fold)) for _, fold in predictions.groupby(["repeat", "fold"])]
    )
    return pd.DataFrame({"coverage": COVERAGES, "accuracy": curves.mean(), "sd": curves.std()})


def threshold(held_out: Calls, coverage: float) -> float:
    """The confidence that this share of new patients is expected to reach."""
    rank = round((len(held_out.truth) + 1) * (1 - coverage))
    return (
        float(np.sort(held_out.confidence)[min(rank, len(held_out.truth)) - 1])
        if rank and len(held_out.truth)
        else 0.0
    )


def _curve(calls: Calls) -> np.ndarray:
    # Calls of equal confidence share their accuracy, so the order of the rows has no effect.
    correct = pd.Series(calls.correct).groupby(calls.confidence).transform("mean").to_numpy()
    right = correct[np.argsort(-calls.confidence)].cumsum()
    kept = np.ceil((COVERAGES * len(right)).round(6)).astype(int)
    return right[kept - 1] / kept
