"""Two groups of patients compared feature by feature, with Smyth's moderated t-test as in limma."""

import numpy as np
import pandas as pd
from scipy.special import digamma, polygamma, stdtr, stdtrit

from ..common.statistics import q_values

# limma's floor on a variance, as a share of the median one, while the prior is estimated.
LEAST_VARIANCE = 1e-5


def compare_groups(
    first: pd.DataFrame, second: pd.DataFrame, batches: pd.Series | None = None
) -> pd.DataFrame:
    """Rows of `feature, effect, low, high, auroc, p, q, n, n_versus`, from two [patients, features] tables.

    Gaps are left out. With `batches`, one for each row of both tables, the groups are compared within them.
    A feature is not tested unless some batch has it in both groups.
    """
    both, in_first = pd.concat([first, second]), np.arange(len(first) + len(second)) < len(first)
    values, codes = (
        both.to_numpy(dtype=float),
        np.zeros(len(both)) if batches is None else pd.factorize(batches)[0],
    )
    # Sums over the batches, of the deviations of the value (y) and the group (x) from their batch's means.
    xx, xy, yy, degrees = np.zeros((4, values.shape[1]))
    for code in np.unique(codes):
        (ours, mean, squares), (theirs, other_mean, other_squares) = (
            _moments(values[(codes == code) & side]) for side in (in_first, ~in_first)
        )
        weight = ours * theirs / (ours + theirs).clip(min=1)
        xx, xy = xx + weight, xy + weight * (mean - other_mean)
        yy = yy + squares + other_squares + weight * (mean - other_mean) ** 2
        degrees = degrees + (ours + theirs - 1).clip(min=0)
    tested, count, other_count = xx > 0, first.count().to_numpy(), second.count().to_numpy()
    effect, degrees = xy / np.where(tested, xx, np.nan), np.where(tested, degrees - 1, 0)
    variances = np.where(degrees > 0, (yy - effect * xy).clip(min=0) / degrees.clip(min=1), 0)
    variances, degrees = moderated(variances, degrees)
    error = np.sqrt(variances / np.where(tested, xx, np.nan))
    reach = error * stdtrit(degrees, 0.975)
    p = 2 * stdtr(degrees, -np.abs(effect) / error.clip(min=1e-30))
    q = np.full(len(p), np.nan)
    q[~np.isnan(p)] = q_values(p[~np.isnan(p)])
    return pd.DataFrame(
        {
            "feature": first.columns,
            "effect": effect,
            "low": effect - reach,
            "high": effect + reach,
            "auroc": _wins(first, second) / np.where(count * other_count, count * other_count, np.nan),
            "p": p,
            "q": q,
            "n": count,
            "n_versus": other_count,
        }
    )


def moderated(variances: np.ndarray, degrees: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each variance drawn towards the features' common one, and its degrees of freedom with the prior's."""
    known, halves = variances[degrees > 0], degrees[degrees > 0] / 2
    if len(known) < 2:
        return variances, degrees
    logs = np.log(known.clip(min=LEAST_VARIANCE * (np.median(known) or 1))) - digamma(halves) + np.log(halves)
    excess = logs.var(ddof=1) - polygamma(1, halves).mean()
    if excess <= 0:  # The variances differ no more than sampling explains.
        return np.full(len(variances), known.mean()), np.full(len(degrees), degrees.sum())
    prior_degrees = 2 * _inverse_trigamma(excess)
    prior = np.exp(logs.mean() + digamma(prior_degrees / 2) - np.log(prior_degrees / 2))
    pooled = (degrees * variances + prior_degrees * prior) / (degrees + prior_degrees)
    return pooled, (degrees + prior_degrees).clip(max=degrees.sum())


def _inverse_trigamma(value: float) -> float:
    """Newton's method on the reciprocal, which is nearly straight (Smyth 2004, appendix)."""
    root = 0.5 + 1 / value
    for _ in range(50):
        found = polygamma(1, root)
        root += found * (1 - found / value) / polygamma(2, root)
    return float(root)


def _wins(first: pd.DataFrame, second: pd.DataFrame) -> np.ndarray:
    """For each feature, the pairs in which the first group's value is the higher. A tie counts a half."""
    # Sorting each group is several times quicker than ranking both. It puts the gaps last.
    ours, theirs = (np.sort(np.ascontiguousarray(group.to_numpy().T)) for group in (first, second))
    wins = np.zeros(len(ours))
    for feature, count in enumerate(first.count()):
        own, other = ours[feature, :count], theirs[feature]
        wins[feature] = (other.searchsorted(own, "left") + other.searchsorted(own, "right")).sum() / 2
    return wins


def _moments(array: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each feature's count, mean and sum of squared deviations."""
    count = (~np.isnan(array)).sum(axis=0)
    mean = np.nansum(array, axis=0) / count.clip(min=1)
    return count, mean, np.nansum((array - mean) ** 2, axis=0)
