"""The base of the comparators that are not trained by gradient descent."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import log_softmax

from ...cohort.cohort import Cohort
from ...evaluation.temperature import fit_temperature
from ..base import Report, Subset
from ..preprocessing import Inputs
from ..validated import Validated
from .settings import SharedSettings

Arrays = dict[str, np.ndarray]


@dataclass(kw_only=True, eq=False, repr=False)
class Classical(SharedSettings, Validated):
    """All that it learns is in `arrays_`. Of the candidates, it keeps the best on the validation split."""

    @abstractmethod
    def _candidates(self, inputs: Inputs, truth: np.ndarray) -> Iterator[Arrays]:
        """Fits from the most to the least penalised. Every class is among the training patients."""

    def _choose_features(self, ranked: list[np.ndarray], training: Cohort) -> list[np.ndarray]:
        return [order[: self.features] for order in ranked]

    def _fit(self, cohort: Cohort, report: Report) -> Mapping[Subset, pd.DataFrame]:
        training, validation = self._hold_out(cohort)
        held, truth, losses = self.scaler_.transform(validation), self._codes(validation.labels), []
        for arrays in self._candidates(self.scaler_.transform(training), self._codes(training.labels)):
            self.arrays_ = arrays
            logits = self._logits(held)
            scaled = log_softmax(logits / fit_temperature(logits, truth), axis=1)
            losses.append((-scaled[np.arange(len(truth)), truth].mean(), self.arrays_))
        self.arrays_ = min(losses, key=lambda pair: pair[0])[1]
        return self.subset_logits(validation)

    def _weights(self) -> Arrays:
        return self.arrays_

    def _restore(self, weights: Arrays, training: Cohort) -> None:
        self.arrays_ = weights


def joined(inputs: Inputs) -> np.ndarray:
    """[patients, features] values of all layers side by side."""
    return np.hstack(inputs.values)


def with_masked_copies(
    inputs: Inputs, truth: np.ndarray, share: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The joined values and the classes, with a share of the patients again, each lacking some layers.

    A tree would otherwise take the zeros of an absent layer for measurements.
    """
    random = np.random.default_rng(seed)
    shown = inputs.present & (random.random(inputs.present.shape) < 0.5)
    partial = np.flatnonzero(shown.any(axis=1) & (shown != inputs.present).any(axis=1))
    rows = random.permutation(partial)[: round(share * len(truth))]
    copies = np.hstack(
        [values[rows] * has[:, None] for values, has in zip(inputs.values, shown[rows].T, strict=True)]
    )
    return np.vstack([joined(inputs), copies]), np.concatenate([truth, truth[rows]])
