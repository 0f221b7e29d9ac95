"""Standardising and choosing features, learnt from training patients alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from ..cohort.batches import batch_shifts, without_shifts
from ..cohort.cohort import Cohort
from ..common.errors import InputError
from ..common.wording import listing
from ..kinds import KINDS

FEWEST_SAMPLES = 3
# A feature that barely varies in training would otherwise give one new patient an enormous score.
LARGEST_SCORE = 6.0
# A protein that was not detected is put this far below the mean of those that were, as in Perseus.
UNDETECTED_SCORE = -1.8
# Work on a patients × patients matrix is cubic, so none is larger than this.
MOST_KERNEL_PATIENTS = 1500


@dataclass(frozen=True, eq=False)
class Inputs:
    """Standardised [patients, features] per layer, zero where absent, and a [patients, layers] mask."""

    values: tuple[np.ndarray, ...]
    present: np.ndarray

    def rows(self, rows: np.ndarray) -> Self:
        """Only these patients."""
        return replace(self, values=tuple(layer[rows] for layer in self.values), present=self.present[rows])

    def columns(self, columns: Sequence[np.ndarray]) -> Self:
        """Only these column numbers of each layer."""
        pairs = zip(self.values, columns, strict=True)
        return replace(self, values=tuple(layer.take(kept, axis=1) for layer, kept in pairs))

    def measured(self, truth: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each layer, the values and the classes of the patients who have it."""
        layers = zip(self.values, self.present.T, strict=True)
        return [(values, truth) if has.all() else (values[has], truth[has]) for values, has in layers]

    def only(self, layers: np.ndarray) -> Self:
        """As if just the layers marked true had been measured."""
        values = tuple(
            layer if kept else np.zeros_like(layer) for layer, kept in zip(self.values, layers, strict=True)
        )
        return replace(self, values=values, present=self.present & layers)


@dataclass(frozen=True, eq=False)
class Scaler:
    """For each layer in use, a table of the `mean` and `sd` of each feature in use.

    A layer whose batches are corrected has features × batches `shifts`, which are taken off first.
    """

    moments: Mapping[str, pd.DataFrame]
    shifts: Mapping[str, pd.DataFrame] = field(default_factory=dict)

    @classmethod
    def fit(cls, cohort: Cohort) -> Self:
        """Learn the moments, leaving out constant features and layers that hardly anyone has."""
        moments, shifts = {}, {}
        for name in sorted(cohort.layers):
            values = cohort.layers[name].values
            if len(values) < FEWEST_SAMPLES:
                continue
            varies = np.fmax.reduce(values.to_numpy()) > np.fmin.reduce(values.to_numpy())
            if varies.any():
                if "batch" in cohort.roles and (found := batch_shifts(cohort, name)).size:
                    values, shifts[name] = without_shifts(values, cohort.batches, found), found
                table = _moments(values)
                table = table[varies & (table["sd"] > 0)].sort_index()
                moments[name] = table.assign(
                    sd=table["sd"].clip(lower=KINDS[cohort.layers[name].kind].least_spread)
                )
        if not moments:
            raise InputError(
                f"No layer has {FEWEST_SAMPLES} training samples and a feature that varies among them."
            )
        return cls(moments, shifts)

    @property
    def layers(self) -> list[str]:
        return list(self.moments)

    @property
    def sizes(self) -> list[int]:
        """The number of features of each layer."""
        return [len(table) for table in self.moments.values()]

    def keep(self, columns: Sequence[np.ndarray]) -> Self:
        """A scaler for just these column numbers of each layer. A layer with none is left out."""
        pairs = zip(self.moments.items(), columns, strict=True)
        moments = {name: table.iloc[np.sort(kept)] for (name, table), kept in pairs if len(kept)}
        shifts = {name: table for name, table in self.shifts.items() if name in moments}
        return replace(self, moments=moments, shifts=shifts)

    def corrected(self, cohort: Cohort, layer: str) -> pd.DataFrame:
        """The layer's features that are in use, less the shift of each sample's batch."""
        values, features = cohort.layers[layer].values, self.moments[layer].index
        if ((columns := values.columns.get_indexer(features)) < 0).any():
            absent = listing(features[columns < 0])
            raise InputError(f"The layer '{layer}' lacks features that the model needs: {absent}.")
        values = pd.DataFrame(values.to_numpy().take(columns, axis=1), values.index, features, copy=False)
        return without_shifts(values, cohort.batches, self.shifts[layer]) if layer in self.shifts else values

    def transform(self, cohort: Cohort) -> Inputs:
        """Line features and layers up by name and standardise them; a gap is the mean, or below it."""
        present = cohort.presence().reindex(columns=self.layers, fill_value=False).to_numpy(dtype=bool)
        layers = []
        for (name, moments), measured in zip(self.moments.items(), present.T, strict=True):
            scores = np.zeros((len(cohort), len(moments)), dtype=np.float32)
            if measured.any():
                values = self.corrected(cohort, name)
                raw = values.to_numpy()[values.index.get_indexer(cohort.ids[measured])]
                mean, sd = moments.to_numpy(dtype=np.float32).T
                scores[measured] = np.clip((raw - mean) / sd, -LARGEST_SCORE, LARGEST_SCORE)
                scores[np.isnan(scores)] = UNDETECTED_SCORE if cohort.layers[name].undetected_gaps else 0
            layers.append(scores)
        return Inputs(tuple(layers), present.copy())  # pandas may give a reversed view, which torch refuses.


def _moments(values: pd.DataFrame) -> pd.DataFrame:
    """Each feature's `mean` and `sd`, without its gaps."""
    array = values.to_numpy()
    if np.isnan(array).any():
        return pd.DataFrame({"mean": values.mean(), "sd": values.std(ddof=0)})
    mean = array.mean(axis=0, dtype=float).astype(array.dtype)
    return pd.DataFrame({"mean": mean, "sd": np.sqrt(variances(array - mean))}, values.columns)


def kernel_rows(patients: int) -> np.ndarray:
    """The row numbers that a patients × patients matrix covers: all, or an even sample of the limit."""
    return np.linspace(0, patients - 1, min(patients, MOST_KERNEL_PATIENTS)).round().astype(int)


def variances(values: np.ndarray) -> np.ndarray:
    """Of each column. `np.var` takes three times as long."""
    centred = values - values.mean(axis=0)
    return np.einsum("ij,ij->j", centred, centred) / len(values)


def class_separation(values: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """[classes, features]: the squared correlation of each feature with each class against the rest.

    Within a class this orders features as the t-test does.
    """
    members = (truth[:, None] == np.unique(truth)).astype(values.dtype)
    members -= members.mean(axis=0)
    spread = np.outer(members.var(axis=0), variances(values)) * len(values) ** 2
    return (members.T @ values) ** 2 / np.maximum(spread, 1e-12)


def rank_features(values: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Column numbers, best first, with the classes taking turns to pick.

    One score over all classes would pass over the markers of the small ones.
    """
    return take_turns(class_separation(values, truth))


def take_turns(separation: np.ndarray) -> np.ndarray:
    """As `rank_features`, from `class_separation`."""
    return pd.unique(np.argsort(-separation, axis=1, kind="stable").T.ravel())


def marker_strength(values: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """How well each feature tells its best class from the rest, against that class's best feature."""
    return relative_strength(class_separation(values, truth))


def relative_strength(separation: np.ndarray) -> np.ndarray:
    """As `marker_strength`, from `class_separation`."""
    separation = separation.clip(max=0.99)
    odds = separation / (1 - separation)
    return (odds / odds.max(axis=1, keepdims=True).clip(min=1e-9)).max(axis=0)
