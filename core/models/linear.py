"""Multinomial logistic regression as plain arrays."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression


def fit_linear(
    values: np.ndarray, truth: np.ndarray, classes: int, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """[classes, features] weights and [classes] biases under an L2 penalty; zero for an absent class."""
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
