"""The logistic regression estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from scipy.special import log_softmax
from torch import Tensor, nn

from ...cohort.cohort import Cohort
from ...evaluation.splits import deal_folds
from ..base import Report, Subset
from ..differentiable import Differentiable
from ..linear import fit_linear
from ..preprocessing import MOST_KERNEL_PATIENTS, Inputs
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

    def _make_network(self, training: Cohort) -> JoinedLinear:
        return JoinedLinear(sum(self.scaler_.sizes), len(self.classes_))

    def ablated(self, inputs: Inputs, layer: int) -> np.ndarray:
        weight = self.network_.linear.weight.detach().split(self.scaler_.sizes, dim=1)[layer].cpu().numpy()
        return self._logits(inputs)[:, None] - inputs.values[layer][:, :, None] * weight.T

    def _fit(self, cohort: Cohort, report: Report) -> Mapping[Subset, pd.DataFrame]:
        inputs, truth, classes = self._learn_scale(cohort), self._codes(cohort.labels), len(self.classes_)
        values = np.hstack(inputs.values)
        basis = _row_basis(values)
        reduced = np.ascontiguousarray(values @ basis)
        folds = deal_folds(cohort.samples, self.inner_folds, self.seed)
        held = [folds == fold for fold in np.unique(folds)]
        fits = {
            penalty: [fit_linear(reduced[~rows], truth[~rows], classes, penalty) for rows in held]
            for penalty in ([self.penalty] if self.penalty else PENALTIES)
        }

        def held_out(penalty: float, shown: np.ndarray) -> np.ndarray:
            logits = np.empty((len(cohort), classes))
            for rows, (weight, bias) in zip(held, fits[penalty], strict=True):
                logits[rows] = shown[rows] @ weight.T + bias
            return logits

        self.penalty_ = max(
            fits, key=lambda p: log_softmax(held_out(p, reduced), axis=1)[np.arange(len(truth)), truth].sum()
        )
        weight, bias = fit_linear(reduced, truth, classes, self.penalty_)
        self._restore({"linear.weight": weight @ basis.T, "linear.bias": bias}, cohort)
        ends = pairwise(np.cumsum([0, *self.scaler_.sizes]))
        parts = [layer @ basis[start:end] for layer, (start, end) in zip(inputs.values, ends, strict=True)]
        return self._by_subset(
            cohort,
            inputs.present,
            lambda shown: held_out(self.penalty_, sum(compress(parts, shown), 0 * reduced)),
        )


def _row_basis(values: np.ndarray) -> Any:
    """Orthonormal columns that span the rows.

    L2-penalised weights lie in that span, so a fit there is the same fit with at most as many
    features as patients.
    """
    patients, features = values.shape
    if patients >= min(features, MOST_KERNEL_PATIENTS):
        return sparse.eye_array(features, dtype=np.float32, format="csr")
    variances, vectors = np.linalg.eigh((values @ values.T).astype(np.float64))
    kept = variances > variances[-1] * 1e-6
    return values.T @ (vectors[:, kept] / np.sqrt(variances[kept])).astype(np.float32)
