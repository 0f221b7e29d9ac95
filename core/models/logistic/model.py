"""The logistic regression estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from ...cohort.cohort import Cohort
from ...evaluation.splits import deal_folds
from ..base import Report, Subset
from ..differentiable import Differentiable
from ..preprocessing import Inputs, rank_features
from .path import fit_path
from .settings import LogisticSettings

PENALTIES = (3000.0, 300.0, 30.0, 3.0, 0.3)
# The numbers of features that are tried, beside all of them.
SIZES = (50, 250, 1000)


class JoinedLinear(nn.Module):
    """One linear map on the layers side by side. An absent layer's zeros are its training means."""

    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        self.linear = nn.Linear(features, classes)

    def forward(self, values: Sequence[Tensor], present: Tensor) -> Tensor:
        return self.linear(torch.cat(list(values), dim=1))


@dataclass(kw_only=True, eq=False, repr=False)
class Linear(Differentiable[JoinedLinear]):
    """A model whose fitted form is one linear map."""

    path_steps = 2

    def _make_network(self, training: Cohort) -> JoinedLinear:
        return JoinedLinear(sum(self.scaler_.sizes), len(self.classes_))

    def ablated(self, inputs: Inputs, layer: int) -> np.ndarray:
        weight = self.network_.linear.weight.detach().split(self.scaler_.sizes, dim=1)[layer].cpu().numpy()
        return self._logits(inputs)[:, None] - inputs.values[layer][:, :, None] * weight.T


@dataclass(kw_only=True, eq=False, repr=False)
class Logistic(LogisticSettings, Linear):
    """L2-penalised multinomial logistic regression on the best features of all layers."""

    def _fit(self, cohort: Cohort, report: Report) -> Mapping[Subset, pd.DataFrame]:
        inputs, truth = self._learn_scale(cohort), self._codes(cohort.labels)
        folds = deal_folds(cohort.samples, self.inner_folds, self.seed)
        penalties = [self.penalty] if self.penalty else PENALTIES
        values, borders = np.hstack(inputs.values), np.cumsum(self.scaler_.sizes)[:-1]
        ranks = _ranks(values, borders, truth, folds)
        sizes = (
            [self.features]
            if self.features
            else [*(size for size in SIZES if 2 * size < ranks.max()), ranks.max() + 1]
        )
        fits = {size: fit_path(values, truth, folds, penalties, ranks < size) for size in sizes}
        self.features_ = max(fits, key=lambda size: fits[size].score)
        _, self.penalty_, weights, biases = fits[self.features_]
        kept = ranks[-1] < self.features_
        self.scaler_ = self.scaler_.keep(list(map(np.flatnonzero, np.split(kept, borders))))
        self._restore({"linear.weight": weights[-1][:, kept], "linear.bias": biases[-1]}, cohort)

        by_layer = np.split(weights, borders, axis=2)
        unseen = folds, slice(None), np.arange(len(folds))
        parts = np.array(
            [(own @ layer.T)[unseen] for own, layer in zip(by_layer, inputs.values, strict=True)], float
        )
        return self._by_subset(cohort, inputs.present, lambda shown: parts[shown].sum(axis=0) + biases[folds])


def _ranks(values: np.ndarray, borders: np.ndarray, truth: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """[fits, features]: each feature's place, by the patients whom that fit learns from.

    Each layer's best feature comes first, so that no layer is left with none.
    """
    ranks = np.array(
        [
            np.argsort(rank_features(values[folds != fold], truth[folds != fold]))
            for fold in range(folds.max() + 2)
        ]
    )
    for layer in np.split(ranks, borders, axis=1):
        layer[np.arange(len(layer)), layer.argmin(axis=1)] = 0
    return ranks
