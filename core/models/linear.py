"""Multinomial logistic regression as plain arrays."""

import warnings

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from .preprocessing import MOST_KERNEL_PATIENTS

Weights = tuple[np.ndarray, np.ndarray]


def fit_linear(values: np.ndarray, truth: np.ndarray, classes: int, penalty: float) -> Weights:
    """[classes, features] weights and [classes] biases under an L2 penalty; zero for an absent class."""
    solver = LogisticRegression(tol=1e-3, max_iter=200)
    if not 0 < len(values) < min(values.shape[1], MOST_KERNEL_PATIENTS):
        return refit(solver, values, truth, classes, penalty)
    # The weights lie in the span of the patients, so a factor of their inner products gives the same fit.
    # In single precision, rounding on sparse 0/1 layers can leave them with a negative eigenvalue.
    exact = values.astype(np.float64)
    products = exact @ exact.T
    factor = cholesky(products + np.eye(len(values)) * (1e-4 * products.diagonal().mean() + 1e-9), lower=True)
    weight, bias = refit(solver, factor.astype(np.float32), truth, classes, penalty)
    return solve_triangular(factor, weight.T, trans="T", lower=True).T.astype(np.float32) @ values, bias


def refit(
    solver: LogisticRegression, values: np.ndarray, truth: np.ndarray, classes: int, penalty: float
) -> Weights:
    """As `fit_linear`, with this solver. It may start from its last fit."""
    weight, bias = np.zeros((classes, values.shape[1]), np.float32), np.zeros(classes, np.float32)
    if len(seen := np.unique(truth)) > 1:
        # A weak penalty on separable data converges slowly, and stopping short only shrinks it more.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            warnings.filterwarnings("ignore", "The number of unique classes")
            solver.set_params(alpha=penalty).fit(values, truth)
        # For two classes scikit-learn gives one row, the difference between their logits.
        sides = np.array([-0.5, 0.5]) if len(seen) == 2 else np.ones(len(seen))
        weight[seen], bias[seen] = sides[:, None] * solver.coef_, sides * solver.intercept_
    return weight, bias
