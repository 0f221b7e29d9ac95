"""One class against the rest: ROC and precision–recall curves, and the areas under them."""

import numpy as np
import pandas as pd

from .calls import Calls


def areas(calls: Calls) -> np.ndarray:
    """[classes, 2] AUROC and average precision. A class that nobody or everybody has gets none."""
    found = np.full((len(calls.classes), 2), np.nan)
    for number, (false, recall, precision) in _sweeps(calls).items():
        found[number] = np.trapezoid(recall, false), np.diff(recall) @ precision[1:]
    return found


def curves(calls: Calls) -> pd.DataFrame:
    """Rows of `class, false_positive_rate, recall, precision`, from the strictest threshold down."""
    columns = ["false_positive_rate", "recall", "precision"]
    tables = [
        pd.DataFrame(sweep.T, columns=columns).assign(**{"class": calls.classes[number]})
        for number, sweep in _sweeps(calls).items()
    ]
    return pd.concat([pd.DataFrame(columns=["class", *columns]), *tables], ignore_index=True)


def _sweeps(calls: Calls) -> dict[int, np.ndarray]:
    sweeps = {}
    for number, scores in enumerate(calls.probabilities.T):
        order = np.argsort(-scores)
        # Tied scores pass a threshold together.
        ends = np.append(np.flatnonzero(np.diff(scores[order])), len(scores) - 1)
        true = np.cumsum(calls.truth[order] == number)[ends]
        if true[-1] and (false := ends + 1 - true)[-1]:
            points = np.array([false / false[-1], true / true[-1], true / (ends + 1)])
            sweeps[number] = np.hstack([[[0], [0], [1]], points])
    return sweeps
