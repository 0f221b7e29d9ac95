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
from ..preprocessing import Inputs
from .path import fit_path
from .settings import LogisticSettings

PENALTIES = (3000.0, 300.0, 30.0, 3.0, 0.3)


class JoinedLinear(nn.Module):
    """One linear map on the layers side by side. An absent layer's zeros are its training means."""

    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        self.linear = nn.Linear(features, classes)

    def forward(self, values: Sequence[Tensor], present: Tensor) -> Tensor:
        return self.linear(torch.cat(list(values), dim=1))


@dataclass(kw_only=True, eq=False, repr=False)
class Logistic(LogisticSettings, Differentiable[JoinedLinear]):
    """L2-penalised multinomial logistic regression on every standardised feature."""

    path_steps = 2

    def _make_network(self, training: Cohort) -> JoinedLinear:
        return JoinedLinear(sum(self.scaler_.sizes), len(self.classes_))

    def ablated(self, inputs: Inputs, layer: int) -> np.ndarray:
        weight = self.network_.linear.weight.detach().split(self.scaler_.sizes, dim=1)[layer].cpu().numpy()
        return self._logits(inputs)[:, None] - inputs.values[layer][:, :, None] * weight.T

    def _fit(self, cohort: Cohort, report: Report) -> Mapping[Subset, pd.DataFrame]:
        inputs, truth = self._learn_scale(cohort), self._codes(cohort.labels)
        folds = deal_folds(cohort.samples, self.inner_folds, self.seed)
        penalties = [self.penalty] if self.penalty else PENALTIES
        self.penalty_, weights, biases = fit_path(np.hstack(inputs.values), truth, folds, penalties)
        self._restore({"linear.weight": weights[-1], "linear.bias": biases[-1]}, cohort)

        by_layer = np.split(weights, np.cumsum(self.scaler_.sizes)[:-1], axis=2)
        unseen = folds, slice(None), np.arange(len(folds))
        parts = np.array(
            [(own @ layer.T)[unseen] for own, layer in zip(by_layer, inputs.values, strict=True)], float
        )
        return self._by_subset(cohort, inputs.present, lambda shown: parts[shown].sum(axis=0) + biases[folds])
