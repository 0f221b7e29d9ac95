"""Logistic regression's penalty, chosen on inner folds that are fitted side by side.

For this search over folds and penalties, scikit-learn's is many times slower: see docs/speed.md.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from ...common.statistics import leading_axes
from ..preprocessing import MOST_KERNEL_PATIENTS

STEEP_COMPONENTS = 60
# The mean slope at which a fit stops. A probability may then be a few points from the exact one.
TOLERANCE = 1e-3


class Fitted(NamedTuple):
    """[fits, classes, features] weights and [fits, classes] biases, with their held-out log-likelihood."""

    score: float
    penalty: float
    weight: np.ndarray
    bias: np.ndarray


def fit_path(
    values: np.ndarray,
    truth: np.ndarray,
    folds: np.ndarray,
    penalties: Sequence[float],
    kept: np.ndarray | None = None,
    tolerance: float = TOLERANCE,
) -> Fitted:
    """The fits at the best L2 penalty. `kept` is a [fits, features] mask of the features that each may use.

    Fit k leaves out the patients of fold k, and the last leaves out none. The penalty falls until that
    no longer helps, which spares the weak ones' slow fits.
    """
    if kept is not None and not kept.all():
        used = kept.any(axis=0)
        found = _descend(values[:, used], truth, folds, penalties, tolerance, kept[:, used])
        weight = np.zeros((*found.bias.shape, len(used)), np.float32)
        weight[:, :, used] = found.weight
        return found._replace(weight=weight)
    if len(values) < min(values.shape[1], MOST_KERNEL_PATIENTS):
        # The weights lie in the span of the patients, so a fit in that span is the same fit.
        variances, vectors = np.linalg.eigh((values @ values.T).astype(np.float64))
        real = variances > variances[-1] * 1e-6
        vectors, sizes = vectors[:, real].astype(np.float32), np.sqrt(variances[real]).astype(np.float32)
        found = _descend(vectors * sizes, truth, folds, penalties, tolerance)
        return found._replace(weight=found.weight / sizes @ vectors.T @ values)
    return _descend(values, truth, folds, penalties, tolerance)


def _descend(
    values: np.ndarray,
    truth: np.ndarray,
    folds: np.ndarray,
    penalties: Sequence[float],
    tolerance: float,
    kept: np.ndarray | None = None,
) -> Fitted:
    """A step's time goes into reading the values, so one pass over them serves every fit."""
    patients, classes, fits = len(truth), truth.max() + 1, folds.max() + 2
    targets, used = np.eye(classes)[truth].T, (folds != np.arange(fits)[:, None])[:, None]
    allowed = np.float32(1) if kept is None else np.repeat(kept, classes, axis=0)

    # Short steps along the leading components, where the loss is steepest, allow long ones elsewhere.
    sizes, leading = leading_axes(values, STEEP_COMPONENTS, rounds=1)
    cuts = 1 - np.sqrt((sizes[-1] ** 2 + patients) / (sizes**2 + patients))

    def shorten(steps: np.ndarray) -> np.ndarray:
        return steps - (steps @ leading.T * cuts) @ leading

    def split(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        table = parameters.reshape(fits * classes, -1).astype(np.float32)
        return shorten(table[:, 1:]) * allowed, table[:, :1]

    def log_probabilities(weight: np.ndarray, bias: np.ndarray) -> np.ndarray:
        return log_softmax((weight @ values.T + bias).reshape(fits, classes, patients), axis=1)

    def loss(parameters: np.ndarray, penalty: float) -> tuple[float, np.ndarray]:
        weight, bias = split(parameters)
        logs = log_probabilities(weight, bias)
        errors = ((np.exp(logs) - targets) * used).reshape(-1, patients).astype(np.float32)
        slopes = np.column_stack(
            [errors.sum(axis=1), shorten((errors @ values + penalty * weight) * allowed)]
        )
        total = penalty / 2 * np.square(weight, dtype=float).sum() - (logs * targets * used).sum()
        return total / patients, slopes.ravel() / patients

    parameters, found = np.zeros(fits * classes * (1 + values.shape[1])), []
    for penalty in penalties:
        # With two classes, scikit-learn's penalty is on the difference between their weights.
        strength = 2 * penalty if classes == 2 else penalty
        options = {"gtol": tolerance, "maxiter": 200}
        parameters = minimize(loss, parameters, (strength,), "L-BFGS-B", jac=True, options=options).x
        weight, bias = split(parameters)
        found.append(((log_probabilities(weight, bias) * targets * ~used).sum(), penalty, weight, bias))
        if len(found) > 1 and found[-1][0] <= found[-2][0]:
            break
    score, penalty, weight, bias = max(found, key=lambda fit: fit[0])
    return Fitted(score, penalty, weight.reshape(fits, classes, -1), bias.reshape(fits, classes))
