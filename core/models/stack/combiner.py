"""A multinomial logistic combiner of the experts' scores, for each subset of layers."""

from typing import Self

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import log_softmax
from torch import Tensor, nn

TRUST_PENALTY, BIAS_PENALTY, CROSSING_PENALTY = 0.04, 0.1, 0.3


class Combiner(nn.Module):
    """Maps [patients, layers, experts, classes] scores to logits, by each patient's assigned combiner.

    `subsets` is a [subsets, layers] mask. Scores of a layer that the patient lacks must be zero.
    """

    weight: Tensor
    bias: Tensor

    def __init__(self, subsets: np.ndarray, experts: int, classes: int) -> None:
        super().__init__()
        self.subsets = subsets
        self.register_buffer("weight", torch.zeros(*subsets.shape, experts, classes, classes))
        self.register_buffer("bias", torch.zeros(len(subsets), classes))

    def forward(self, scores: Tensor, assigned: Tensor) -> Tensor:
        logits = torch.einsum("plec,sleck->psk", scores, self.weight) + self.bias
        return logits[torch.arange(len(logits), device=logits.device), assigned]

    def fit(self, scores: np.ndarray, present: np.ndarray, truth: np.ndarray) -> Self:
        """Learn from scores that the experts gave to patients they had not seen."""
        classes = scores.shape[-1]
        for number, shown in enumerate(self.subsets):
            rows = present[:, shown].all(axis=1)
            if np.bincount(truth[rows], minlength=classes).min() < 2:  # Too few have the whole subset.
                rows = present[:, shown].any(axis=1)
            layers = np.flatnonzero(shown).tolist()
            experts = scores[rows][:, layers].reshape(rows.sum(), len(layers) * scores.shape[2], classes)
            weight, bias = _regress(experts.astype(np.float64), truth[rows])
            self.weight[number, layers] = self.weight.new_tensor(weight).view(
                len(layers), -1, classes, classes
            )
            self.bias[number] = self.bias.new_tensor(bias)
        return self


def _regress(scores: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[experts, classes, classes] weights and [classes] biases for [patients, experts, classes] scores.

    An expert's matrix is a non-negative trust times the identity, lightly penalised, plus a free
    matrix, penalised more. With few patients the combiner thus falls back on a weighted vote.
    scikit-learn's logistic regression has neither bounds nor a penalty for each weight.
    """
    patients, experts, classes = scores.shape
    flat, targets = scores.reshape(patients, experts * classes), np.eye(classes)[truth]
    sizes = [experts, classes, experts * classes**2]
    penalties = np.repeat([TRUST_PENALTY, BIAS_PENALTY, CROSSING_PENALTY], sizes)

    def unpack(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        trust, bias, crossing = np.split(parameters, np.cumsum(sizes)[:-1])
        return trust[:, None, None] * np.eye(classes) + crossing.reshape(experts, classes, classes), bias

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weight, bias = unpack(parameters)
        log_probabilities = log_softmax(flat @ weight.reshape(-1, classes) + bias, axis=1)
        errors = np.exp(log_probabilities) - targets
        slope = (flat.T @ errors).reshape(weight.shape)
        gradient = np.concatenate([slope.trace(axis1=1, axis2=2), errors.sum(axis=0), slope.ravel()])
        return penalties @ parameters**2 / 2 - (
            targets * log_probabilities
        ).sum(), gradient + penalties * parameters

    bounds = [(0, None)] * experts + [(None, None)] * sum(sizes[1:])
    return unpack(minimize(loss, np.zeros(sum(sizes)), jac=True, bounds=bounds, options={"ftol": 1e-6}).x)
