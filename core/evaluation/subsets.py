"""The subsets of layers for which logits and temperatures are kept."""

import json
from collections.abc import Collection, Iterable
from itertools import combinations

import numpy as np

MOST_LAYERS_FOR_ALL_SUBSETS = 4


def layer_subsets(layers: Collection[str]) -> list[tuple[str, ...]]:
    """Every non-empty subset, largest first; with many layers only all, all but one, and each alone."""
    count = len(layers)
    sizes = range(count, 0, -1) if count <= MOST_LAYERS_FOR_ALL_SUBSETS else (count, count - 1, 1)
    return [subset for size in sizes for subset in combinations(sorted(layers), size)]


def subset_key(layers: Iterable[str]) -> str:
    """How a subset is written in a table: a JSON list, because a layer's name may hold any character."""
    return json.dumps(sorted(layers))


def nearest_subset(present: np.ndarray, subsets: np.ndarray) -> np.ndarray:
    """For each row of a [patients, layers] mask, the most similar row of a [subsets, layers] one."""
    return (present[:, None] != subsets).sum(axis=2).argmin(axis=1)
