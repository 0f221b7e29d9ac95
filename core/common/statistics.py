"""Statistics that several parts share, without scipy.stats and scikit-learn, which take a second to load."""

import numpy as np


def q_values(p: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's false discovery rates."""
    order = np.argsort(p)[::-1]
    q = np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q.clip(max=1)


def leading_axes(values: np.ndarray, count: int, rounds: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest singular values and their [count, columns] axes, by Halko's randomised method."""
    sketch = values @ np.random.default_rng(0).standard_normal((values.shape[1], count + 10)).astype(
        values.dtype
    )
    for _ in range(rounds):
        sketch = values @ (values.T @ np.linalg.qr(sketch)[0])
    _, sizes, axes = np.linalg.svd(np.linalg.qr(sketch)[0].T @ values, full_matrices=False)
    return sizes[:count], axes[:count]
