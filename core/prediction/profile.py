"""What a training layer looks like, so that data from another scale, platform or tissue can be refused."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from ..common.statistics import leading_axes
from ..models.preprocessing import LARGEST_SCORE

MOST_FEATURES, PAIRED_FEATURES, COMPONENTS = 2000, 300, 20
FEWEST_FOR_RANKS, FEWEST_TO_ALIGN = 20, 30
MOST_BLANK = 0.2
# A cohort's correlations between features must match the training ones this well, against what a sample of
# the training tissue would reach. Where those are too weak to judge by, its mean levels must rank alike.
LEAST_STRUCTURE, WEAKEST_STRUCTURE, LEAST_RANKS = 0.65, 0.3, 0.7
ALIGN = (
    "If it is the same tissue from another platform, use --by-rank or, for a cohort of "
    f"{FEWEST_TO_ALIGN} or more, --align."
)
# Another platform moves each feature's rank. A sample may then leave this much unexplained, where 1 is all
# that the average training sample varies by.
RANK_RESIDUAL = 1.25
# A sample's gain is its values' size against the training means. These are never refused.
USUAL_GAINS = 0.85, 1.18
# The gain tells something only if the means lie this many standard deviations from zero.
LEAST_LEVEL = 2


@dataclass(frozen=True, eq=False)
class Profile:
    """Summaries of some features, with no patient's own values.

    `limits` are the highest residual, lowest rank correlation and highest share of blanks that a training
    sample could have, the lowest and highest training value, and the number of samples. `gains` are the
    lowest and highest gain.
    """

    features: pd.Index
    moments: np.ndarray
    components: np.ndarray
    correlations: np.ndarray
    limits: np.ndarray
    gains: np.ndarray = field(default_factory=lambda: np.array([-np.inf, np.inf]))

    @classmethod
    def fit(cls, table: pd.DataFrame) -> Self:
        table = table.iloc[:, :: 1 + (table.shape[1] - 1) // MOST_FEATURES]
        values = table.to_numpy(dtype=float)
        # Each half is judged by the other, as a new patient will be by the whole.
        halves = values[::2], values[1::2]
        unseen = [cls._summary(table.columns, one).statistics(other) for one, other in (halves, halves[::-1])]
        residual, ranks, blank = np.hstack(unseen)
        limits = (
            np.exp(_beyond(np.log(residual + 1e-6), 3)),
            np.tanh(-_beyond(-np.arctanh(0.999 * ranks), 3.5)),
        )
        extent = np.nanmin(values), np.nanmax(values), len(values)
        profile = cls._summary(
            table.columns, values, *limits, max(MOST_BLANK, np.quantile(blank, 0.995)), *extent
        )
        gains = profile.gain(values)
        return profile.with_gains(
            min(USUAL_GAINS[0], -_beyond(-gains, 3.5)), max(USUAL_GAINS[1], _beyond(gains, 3.5))
        )

    def with_gains(self, lowest: float, highest: float, least_level: float = LEAST_LEVEL) -> Self:
        """The profile with these bounds, unless its values are centred and so have no size to go by."""
        means, spreads = self.moments[:, np.isfinite(self.moments[1])]
        if np.linalg.norm(means) <= least_level * np.linalg.norm(spreads):
            return self
        return replace(self, gains=np.array([lowest, highest]))

    def for_ranks(self) -> Self:
        """For a profile of ranks: with room for another platform, and no size of values to go by."""
        limits = np.r_[max(self.limits[0], RANK_RESIDUAL), self.limits[1:]]
        return replace(self, limits=limits, gains=np.array([-np.inf, np.inf]))

    def gain(self, values: np.ndarray) -> np.ndarray:
        """Each sample's slope on the training means. Natural logs have 0.69 against log2."""
        means = self.moments[0]
        return np.nansum(values * means, axis=1) / (~np.isnan(values) @ means**2).clip(min=1e-12)

    @classmethod
    def _summary(cls, features: pd.Index, values: np.ndarray, *limits: float) -> Self:
        table = pd.DataFrame(values)
        moments = np.array([table.mean().fillna(0), table.std().replace(0, np.nan).fillna(np.inf)])
        scores = _scores(values, moments)
        count = max(1, min(COMPONENTS, min(scores.shape) // 5))
        components = leading_axes(scores, count, rounds=4)[1]
        return cls(features, moments, components, _correlations(scores), np.array(limits))

    def statistics(self, values: np.ndarray) -> np.ndarray:
        """[3, samples]: the mean square of what the leading components leave, how well the values rank like
        the training means, and the share of blanks.
        """
        scores, blank = _scores(values, self.moments), np.isnan(values).mean(axis=1)
        residual = np.square(scores - scores @ self.components.T @ self.components).mean(axis=1)
        return np.array([residual / (1 - blank).clip(min=0.01), self._ranks_alike(values), blank])

    def objections(
        self, table: pd.DataFrame, layer: str, *, treated: str = "", levels: bool = True
    ) -> pd.Series:
        """For each sample, why it is unlike the training ones, or blank.

        Without `levels` the values are events such as mutations, of which any patient may have her own.
        `treated` says how they were already put on the training scale, if they were.
        """
        values = table.reindex(columns=self.features).to_numpy(dtype=float)
        residual, ranks, blank = self.statistics(values)
        highest, lowest, blanks, low, high, _ = self.limits
        unlike = (ranks < lowest) & (len(self.features) >= FEWEST_FOR_RANKS)
        outside = ((values > high + (high - low) / 2) | (values < low - (high - low) / 2)).mean(axis=1) > 0.05
        gain = self.gain(values)
        rescaled = levels & ((gain < self.gains[0]) | (gain > self.gains[1]))
        unlike, unexplained = levels & unlike, levels & (residual > highest)
        reasons = [
            (
                blank > blanks,
                f"Over {blanks:.0%} of its values in '{layer}' are blank. Leave that layer out, or measure "
                "it again.",
            ),
            (
                bool(treated) & (unlike | unexplained),
                f"Even {treated}, its '{layer}' is unlike any training sample's. It may be another tissue.",
            ),
            (
                outside,
                f"Its '{layer}' is on another scale than training, which runs from {low:.3g} to {high:.3g}. "
                f"Say which with --scale. {ALIGN}",
            ),
            (
                rescaled & (gain < 1),
                f"Its values in '{layer}' are all smaller than in training, as natural logs or logs to base "
                f"10 are beside log2. Say which they are with --scale. {ALIGN}",
            ),
            (
                rescaled,
                f"Its values in '{layer}' are all larger than in training, so they may be logs to another "
                f"base, or normalised in another way. Say which they are with --scale. {ALIGN}",
            ),
            (
                unlike,
                f"Its features in '{layer}' do not rank as in training, so it may be another tissue or "
                f"scale. {ALIGN}",
            ),
            (
                unexplained,
                f"Its '{layer}' is unlike any training sample's, so it may be from another platform, scale "
                f"or tissue. {ALIGN}",
            ),
        ]
        return pd.Series(
            np.select([when for when, _ in reasons], [text for _, text in reasons], ""), table.index
        )

    def same_tissue(self, table: pd.DataFrame) -> bool:
        """Alignment erases the levels, so this goes by which features rise and fall together."""
        table, trained = table.reindex(columns=self.features), self.limits[-1]
        signal = max(0, self.correlations.var() - 1 / trained) if len(self.correlations) > 1 else 0
        expected = signal / np.sqrt((signal + 1 / len(table)) * (signal + 1 / trained))
        if expected < WEAKEST_STRUCTURE:
            return self._ranks_alike(table.mean().to_numpy()[None])[0] >= LEAST_RANKS
        theirs = _correlations(((table - table.mean()) / table.std()).fillna(0).to_numpy())
        return (
            _cosine(theirs[None] - theirs.mean(), self.correlations - self.correlations.mean())[0]
            >= LEAST_STRUCTURE * expected
        )

    def _ranks_alike(self, values: np.ndarray) -> np.ndarray:
        ranks = pd.DataFrame(
            np.vstack([self.moments[0], np.where(np.isnan(values), self.moments[0], values)])
        ).rank(axis=1)
        centred = ranks.to_numpy() - (values.shape[1] + 1) / 2
        return _cosine(centred[1:], centred[0])


def _scores(values: np.ndarray, moments: np.ndarray) -> np.ndarray:
    return np.nan_to_num((values - moments[0]) / moments[1]).clip(-LARGEST_SCORE, LARGEST_SCORE)


def _correlations(scores: np.ndarray) -> np.ndarray:
    some = scores[:, :: 1 + (scores.shape[1] - 1) // PAIRED_FEATURES]
    return (some.T @ some / len(some))[np.triu_indices(some.shape[1], 1)]


def _cosine(rows: np.ndarray, other: np.ndarray) -> np.ndarray:
    return rows @ other / (np.linalg.norm(rows, axis=1) * np.linalg.norm(other)).clip(min=1e-12)


def _beyond(values: np.ndarray, deviations: float) -> float:
    """A bound that hardly any sample like these passes, even if they are few or have a long tail."""
    middle = np.median(values)
    return float(
        max(np.quantile(values, 0.995), middle + deviations * 1.4826 * np.median(np.abs(values - middle)))
    )
