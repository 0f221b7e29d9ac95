"""Similarity network fusion (Wang and others, 2014), and a support vector machine on the fused similarities.

Departure: the network is fused on training patients alone. A new patient takes one more step of the same
diffusion, from her own neighbours, so she changes nobody else's similarities.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.preprocessing import normalize

from ...cohort.cohort import Cohort
from ..preprocessing import Inputs, kernel_rows
from .classical import Arrays, Classical
from .settings import SnfSettings
from .svm import machines

SCALE = 0.5


@dataclass(kw_only=True, eq=False, repr=False)
class SnfSvm(SnfSettings, Classical):
    def _candidates(self, inputs: Inputs, truth: np.ndarray) -> Iterator[Arrays]:
        local = self._fuse(inputs)
        profiles = self._profiles(local)
        for arrays in machines(profiles @ profiles.T, truth[kernel_rows(len(truth))], len(self.classes_)):
            yield {"weight": profiles.T @ arrays["dual"], "bias": arrays["bias"]}

    def _restore(self, weights: Arrays, training: Cohort) -> None:
        self.arrays_ = weights
        self._fuse(self.scaler_.transform(training))

    def _logits(self, inputs: Inputs) -> np.ndarray:
        local = [self._nearest(self._affinity(inputs, layer)) for layer in range(len(inputs.values))]
        return self._profiles(local) @ self.arrays_["weight"] + self.arrays_["bias"]

    def _fuse(self, training: Inputs) -> list[np.ndarray]:
        """Set `fused_` and `onward_`, which follows a patient's neighbours in the last step; return those."""
        self.reference_ = training.rows(kernel_rows(len(training.present)))
        self.reach_ = dict[int, np.ndarray]()
        whole = [self._affinity(self.reference_, layer, own=True) for layer in range(len(training.values))]
        local = list(map(self._nearest, whole))
        networks = list(map(_half_to_self, whole))
        own = list(map(self._nearest, networks)) if self.snftool else local
        for _ in range(self.rounds):
            networks = cross_diffuse(networks, own)
        self.fused_ = _half_to_self(np.mean(networks, axis=0))
        self.onward_ = [_others(networks, layer) @ near.T for layer, near in enumerate(own)]
        return local

    def _profiles(self, local: list[np.ndarray]) -> np.ndarray:
        return normalize(sum(near @ onward for near, onward in zip(local, self.onward_, strict=True)))

    def _affinity(self, inputs: Inputs, layer: int, *, own: bool = False) -> np.ndarray:
        """The scaled exponential kernel to the training patients. It is zero where either lacks the layer."""
        distances = euclidean_distances(
            inputs.values[layer].astype(np.float64), self.reference_.values[layer].astype(np.float64)
        )
        linked = np.outer(inputs.present[:, layer], self.reference_.present[:, layer])
        if own:
            np.fill_diagonal(linked, False)
        nearest = np.sort(np.where(linked, distances, np.nan), axis=1)[:, : self.neighbours]
        reach = np.nansum(nearest, axis=1) / np.isfinite(nearest).sum(axis=1).clip(min=1)
        spread = (reach[:, None] + self.reach_.setdefault(layer, reach) + distances) / 3 * SCALE
        spread = spread.clip(min=1e-9)
        height = 1 / (spread * np.sqrt(2 * np.pi)) if self.snftool else 1
        return linked * height * np.exp(-0.5 * np.square(distances / spread))

    def _nearest(self, affinity: np.ndarray) -> np.ndarray:
        least = np.sort(affinity, axis=1)[:, -min(self.neighbours, affinity.shape[1]), None]
        return normalize(affinity * (affinity >= least), "l1")


def cross_diffuse(networks: list[np.ndarray], local: list[np.ndarray]) -> list[np.ndarray]:
    """One round: P(v) ← S(v) × the mean of the other layers' P × S(v)ᵀ."""
    return [_half_to_self(near @ _others(networks, layer) @ near.T) for layer, near in enumerate(local)]


def _others(networks: list[np.ndarray], layer: int) -> np.ndarray:
    return np.mean(networks[:layer] + networks[layer + 1 :] or networks, axis=0)


def _half_to_self(affinity: np.ndarray) -> np.ndarray:
    own = np.eye(len(affinity))
    shares = (normalize(affinity * (1 - own), "l1") + own) / 2
    return (shares + shares.T) / 2
