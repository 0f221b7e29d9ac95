"""Random edges with the degrees of real ones."""

import numpy as np
import pandas as pd

ROUNDS = 30


def rewire(sources: np.ndarray, targets: np.ndarray, seed: int) -> np.ndarray:
    """New targets for edges given as node numbers. Pairs of edges swap targets, unless one would repeat."""
    random, targets, half = np.random.default_rng(seed), targets.copy(), len(targets) // 2
    starts = sources.astype(np.int64) * (targets.max() + 1)
    for _ in range(ROUNDS):
        pairs = random.permutation(len(targets))[: 2 * half].reshape(2, half)
        proposed = starts[pairs] + targets[pairs[::-1]]
        keys = pd.Index(np.concatenate([proposed.ravel(), starts + targets]))
        free = ~keys.duplicated(keep=False)[: 2 * half].reshape(2, half).any(axis=0)
        targets[pairs[:, free]] = targets[pairs[::-1, free]]
    return targets
