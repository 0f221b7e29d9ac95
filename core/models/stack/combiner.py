"""A multinomial logistic combiner of the experts' scores, for each subset of layers."""

from typing import Self

import numpy as np
import torch
from scipy.optimize import Bounds, minimize
from torch import Tensor, nn

from ..linear import TOLERANCE, cross_entropy

TRUST_PENALTY, BIAS_PENALTY, CROSSING_PENALTY = 0.5, 0.1, 1.0
# The experts' total trust in a plain vote.
VOTE = 6.0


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

    def fit(self, scores: np.ndarray, present: np.ndarray, truth: np.ndarray, padding: int) -> Self:
        """Learn from scores that the experts gave to patients they had not seen.

        Each class weighs as if it had `padding` more patients.
        """
        classes = scores.shape[-1]
        weight, bias = np.zeros(self.weight.shape, np.float32), np.zeros(self.bias.shape, np.float32)
        for number, shown in enumerate(self.subsets):
            rows = present[:, shown].all(axis=1)
            if np.bincount(truth[rows], minlength=classes).min() < 2:  # Too few have the whole subset.
                rows = present[:, shown].any(axis=1)
            experts = scores[rows][:, shown].reshape(rows.sum(), shown.sum() * scores.shape[2], classes)
            found, bias[number] = _regress(experts.astype(np.float64), truth[rows], padding)
            weight[number, shown] = found.reshape(shown.sum(), -1, classes, classes)
        self.weight, self.bias = self.weight.new_tensor(weight), self.bias.new_tensor(bias)
        return self


def _regress(scores: np.ndarray, truth: np.ndarray, padding: int) -> tuple[np.ndarray, np.ndarray]:
    """[experts, classes, classes] weights and [classes] biases for [patients, experts, classes] scores.

    An expert's matrix is a non-negative trust times the identity, drawn towards an equal share, plus a
    free matrix, drawn towards zero. With few patients the combiner thus falls back on a plain vote.
    scikit-learn's logistic regression has neither bounds nor a penalty for each weight.
    """
    patients, experts, classes = scores.shape
    identity, flat = np.eye(classes), scores.reshape(patients, experts * classes)
    targets, free = identity[:, truth], experts + classes
    penalties = np.repeat(
        [TRUST_PENALTY, BIAS_PENALTY, CROSSING_PENALTY], [experts, classes, experts * classes**2]
    )
    vote = np.where(np.arange(len(penalties)) < experts, VOTE / experts, 0)
    counted = 1 + padding / np.bincount(truth)[truth]
    counted /= counted.mean()

    def unpack(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        crossing = parameters[free:].reshape(experts, classes, classes)
        return parameters[:experts, None, None] * identity + crossing, parameters[experts:free]

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weight, bias = unpack(parameters)
        total, errors = cross_entropy(
            weight.reshape(-1, classes).T @ flat.T + bias[:, None], targets, counted
        )
        slope, pull = (errors @ flat).T.reshape(weight.shape), penalties * (parameters - vote)
        gradient = np.concatenate([slope.trace(axis1=1, axis2=2), errors.sum(axis=1), slope.ravel()])
        return total + pull @ (parameters - vote) / 2, gradient + pull

    bounds = Bounds(np.where(vote > 0, 0, -np.inf))
    return unpack(minimize(loss, vote, jac=True, bounds=bounds, options={"ftol": TOLERANCE}).x)
