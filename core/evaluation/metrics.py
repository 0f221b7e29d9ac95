"""Scores of out-of-fold predictions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .calibration import calibration_error
from .calls import Calls


@dataclass(frozen=True)
class Metric:
    title: str
    meaning: str


METRICS = {
    "accuracy": Metric("Accuracy", "The share of patients called correctly."),
    "balanced_accuracy": Metric(
        "Balanced accuracy",
        "Accuracy within each class, averaged so that small classes count as much as large ones.",
    ),
    "macro_f1": Metric(
        "Macro-F1", "The balance of missed and false calls in each class, averaged over classes; 1 is best."
    ),
    "weighted_f1": Metric("Weighted F1", "As macro-F1, with each class weighted by its size."),
    "mcc": Metric("MCC", "Matthews correlation of calls with labels: 0 is chance and 1 is perfect."),
    "nll": Metric("Log-loss", "How surprised the model was by the true class; lower is better."),
    "brier": Metric("Brier score", "The squared error of the probabilities; lower is better."),
    "ece": Metric(
        "ECE",
        "The mean gap between confidence and accuracy within a fold; lower is better. It runs high on few "
        "patients.",
    ),
}


def score(calls: Calls) -> dict[str, float]:
    """Every metric, as scikit-learn defines it.

    One confusion matrix serves them all: scikit-learn's own functions check their input on each
    call, which takes a page seconds over the folds of several runs.
    """
    counts = calls.confusion().astype(float)
    right, actual, called, total = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0), counts.sum()
    seen = actual + called > 0
    f1 = 2 * right[seen] / (actual + called)[seen]
    spread = np.sqrt((total**2 - called @ called) * (total**2 - actual @ actual))
    targets = np.eye(len(calls.classes))[calls.truth]
    scores = {
        "accuracy": right.sum() / total,
        "balanced_accuracy": np.mean(right[actual > 0] / actual[actual > 0]),
        "macro_f1": f1.mean(),
        "weighted_f1": f1 @ actual[seen] / total,
        "mcc": (right.sum() * total - actual @ called) / spread if spread else 0,
        "nll": -np.log(calls.probabilities[targets > 0].clip(np.finfo(float).eps)).mean(),
        "brier": np.square(calls.probabilities - targets).sum(axis=1).mean(),
        "ece": calibration_error(calls.confidence, calls.correct),
    }
    return {name: float(value) for name, value in scores.items()}


def fold_scores(predictions: pd.DataFrame) -> pd.DataFrame:
    """Rows of `model, repeat, fold, metric, value`."""
    rows = [
        (*fold, metric, value)
        for fold, table in predictions.groupby(["model", "repeat", "fold"], sort=False)
        for metric, value in score(Calls.from_table(table)).items()
    ]
    return pd.DataFrame(rows, columns=["model", "repeat", "fold", "metric", "value"])


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    """Rows of `model, metric, mean, sd, folds`, where sd is the spread between folds."""
    return scores.groupby(["model", "metric"], sort=False, as_index=False).agg(
        mean=("value", "mean"), sd=("value", "std"), folds=("value", "size")
    )


def beats_chance(calls: Calls, repeats: int = 1) -> bool:
    """Whether balanced accuracy is three standard errors above that of calls blind to the patient."""
    counts = calls.confusion() / repeats
    actual, called = counts.sum(axis=1), counts.sum(axis=0) / counts.sum()
    seen = actual > 0
    excess = (counts.diagonal()[seen] / actual[seen] - called[seen]).sum()
    return bool(excess > 3 * np.sqrt(((called * (1 - called))[seen] / actual[seen]).sum()) + 1e-9)
