"""DIABLO, or block sPLS-DA (Singh and others, 2019).

Departure: each layer casts its probabilities under the Mahalanobis distance, in place of one hard vote.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ..preprocessing import Inputs
from .classical import Arrays, Classical
from .settings import DiabloSettings

ITERATIONS = 30


@dataclass(kw_only=True, eq=False, repr=False)
class Diablo(DiabloSettings, Classical):
    def _candidates(self, inputs: Inputs, truth: np.ndarray) -> Iterator[Arrays]:
        targets = np.eye(len(self.classes_))[truth]
        outcome = (targets - targets.mean(axis=0)) / targets.std(axis=0)
        blocks = [values.astype(np.float64) for values in inputs.values]
        rotations, loadings = ([np.empty((block.shape[1], 0)) for block in blocks] for _ in range(2))
        for _ in range(self.components):
            for number, weights in enumerate(component(blocks, outcome, self.kept, self.design)):
                scores = blocks[number] @ weights
                loading = blocks[number].T @ scores / max(scores @ scores, 1e-9)
                blocks[number] = blocks[number] - np.outer(scores, loading)
                # The same scores from the values as they were before any deflation.
                rotation = weights - rotations[number] @ (loadings[number].T @ weights)
                rotations[number] = np.column_stack([rotations[number], rotation])
                loadings[number] = np.column_stack([loadings[number], loading])
        arrays = {}
        for number, (rotation, values, has) in enumerate(
            zip(rotations, inputs.values, inputs.present.T, strict=True)
        ):
            scores, members = values[has] @ rotation, targets[has]
            centres = members.T @ scores / members.sum(axis=0).clip(min=1)[:, None]
            within = scores - members @ centres
            slopes = centres @ np.linalg.pinv(within.T @ within / len(scores), 1e-8)
            arrays[f"weight.{number}"] = rotation @ slopes.T
            arrays[f"bias.{number}"] = (
                np.log(members.mean(axis=0) + 1e-6) - (slopes * centres).sum(axis=1) / 2
            )
            # A layer's say is the correlation of its components with the classes.
            arrays[f"say.{number}"] = np.sqrt(
                [max(1e-6, 1 - within.var(axis=0).sum() / max(scores.var(axis=0).sum(), 1e-9))]
            )
        yield arrays

    def _logits(self, inputs: Inputs) -> np.ndarray:
        total = np.zeros((len(inputs.present), len(self.classes_)))
        for number, (values, has) in enumerate(zip(inputs.values, inputs.present.T, strict=True)):
            weight, bias, say = (self.arrays_[f"{name}.{number}"] for name in ("weight", "bias", "say"))
            total += say * has[:, None] * softmax(values @ weight + bias, axis=1)
        return np.log(total + 1e-3)


def component(blocks: list[np.ndarray], outcome: np.ndarray, kept: int, design: float) -> list[np.ndarray]:
    """Each block's sparse unit weights, for the most covariance with the outcome and the other blocks."""
    crossed = np.hstack([outcome.T @ block for block in blocks])
    contrast = np.linalg.eigh(crossed @ crossed.T)[1][:, -1]
    scores, weights = np.zeros((len(blocks), len(outcome))), [np.empty(0)] * len(blocks)
    for _ in range(ITERATIONS):
        for number, block in enumerate(blocks):
            pull = block.T @ (outcome @ contrast + design * (scores.sum(axis=0) - scores[number]))
            cut = np.sort(np.abs(pull))[-kept - 1] if kept < len(pull) else 0
            weights[number] = _unit(np.sign(pull) * (np.abs(pull) - cut).clip(min=0))
            scores[number] = block @ weights[number]
        contrast = _unit(outcome.T @ scores.sum(axis=0))
    return weights


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / max(np.linalg.norm(vector), 1e-12)
