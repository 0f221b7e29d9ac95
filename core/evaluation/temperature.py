"""Temperature scaling."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax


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
