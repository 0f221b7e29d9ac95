"""Lasso (Tibshirani, 1996) and elastic net (Zou and Hastie, 2005) logistic regression."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ..linear import Weights
from ..preprocessing import Inputs
from .classical import Arrays, Classical, joined
from .settings import ElasticNetSettings

PENALTIES = (30.0, 10.0, 3.0, 1.0)


@dataclass(kw_only=True, eq=False, repr=False)
class Lasso(Classical):
    def _l1_ratio(self) -> float:
        return 1.0

    def _candidates(self, inputs: Inputs, truth: np.ndarray) -> Iterator[Arrays]:
        path = LogisticRegression(
            solver="saga",
            l1_ratio=self._l1_ratio(),
            warm_start=True,
            tol=3e-3,
            max_iter=60,
            random_state=self.seed % 2**32,
        )
        for penalty in PENALTIES:
            weight, bias = _refit(path, joined(inputs), truth, len(self.classes_), penalty)
            yield {"weight": weight, "bias": bias}

    def _logits(self, inputs: Inputs) -> np.ndarray:
        return joined(inputs) @ self.arrays_["weight"].T + self.arrays_["bias"]


@dataclass(kw_only=True, eq=False, repr=False)
class ElasticNet(ElasticNetSettings, Lasso):
    def _l1_ratio(self) -> float:
        return self.l1_ratio


def _refit(
    solver: LogisticRegression, values: np.ndarray, truth: np.ndarray, classes: int, penalty: float
) -> Weights:
    """Weights and biases, zero for an absent class. The solver starts from its last fit."""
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
