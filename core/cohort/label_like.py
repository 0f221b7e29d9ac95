"""Features that all but equal the label, as a copy of it or a score that was made from it does."""

import numpy as np
import pandas as pd
from scipy.special import gammaln

# The share of a feature's variance that the classes explain, for a code and for a continuous value.
LIKE_A_CODE, LIKE_A_SCORE = 0.8, 0.95
MOST_SCREENED, SCREEN = 120, 0.6
BLOCK = 20_000


def label_like(values: pd.DataFrame, labels: pd.Series) -> list[str]:
    """The features of [samples, features] that restate the labels, beyond what chance could give.

    Where many features tell the classes apart that well, it is biology, and none is named.
    """
    truth = pd.factorize(labels.reindex(values.index))[0]
    rows, numbers = np.flatnonzero(truth >= 0), values.to_numpy()
    sizes = np.bincount(truth[rows])
    # The log of the ways to pick a class's members, against the number of features that could do so by luck.
    ways = gammaln(len(rows) + 1) - gammaln(sizes + 1) - gammaln(len(rows) - sizes + 1)
    telling = np.flatnonzero(ways > np.log(20 * max(1, len(rows)) * values.shape[1]))
    if not len(telling) or len(sizes) > len(rows) / 3:
        return []
    few = np.sort(np.random.default_rng(0).permutation(rows)[:MOST_SCREENED])
    blocks = (numbers[:, start : start + BLOCK][few] for start in range(0, values.shape[1], BLOCK))
    suspects = np.flatnonzero(
        np.concatenate([_explained(block, truth[few], telling) for block in blocks]) > SCREEN
    )
    block = numbers[:, suspects][rows]
    shares = _explained(block, truth[rows], telling)
    if (shares > 0.9).sum() > len(sizes) + 2:
        return []
    close = np.flatnonzero(shares >= LIKE_A_CODE)
    codes = pd.DataFrame(block[:, close]).nunique().to_numpy() <= len(sizes)
    found = suspects[close[codes | (shares[close] >= LIKE_A_SCORE)]]
    return values.columns[found].tolist() if len(found) <= len(sizes) + 2 else []


def _explained(values: np.ndarray, truth: np.ndarray, telling: np.ndarray) -> np.ndarray:
    """Each feature's R² with the classes, or 0 unless the `telling` ones add to it. A gap is the mean."""
    # Less one of its own values first, so that rounding does not pass for the whole of a tiny variance.
    values = values - np.fmax.reduce(values)
    measured = ~np.isnan(values)
    means = np.nansum(values, axis=0) / measured.sum(axis=0).clip(min=1).astype(np.float32)
    centred = np.where(measured, values - means, np.float32(0))
    members = (truth == np.arange(max(truth.max(), telling.max()) + 1)[:, None]).astype(np.float32)
    parts = np.square(members @ centred) / members.sum(axis=1, keepdims=True).clip(min=1)
    total = np.einsum("ij,ij->j", centred, centred).clip(min=1e-12)
    # A mutation that just marks a class of two is luck, however well the other classes lack it.
    return np.where(parts[telling].sum(axis=0) > 0.3 * total, parts.sum(axis=0) / total, 0)
