"""What accuracy a model keeps when it defers its least confident calls."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from .calls import Calls

TARGETS = np.arange(20, 101) / 100


def threshold(held_out: Calls, coverage: float) -> float:
    """The confidence that this share of new patients is expected to reach."""
    rank = round((len(held_out.truth) + 1) * (1 - coverage))
    return (
        float(np.sort(held_out.confidence)[min(rank, len(held_out.truth)) - 1])
        if rank and len(held_out.truth)
        else 0.0
    )


def accuracy_coverage(folds: Iterable[tuple[Calls, Calls]]) -> pd.DataFrame:
    """Rows of `target, coverage, accuracy, sd`, from each fold's held-out and test calls.

    For each share that is aimed at: the share of test patients who got a call, and how many were right.
    """
    rows = []
    for held_out, test in folds:
        confidence, correct = test.confidence, test.correct
        for target in TARGETS:
            called = confidence >= threshold(held_out, target)
            rows.append((target, called.mean(), correct[called].mean() if called.any() else np.nan))
    by_target = pd.DataFrame(rows, columns=["target", "coverage", "accuracy"]).groupby("target")
    return by_target.mean().assign(sd=by_target["accuracy"].std()).reset_index()
