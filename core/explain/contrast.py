"""Two groups of patients compared feature by feature, with Smyth's moderated t-test as in limma."""

import numpy as np
import pandas as pd
from scipy.special import digamma, polygamma, stdtr, stdtrit

from ..common.statistics import q_values

# limma's floor on a variance, as a share of the median one, while the prior is estimated.
LEAST_VARIANCE = 1e-5


def compare_groups(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Rows of `feature, effect, low, high, auroc, p, q, n, n_versus`, from two [patients, features] tables.

    Gaps are left out. A feature that one group lacks altogether is not tested.
    """
    (count, mean, squares), (other_count, other_mean, other_squares) = map(_moments, (first, second))
    tested = (count > 0) & (other_count > 0)
    degrees = np.where(tested, count + other_count - 2, 0)
    variances = np.where(degrees > 0, (squares + other_squares) / degrees.clip(min=1), 0)
    variances, degrees = moderated(variances, degrees)
    error = np.sqrt(variances * (1 / count.clip(min=1) + 1 / other_count.clip(min=1)))
    effect = np.where(tested, mean - other_mean, np.nan)
    reach = error * stdtrit(degrees, 0.975)
    p = 2 * stdtr(degrees, -np.abs(effect) / error.clip(min=1e-30))
    q = np.full(len(p), np.nan)
    q[~np.isnan(p)] = q_values(p[~np.isnan(p)])
    ranks = pd.concat([first, second]).rank().to_numpy()[: len(first)]
    wins = np.nansum(ranks, axis=0) - count * (count + 1) / 2
    return pd.DataFrame(
        {
            "feature": first.columns,
            "effect": effect,
            "low": effect - reach,
            "high": effect + reach,
            "auroc": np.where(tested, wins / (count * other_count).clip(min=1), np.nan),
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


def _moments(values: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each feature's count, mean and sum of squared deviations."""
    array = values.to_numpy(dtype=float)
    count = (~np.isnan(array)).sum(axis=0)
    mean = np.nansum(array, axis=0) / count.clip(min=1)
    return count, mean, np.nansum((array - mean) ** 2, axis=0)
