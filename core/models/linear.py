"""Multinomial logistic regression as plain arrays."""

import warnings

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from .preprocessing import MOST_KERNEL_PATIENTS


def fit_linear(
    values: np.ndarray, truth: np.ndarray, classes: int, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """[classes, features] weights and [classes] biases under an L2 penalty; zero for an absent class."""
    if 0 < len(values) < min(values.shape[1], MOST_KERNEL_PATIENTS):
        # The weights lie in the span of the patients, so a factor of their inner products gives the same fit.
        products = (values @ values.T).astype(np.float64)
        factor = cholesky(
            products + np.eye(len(values)) * (1e-4 * products.diagonal().mean() + 1e-9), lower=True
        )
        weight, bias = fit_linear(factor.astype(np.float32), truth, classes, penalty)
        return solve_triangular(factor, weight.T, trans="T", lower=True).T.astype(np.float32) @ values, bias
    weight, bias = np.zeros((classes, values.shape[1]), np.float32), np.zeros(classes, np.float32)
    seen = np.unique(truth)
    if len(seen) > 1:
        with warnings.catch_warnings():
            # A weak penalty on separable data converges slowly, and stopping short only shrinks it more.
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            fitted = LogisticRegression(C=1 / penalty, tol=1e-3, max_iter=200).fit(values, truth)
        # For two classes scikit-learn gives one row, the difference between their logits.
        sides = np.array([-0.5, 0.5]) if len(seen) == 2 else np.ones(len(seen))
        weight[seen], bias[seen] = sides[:, None] * fitted.coef_, sides * fitted.intercept_
    return weight, bias
