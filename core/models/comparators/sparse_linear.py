"""Lasso (Tibshirani, 1996) and elastic net (Zou and Hastie, 2005) logistic regression."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from ..linear import refit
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
            weight, bias = refit(path, joined(inputs), truth, len(self.classes_), penalty)
            yield {"weight": weight, "bias": bias}

    def _logits(self, inputs: Inputs) -> np.ndarray:
        return joined(inputs) @ self.arrays_["weight"].T + self.arrays_["bias"]


@dataclass(kw_only=True, eq=False, repr=False)
class ElasticNet(ElasticNetSettings, Lasso):
    def _l1_ratio(self) -> float:
        return self.l1_ratio
