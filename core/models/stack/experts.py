"""One layer's three experts: logistic regression, kernel ridge, and a kernel student of all the layers."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from ..linear import fit_linear
from ..preprocessing import class_separation, kernel_rows, marker_strength
from .settings import StackSettings

EXPERTS = 3
RIDGE_PENALTIES = np.logspace(-3, 1, 9)
# Logits span about this many times the range of ridge scores, and the combiner penalises both alike.
LOGIT_SCALE = 8
STUDENT_GAMMA = 0.1


class KernelExpert(nn.Module):
    """Ridge regression on the RBF similarity to reference patients, with features weighted by `relevance`."""

    relevance: Tensor
    dual: Tensor

    def __init__(self, shape: tuple[int, int], classes: int, gamma: float) -> None:
        super().__init__()
        self.gamma = gamma
        self.register_buffer("relevance", torch.zeros(shape[1]))
        self.register_buffer("dual", torch.zeros(shape[0], classes))

    def forward(self, values: Tensor, reference: Tensor) -> Tensor:
        return self.kernel(values, reference) @ self.dual

    def ablated(self, values: Tensor, reference: Tensor) -> Tensor:
        """[patients, features, classes]: zeroing a feature multiplies each similarity by a factor."""
        pulls = self.gamma / np.log(2) * self.relevance.square() * values  # exp2 is quicker than exp.
        factors = torch.empty_like(reference)
        scores = [
            (similarity * self.dual.T)
            @ torch.addcmul(pull * own, reference, pull, value=-2, out=factors).exp2_()
            for own, pull, similarity in zip(values, pulls, self.kernel(values, reference), strict=True)
        ]
        return torch.stack(scores).transpose(1, 2)

    def kernel(self, values: Tensor, reference: Tensor) -> Tensor:
        ours, theirs = values * self.relevance, reference * self.relevance
        distance = ours.square().sum(1, keepdim=True) + theirs.square().sum(1) - 2 * ours @ theirs.T
        return torch.exp(-self.gamma * distance)

    def fit(self, reference: Tensor, relevance: np.ndarray, targets: np.ndarray) -> None:
        self.relevance = nn.functional.normalize(reference.new_tensor(relevance), dim=0)
        kernel = self.kernel(reference, reference).cpu().numpy()
        self.dual = reference.new_tensor(kernel_ridge(kernel, targets - targets.mean(axis=0)))


class LayerExperts(nn.Module):
    """Maps [patients, features] to [patients, 3, classes] scores, where zero says nothing.

    It holds the values of training patients who have the layer.
    """

    reference: Tensor
    weight: Tensor
    bias: Tensor

    def __init__(self, values: np.ndarray, classes: int, settings: StackSettings) -> None:
        super().__init__()
        self.penalty = settings.linear_penalty
        self.rows = kernel_rows(len(values))
        self.register_buffer("reference", torch.tensor(values[self.rows]), persistent=False)
        self.register_buffer("weight", torch.zeros(classes, values.shape[1]))
        self.register_buffer("bias", torch.zeros(classes))
        shape = len(self.rows), values.shape[1]
        self.kernel = KernelExpert(shape, classes, settings.kernel_gamma)
        self.student = KernelExpert(shape, classes, STUDENT_GAMMA)

    def forward(self, values: Tensor) -> Tensor:
        linear = nn.functional.linear(values, self.weight, self.bias) / LOGIT_SCALE
        return torch.stack(
            [linear, self.kernel(values, self.reference), self.student(values, self.reference)], 1
        )

    def ablated(self, values: Tensor) -> Tensor:
        """[patients, features, 3, classes] scores, with each feature in turn at zero."""
        whole = nn.functional.linear(values, self.weight, self.bias)
        linear = (whole[:, None] - values[:, :, None] * self.weight.T) / LOGIT_SCALE
        kernels = [expert.ablated(values, self.reference) for expert in (self.kernel, self.student)]
        return torch.stack([linear, *kernels], dim=2)

    def fit(self, values: np.ndarray, truth: np.ndarray, teacher: np.ndarray) -> Self:
        """Scaling a feature by its strength as a marker penalises weak ones more: a soft selection."""
        classes, strength = len(self.bias), marker_strength(values, truth)
        scale = _unit(strength)
        weight, bias = fit_linear(values * scale, truth, classes, self.penalty)
        self.weight, self.bias = self.bias.new_tensor(weight * scale), self.bias.new_tensor(bias)
        self.kernel.fit(self.reference, strength**0.25, np.eye(classes)[truth[self.rows]])
        centred = teacher - teacher.mean(axis=0)
        shared = (centred.T @ values) ** 2 / values.var(axis=0).clip(min=1e-6)
        relevance = np.sqrt((shared / shared.max(axis=1, keepdims=True).clip(min=1e-9)).max(axis=0))
        self.student.fit(self.reference, relevance, teacher[self.rows] / LOGIT_SCALE)
        return self


def teacher_logits(
    layers: Sequence[np.ndarray], present: np.ndarray, truth: np.ndarray, classes: int, penalty: float
) -> np.ndarray:
    """The training patients' logits from one linear model on every layer.

    They say how typical of each class a patient is, which teaches a weak layer more than her label does.
    """
    scaled = []
    for values, has in zip(layers, present.T, strict=True):
        if has.any():
            best = class_separation(values[has], truth[has]).max()
            scaled.append((values, best * marker_strength(values[has], truth[has])))
    scale = _unit(np.concatenate([strength for _, strength in scaled]))
    joined = np.hstack([values for values, _ in scaled]) * scale / np.float32(np.sqrt(len(scaled)))
    logits = joined @ fit_linear(joined, truth, classes, penalty)[0].T
    return logits - logits.mean(axis=1, keepdims=True)


def _unit(strength: np.ndarray) -> np.ndarray:
    return (strength / max(1e-9, np.sqrt(np.square(strength).mean()))).astype(np.float32)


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
