"""Models that set a part of their training fold aside."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from ..cohort.cohort import Cohort
from ..evaluation.splits import validation_rows
from .base import Model
from .preprocessing import rank_features


@dataclass(kw_only=True, eq=False, repr=False)
class Validated(Model):
    """The validation split sets the temperature, and takes no part in scaling, selection or the weights."""

    validation_share: float = 0.1

    @abstractmethod
    def _choose_features(self, ranked: list[np.ndarray], training: Cohort) -> list[np.ndarray]:
        """The column numbers to keep of each layer, given all of them from best to worst."""

    def _hold_out(self, cohort: Cohort) -> tuple[Cohort, Cohort]:
        """Split the cohort into training and validation, and fit `scaler_` on the first."""
        held = validation_rows(cohort.samples, self.validation_share, self.seed)
        training, validation = cohort.take(cohort.ids[~held]), cohort.take(cohort.ids[held])
        self._select(training)
        return training, validation

    def _select(self, training: Cohort) -> None:
        """Fit `scaler_` on the features that these samples choose."""
        layers = self._learn_scale(training).measured(self._codes(training.labels))
        ranked = [rank_features(values, truth) for values, truth in layers]
        self.scaler_ = self.scaler_.keep(self._choose_features(ranked, training))
