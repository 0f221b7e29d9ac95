"""Temperature scaling, and how well stated confidence matches accuracy."""

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import betaincinv, log_softmax

BINS = 10


def fit_temperature(logits: np.ndarray, truth: np.ndarray) -> float:
    """The divisor of held-out logits that minimises their log-loss; `truth` holds column numbers.

    As in Platt scaling the targets are softened by one patient's worth. Otherwise a small
    held-out set with no mistake in it would drive the temperature to zero.
    """
    patients, classes = logits.shape
    if not patients:
        return 1.0
    targets = (patients * np.eye(classes)[truth] + 1 / classes) / (patients + 1)

    def loss(log_temperature: float) -> float:
        return -float((targets * log_softmax(logits / np.exp(log_temperature), axis=1)).sum())

    return float(np.exp(minimize_scalar(loss, bounds=(-5, 7), method="bounded").x))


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
