"""Statistics that several parts share, without scipy.stats, which takes a second to load."""

import numpy as np


def q_values(p: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's false discovery rates."""
    order = np.argsort(p)[::-1]
    q = np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q.clip(max=1)
