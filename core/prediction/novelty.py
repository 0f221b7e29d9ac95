"""A patient who is unlike every class that the model knows."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ..evaluation.splits import deal_folds
from ..models.preprocessing import LARGEST_SCORE, class_separation, rank_features

MARKERS, FOLDS = 50, 5
# The share of patients of the known classes who are let through.
FAMILIAR = 0.975
# A class's own spread counts as much as the common one when it has this many patients.
SHRINKAGE = 10


@dataclass(frozen=True, eq=False)
class Classes:
    """Where one layer's best markers put each class: [classes, markers] `means`, and their `spreads`.

    `limits` are the greatest distance of a familiar patient, and how well the markers separate the classes.
    """

    features: pd.Index
    means: np.ndarray
    spreads: np.ndarray
    limits: np.ndarray

    @classmethod
    def fit(cls, table: pd.DataFrame, samples: pd.DataFrame) -> Self:
        """The limit comes from patients who took no part in choosing the markers or placing the classes."""
        truth, folds = pd.factorize(samples["label"], sort=True)[0], deal_folds(samples, FOLDS, 0)
        table = table.fillna(table.mean().fillna(0))
        distances = np.sort(
            np.concatenate(
                [
                    cls._placed(table[folds != fold], truth[folds != fold]).distances(table[folds == fold])
                    for fold in np.unique(folds)
                ]
            )
        )
        place = math.ceil(FAMILIAR * (len(distances) + 1))
        return cls._placed(table, truth, distances[min(place, len(distances)) - 1])

    @classmethod
    def _placed(cls, table: pd.DataFrame, truth: np.ndarray, limit: float = np.inf) -> Self:
        markers = rank_features(table.to_numpy(), truth)[:MARKERS]
        values, truth = table.to_numpy()[:, markers].astype(float), np.unique(truth, return_inverse=True)[1]
        means = pd.DataFrame(values).groupby(truth).mean().to_numpy()
        common = np.hypot((values - means[truth]).std(axis=0), 0.1 * values.std(axis=0)).clip(min=1e-6)
        # One factor a class: a spread for each of its markers would give a tiny class's values away.
        squares = np.square((values - means[truth]) / common).mean(axis=1)
        factors = np.sqrt((np.bincount(truth, squares) + SHRINKAGE) / (np.bincount(truth) + SHRINKAGE))
        strength = class_separation(values, truth).max(axis=0).mean()
        return cls(table.columns[markers], means, np.outer(factors, common), np.array([limit, strength]))

    @property
    def strength(self) -> float:
        return self.limits[1]

    def distances(self, table: pd.DataFrame) -> np.ndarray:
        """Each sample's mean square distance from its nearest class, over the markers that it has."""
        values = table.reindex(columns=self.features).to_numpy(dtype=float)[:, None]
        squares = np.square(((values - self.means) / self.spreads).clip(-LARGEST_SCORE, LARGEST_SCORE))
        return (np.nansum(squares, axis=2) / np.isfinite(squares).sum(axis=2).clip(min=1)).min(axis=1)

    def unlike_all(self, table: pd.DataFrame) -> pd.Series:
        return pd.Series(self.distances(table) > self.limits[0], table.index)
