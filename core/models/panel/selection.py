"""Forward selection for ridge regression on a teacher's logits."""

import numpy as np


def forward_selection(
    values: np.ndarray,
    targets: np.ndarray,
    count: int,
    penalty: float,
    prices: np.ndarray,
    required: np.ndarray,
) -> np.ndarray:
    """Column numbers: the required ones, and then each time the one that gains most for its price.

    The gain is the fall in penalised squared error. A column of the Cholesky factor is added at each step,
    so a step takes one product with `values`, and nothing is refitted.
    """
    values = values - values.mean(axis=0)
    pulls = (values.T @ (targets - targets.mean(axis=0)).astype(values.dtype)).astype(float)
    lengths = np.einsum("ij,ij->j", values, values).astype(float) + penalty
    factor, left = np.zeros((count, values.shape[1])), np.ones(values.shape[1], bool)
    chosen = []
    for step in range(count):
        gains = np.square(pulls).sum(axis=1) / lengths.clip(min=penalty) / prices
        best = np.where(left & required if (left & required).any() else left, gains, -1).argmax()
        products = values.T @ values[:, best] - factor[:step].T @ factor[:step, best]
        factor[step] = products / np.sqrt(lengths[best])
        pulls -= np.outer(factor[step], pulls[best] / np.sqrt(lengths[best]))
        lengths -= factor[step] ** 2
        left[best] = False
        chosen.append(best)
    return np.array(chosen)


def ridge(values: np.ndarray, targets: np.ndarray, penalty: float) -> tuple[np.ndarray, np.ndarray]:
    """[classes, features] weights and [classes] biases."""
    centred = values.astype(float) - (means := values.mean(axis=0))
    weight = np.linalg.solve(centred.T @ centred + penalty * np.eye(len(means)), centred.T @ targets).T
    return weight, targets.mean(axis=0) - weight @ means
