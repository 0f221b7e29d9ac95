"""Multinomial logistic regression as plain arrays.

A stack makes dozens of small fits, in which scikit-learn's checks would take longer than the sums.
"""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import fmin_l_bfgs_b

from .logistic.path import fit_path
from .preprocessing import MOST_KERNEL_PATIENTS

Weights = tuple[np.ndarray, np.ndarray]
# A fit stops once a step gains less than this share of the loss.
TOLERANCE = 1e-4
# The mean slope at which a fit on many patients stops, by which point it is as close as that.
LEAST_SLOPE = 1e-4


def fit_linear(values: np.ndarray, truth: np.ndarray, classes: int, penalty: float) -> Weights:
    """[classes, features] weights and [classes] biases under an L2 penalty; zero for an absent class."""
    weight, bias = np.zeros((classes, values.shape[1]), np.float32), np.zeros(classes, np.float32)
    seen, codes = np.unique(truth, return_inverse=True)
    if len(seen) < 2:
        return weight, bias
    if len(values) >= MOST_KERNEL_PATIENTS:
        # That solver takes longer to set up, and far fewer passes over the values. Nobody is held out.
        found = fit_path(values, codes, np.full(len(codes), -1), [penalty], tolerance=LEAST_SLOPE)
        weight[seen], bias[seen] = found.weight[0], found.bias[0]
        return weight, bias
    # With two classes, the penalty is on the difference between their weights, as in scikit-learn.
    strength = 2 * penalty if len(seen) == 2 else penalty
    if len(values) >= values.shape[1]:
        weight[seen], bias[seen] = _descend(values, codes, strength)
        return weight, bias
    # The weights lie in the span of the patients, so a factor of their inner products gives the same fit.
    products = (values @ values.T).astype(np.float64)
    products[np.diag_indices(len(values))] *= 1.001  # Or rounding could leave a negative eigenvalue.
    factor = cholesky(products + 1e-6 * np.eye(len(values)), lower=True, check_finite=False)
    spanned, bias[seen] = _descend(factor.astype(np.float32), codes, strength)
    dual = solve_triangular(factor, spanned.T, trans="T", lower=True, check_finite=False)
    weight[seen] = dual.T.astype(np.float32) @ values
    return weight, bias


def cross_entropy(
    logits: np.ndarray, targets: np.ndarray, counted: np.ndarray | float = 1.0
) -> tuple[float, np.ndarray]:
    """The summed loss of [classes, patients] logits against one-hot targets, and its slope in each.

    `counted` is each patient's weight.
    """
    logits = logits - logits.max(axis=0)
    odds = np.exp(logits)
    totals = odds.sum(axis=0)
    losses = np.log(totals) - np.einsum("cp,cp->p", logits, targets)
    return float((losses * counted).sum(dtype=float)), (odds / totals - targets) * counted


def _descend(values: np.ndarray, truth: np.ndarray, penalty: float) -> Weights:
    patients, targets = len(truth), np.eye(truth.max() + 1, dtype=np.float32)[:, truth]
    # Each step is in units of the loss's curvature at the start, which saves most of them.
    units = 1 / np.sqrt(
        np.r_[patients, np.einsum("ij,ij->j", values, values)] / 10 + np.r_[0, [penalty] * values.shape[1]]
    )

    def split(steps: np.ndarray) -> Weights:
        table = (steps.reshape(len(targets), -1) * units).astype(np.float32)
        return table[:, 1:], table[:, 0]

    def loss(steps: np.ndarray) -> tuple[float, np.ndarray]:
        weight, bias = split(steps)
        total, errors = cross_entropy(weight @ values.T + bias[:, None], targets)
        slopes = np.column_stack([errors.sum(axis=1), errors @ values + penalty * weight])
        return total + penalty / 2 * float(np.vdot(weight, weight)), (slopes * units).ravel()

    start = np.zeros(len(targets) * len(units))
    return split(fmin_l_bfgs_b(loss, start, m=5, factr=TOLERANCE / np.finfo(float).eps, maxiter=200)[0])
