"""One layer's two experts: kernel ridge, and logistic regression."""

from collections.abc import Callable
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from ..linear import fit_linear
from ..preprocessing import class_separation
from .settings import StackSettings

RIDGE_PENALTIES = np.logspace(-3, 1, 9)
# Logits span about this many times the range of ridge scores, and the combiner penalises both alike.
LOGIT_SCALE = 8


class LayerExperts(nn.Module):
    """Maps [patients, features] to [patients, 2, classes] scores, where zero says nothing.

    It holds the values of the training patients who have the layer.
    """

    reference: Tensor
    relevance: Tensor
    dual: Tensor
    weight: Tensor
    bias: Tensor

    def __init__(self, reference: np.ndarray, classes: int, settings: StackSettings) -> None:
        super().__init__()
        patients, features = reference.shape
        self.gamma, self.penalty = settings.kernel_gamma, settings.linear_penalty
        self.register_buffer("reference", torch.tensor(reference), persistent=False)
        shapes = {
            "relevance": (features,),
            "dual": (patients, classes),
            "weight": (classes, features),
            "bias": (classes,),
        }
        for name, shape in shapes.items():
            self.register_buffer(name, torch.zeros(shape))

    def forward(self, values: Tensor) -> Tensor:
        linear = nn.functional.linear(values, self.weight, self.bias) / LOGIT_SCALE
        return torch.stack([self.kernel(values) @ self.dual, linear], dim=1)

    def kernel(self, values: Tensor) -> Tensor:
        """RBF similarity to each training patient, with features weighted by their relevance."""
        ours, theirs = values * self.relevance, self.reference * self.relevance
        distance = ours.square().sum(1, keepdim=True) + theirs.square().sum(1) - 2 * ours @ theirs.T
        return torch.exp(-self.gamma * distance)

    def fit(self, truth: np.ndarray) -> Self:
        values, classes = self.reference.cpu().numpy(), len(self.bias)
        as_tensor: Callable[[np.ndarray], Tensor] = self.reference.new_tensor
        # Class-size-weighted squared correlations add up to the share of variance between classes,
        # whose odds are proportional to the F statistic.
        shares = np.unique(truth, return_counts=True)[1] / len(truth)
        between = np.minimum((1 - shares) @ class_separation(values, truth), 0.99)
        self.relevance = nn.functional.normalize(as_tensor(between / (1 - between)), dim=0)
        targets = np.eye(classes)[truth]
        self.dual = as_tensor(
            kernel_ridge(self.kernel(self.reference).cpu().numpy(), targets - targets.mean(axis=0))
        )
        self.weight, self.bias = map(as_tensor, fit_linear(values, truth, classes, self.penalty))
        return self


def kernel_ridge(kernel: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Dual weights at the penalty with the least leave-one-out error, all from one eigendecomposition."""
    eigenvalues, vectors = np.linalg.eigh(kernel.astype(np.float64))
    projected, squares = vectors.T @ targets, vectors**2
    candidates = []
    for penalty in RIDGE_PENALTIES:
        inverse = 1 / (eigenvalues.clip(min=0) + penalty)
        dual = vectors @ (projected * inverse[:, None])
        # Patient i's leave-one-out residual is her dual weight over the inverse's i-th diagonal entry.
        candidates.append((np.square(dual / (squares @ inverse)[:, None]).sum(), dual))
    return min(candidates, key=lambda candidate: candidate[0])[1]
