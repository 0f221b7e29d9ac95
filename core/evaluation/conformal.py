"""Conformal prediction sets: the classes that cannot be ruled out at a chosen level."""

import math

import numpy as np

from ..common.errors import InputError
from .calls import Calls

LEVEL = 0.95


def fewest_for_guarantee(level: float) -> int:
    """With fewer held-out patients than this, the level can be kept only by ruling nothing out."""
    return math.ceil(round(level / (1 - level), 6))


def cutoffs(held_out: Calls, level: float, *, by_class: bool) -> np.ndarray:
    """For each class, the least probability that puts it in a set.

    The true class is then in the set for this share of all patients or, `by_class`, of each class's.
    """
    if not 0 < level < 1:
        raise InputError(f"A level is a share between 0 and 1, such as 0.9, and not {level:g}.")
    of_truth = held_out.probabilities[np.arange(len(held_out.truth)), held_out.truth]
    groups = [
        of_truth[held_out.truth == number] if by_class else of_truth
        for number in range(len(held_out.classes))
    ]
    ranks = [math.floor(round((len(group) + 1) * (1 - level), 6)) for group in groups]
    return np.array(
        [np.sort(group)[rank - 1] if rank else 0.0 for group, rank in zip(groups, ranks, strict=True)]
    )


def prediction_sets(probabilities: np.ndarray, least: np.ndarray) -> np.ndarray:
    """[patients, classes] membership. The likeliest class is always in, so no set is empty."""
    return (probabilities >= least) | (probabilities == probabilities.max(axis=1, keepdims=True))
