"""How well stated confidence matches accuracy."""

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from .calls import Calls

BINS = 10


def reliability(confidence: np.ndarray, correct: np.ndarray, repeats: float = 1) -> pd.DataFrame:
    """Calls, mean confidence and accuracy with its 95% Jeffreys interval, per non-empty bin.

    Repeats of a cross-validation call the same patients again, so they do not narrow the interval.
    """
    calls = pd.DataFrame({"bin": _bin(confidence), "confidence": confidence, "accuracy": correct})
    bins = calls.groupby("bin").agg(
        calls=("accuracy", "size"), confidence=("confidence", "mean"), accuracy=("accuracy", "mean")
    )
    patients = bins["calls"] / repeats
    right, wrong = patients * bins["accuracy"] + 0.5, patients * (1 - bins["accuracy"]) + 0.5
    return bins.assign(
        low=np.minimum(betaincinv(right, wrong, 0.025), bins["accuracy"]),
        high=np.maximum(betaincinv(right, wrong, 0.975), bins["accuracy"]),
    ).reset_index(drop=True)


def calibration_error(confidence: np.ndarray, correct: np.ndarray) -> float:
    """ECE: the gap between confidence and accuracy, averaged over equal-width bins by their size."""
    return float(np.abs(np.bincount(_bin(confidence), correct - confidence)).sum() / len(confidence))


def calibration_floor(confidence: np.ndarray, draws: int = 400) -> tuple[float, float]:
    """The mean and 95th percentile of the ECE that these confidences would get if they were exact."""
    random = np.random.default_rng(0)
    errors = [
        calibration_error(confidence, random.random(len(confidence)) < confidence) for _ in range(draws)
    ]
    return float(np.mean(errors)), float(np.quantile(errors, 0.95))


def _bin(confidence: np.ndarray) -> np.ndarray:
    return np.minimum((confidence * BINS).astype(int), BINS - 1)


def pooled_calibration(predictions: pd.DataFrame) -> dict[str, float]:
    """One model's pooled ECE and what exact probabilities would score, each averaged over repeats."""
    repeats = [Calls.from_table(rows) for _, rows in predictions.groupby("repeat")]
    rows = [
        (calibration_error(calls.confidence, calls.correct), *calibration_floor(calls.confidence))
        for calls in repeats
    ]
    return dict(zip(("ece", "floor", "floor_high"), np.mean(rows, axis=0), strict=True))
