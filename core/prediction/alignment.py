"""Put a cohort from another platform on the training scale, whatever its mix of classes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ..evaluation.comparison import LEVEL
from ..models.linear import fit_linear
from ..models.logistic.ranks import ranks_within
from .profile import FEWEST_FOR_RANKS

PENALTY = 100.0
# A mix that leaves the aligned patients this much further from their expected spread than the training mix
# does was misjudged, because the platform reorders the features.
WORSE_FIT = 0.3
# With too few features to rank, a cohort whose classes lie less far apart than this is taken to lack some.
LEAST_SPREAD = 0.7


@dataclass(frozen=True, eq=False)
class Mixture:
    """One training layer as a mixture of its classes, with no patient's own values.

    `means` are [classes, features], and `within` each feature's spread inside a class. `ranking` is a linear
    model of ranks, with its biases in a last column. `classes` has each one's share of the patients, and
    their variance inside a class along its direction.
    """

    features: pd.Index
    means: np.ndarray
    within: np.ndarray
    ranking: np.ndarray
    classes: np.ndarray

    @classmethod
    def fit(cls, table: pd.DataFrame, samples: pd.DataFrame, classes: list[str]) -> Self:
        truth = pd.Index(classes).get_indexer(samples["label"])
        ranks = ranks_within(table)
        centre, spread = ranks.mean().fillna(0.5), max(1e-6, np.sqrt(ranks.var().mean()))
        weight, bias = fit_linear(
            ((ranks - centre) / spread).fillna(0).to_numpy(np.float32), truth, len(classes), PENALTY
        )
        ranking = np.column_stack([weight / spread, bias - weight @ centre.to_numpy() / spread])
        means = (
            table.groupby(truth).mean().reindex(range(len(classes))).fillna(table.mean().fillna(0)).to_numpy()
        )
        left = np.nan_to_num(table.to_numpy() - means[truth])
        shares = np.bincount(truth, minlength=len(classes)) / len(truth)
        mixture = cls(table.columns, means, left.std(axis=0), ranking, np.array([shares, shares]))
        mixture.classes[1] = (left @ mixture._directions()).var(axis=0)
        return mixture

    @property
    def shares(self) -> np.ndarray:
        return self.classes[0]

    def estimate(self, table: pd.DataFrame) -> np.ndarray | None:
        """The cohort's shares of the classes, or None if they cannot be told.

        Each sample is called by its ranks, which need no alignment. The training mix stands unless those
        calls clearly differ from it.
        """
        table = table.reindex(columns=self.features)
        if len(self.features) < FEWEST_FOR_RANKS:
            return self.shares if self._spread(table, self.shares) >= LEAST_SPREAD else None
        usual = ranks_within(pd.DataFrame([self.shares @ self.means], columns=self.features)).iloc[0]
        logits = ranks_within(table).fillna(usual).to_numpy() @ self.ranking[:, :-1].T + self.ranking[:, -1]
        counts, expected = (
            np.bincount(logits.argmax(axis=1), minlength=len(self.shares)),
            self.shares * len(table),
        )
        if chdtrc(len(counts) - 1, (np.square(counts - expected) / expected.clip(min=1)).sum()) >= LEVEL:
            return self.shares
        ours, theirs = (abs(np.log(self._spread(table, mix))) for mix in (counts / len(table), self.shares))
        return self.shares if ours > theirs + WORSE_FIT else counts / len(table)

    def aligned(self, table: pd.DataFrame, mix: np.ndarray) -> pd.DataFrame:
        """Each feature with the mean and spread that training patients in this mix would have."""
        table, centre = table.loc[:, table.columns.isin(self.features)], mix @ self.means
        spread = np.sqrt(self.within**2 + mix @ np.square(self.means - centre))
        places = self.features.get_indexer(table.columns)
        return (table - table.mean()) / table.std().replace(0, 1) * spread[places] + centre[places]

    def _directions(self) -> np.ndarray:
        """[features, classes]: the way from the whole cohort to each class."""
        spread = np.where(self.within > 1e-6, self.within, np.inf)
        ways = (self.means - self.shares @ self.means) / spread
        return (ways / np.linalg.norm(ways, axis=1, keepdims=True).clip(min=1e-9) / spread).T

    def _spread(self, table: pd.DataFrame, mix: np.ndarray) -> float:
        """The aligned patients' variance along the classes' directions, over what this mix would give."""
        ways, aligned = self._directions(), self.aligned(table, mix)
        found = ((aligned - aligned.mean()).fillna(0).to_numpy() @ ways).var(axis=0).sum()
        expected = (self.classes[1] + mix @ np.square((self.means - mix @ self.means) @ ways)).sum()
        return max(found, 1e-9) / max(expected, 1e-9)
