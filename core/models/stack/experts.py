"""One layer's three experts: logistic regression, kernel ridge, and a kernel student of all the layers."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from scipy.linalg import cho_factor, cho_solve
from torch import Tensor, nn

from ..linear import fit_linear
from ..preprocessing import kernel_rows, variances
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
        # It is chosen by leave-one-out error, unless it is set before the fit.
        self.penalty: float | None = None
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
        ours = values * self.relevance.square()
        distance = (ours * values).sum(1, keepdim=True) + reference.square() @ self.relevance.square()
        return torch.exp(-self.gamma * (distance - 2 * (ours @ reference.T)))

    def fit(self, reference: Tensor, relevance: np.ndarray, targets: np.ndarray) -> None:
        self.relevance = nn.functional.normalize(reference.new_tensor(relevance), dim=0)
        scaled = (reference * self.relevance).cpu().numpy()
        products = scaled @ scaled.T  # NumPy does only half of this symmetric product.
        lengths, targets = products.diagonal(), targets - targets.mean(axis=0)
        kernel = np.exp(self.gamma * (2 * products - lengths - lengths[:, None]))
        self.penalty = self.penalty or best_penalty(kernel, targets)
        ridged = kernel + self.penalty * np.eye(len(kernel))
        self.dual = reference.new_tensor(cho_solve(cho_factor(ridged, check_finite=False), targets))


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

    def fit(self, values: np.ndarray, truth: np.ndarray, strength: np.ndarray, teacher: np.ndarray) -> Self:
        """Scaling a feature by its strength as a marker penalises weak ones more: a soft selection."""
        classes, scale = len(self.bias), _unit(strength)
        weight, bias = fit_linear(values * scale, truth, classes, self.penalty)
        self.weight, self.bias = self.bias.new_tensor(weight * scale), self.bias.new_tensor(bias)
        self.kernel.fit(self.reference, strength**0.25, np.eye(classes)[truth[self.rows]])
        centred = teacher - teacher.mean(axis=0)
        shared = (centred.T @ values) ** 2 / variances(values).clip(min=1e-6)
        relevance = np.sqrt((shared / shared.max(axis=1, keepdims=True).clip(min=1e-9)).max(axis=0))
        self.student.fit(self.reference, relevance, teacher[self.rows] / LOGIT_SCALE)
        return self


def teacher_logits(
    layers: Sequence[np.ndarray],
    strengths: Sequence[np.ndarray],
    truth: np.ndarray,
    classes: int,
    penalty: float,
) -> np.ndarray:
    """The training patients' logits from one linear model on every layer, scaled by these `strengths`.

    They say how typical of each class a patient is, which teaches a weak layer more than her label does.
    """
    joined = np.hstack(layers)
    joined *= _unit(np.concatenate(strengths)) / np.float32(np.sqrt(len(layers)))
    logits = joined @ fit_linear(joined, truth, classes, penalty)[0].T
    return logits - logits.mean(axis=1, keepdims=True)


def _unit(strength: np.ndarray) -> np.ndarray:
    return (strength / max(1e-9, np.sqrt(np.square(strength).mean()))).astype(np.float32)


def best_penalty(kernel: np.ndarray, targets: np.ndarray) -> float:
    """The ridge penalty with the least leave-one-out error. One eigendecomposition gives them all."""
    eigenvalues, vectors = np.linalg.eigh(kernel)
    inverses = 1 / (eigenvalues.clip(min=0)[:, None] + RIDGE_PENALTIES)
    projected = (vectors.T @ targets)[:, None] * inverses[:, :, None]
    duals = (vectors @ projected.reshape(len(kernel), -1)).reshape(projected.shape)
    # Patient i's leave-one-out residual is her dual weight over the inverse's i-th diagonal entry.
    errors = np.square(duals / (vectors**2 @ inverses)[:, :, None]).sum(axis=(0, 2))
    return float(RIDGE_PENALTIES[errors.argmin()])
