"""Measuring layers one at a time, and stopping once the call is sure."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from .calls import Calls

THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99)
# The next assay is judged on this many similar patients at most, and not at all on fewer than the fewest.
SIMILAR, FEWEST_SIMILAR = 25, 10
# The same patients' calls from each subset of layers.
BySubset = Mapping[tuple[str, ...], Calls]


@dataclass(frozen=True)
class Policy:
    """Measure the groups of layers in turn, until the confidence reaches `sure`. A fixed set is one group."""

    steps: tuple[tuple[str, ...], ...]
    sure: float = 0.0

    def __str__(self) -> str:
        names = ", then ".join(" + ".join(step) for step in self.steps)
        return names if len(self.steps) == 1 else f"{names}, while under {self.sure:.0%} sure"

    def apply(self, calls: BySubset, prices: Mapping[str, float]) -> tuple[float, float, float]:
        """The mean cost, the accuracy and the Brier score."""
        first = next(iter(calls.values()))
        probabilities, cost, shown = np.zeros_like(first.probabilities), 0.0, list[str]()
        unsure = np.ones(len(first.truth), dtype=bool)
        for step in self.steps:
            shown += step
            cost += unsure.mean() * sum(prices[layer] for layer in step)
            probabilities[unsure] = calls[tuple(sorted(shown))].probabilities[unsure]
            unsure &= probabilities.max(axis=1) < self.sure
        errors = probabilities - np.eye(len(first.classes))[first.truth]
        return (
            cost,
            np.mean(probabilities.argmax(axis=1) == first.truth),
            np.square(errors).sum(axis=1).mean(),
        )


def best_policies(
    held_out: BySubset, test: BySubset, prices: Mapping[str, float], budgets: np.ndarray
) -> pd.DataFrame:
    """Rows of `budget, kind, policy, cost, accuracy` on the test patients; the kind is staged or fixed.

    Each policy has the best Brier score on the held-out patients, of those within the budget there.
    """
    orders = (order for size in range(2, len(prices) + 1) for order in permutations(prices, size))
    staged = [Policy(tuple((layer,) for layer in order), sure) for order in orders for sure in THRESHOLDS]
    fixed, rows = [Policy((subset,)) for subset in held_out], []
    # Stopping after the first layer, whatever it says, is a staged policy too.
    for kind, policies in ("staged", staged + [Policy(((layer,),)) for layer in prices]), ("fixed", fixed):
        costs, _, errors = np.array([policy.apply(held_out, prices) for policy in policies]).T
        for budget in budgets:
            policy = policies[np.lexsort((costs, errors, costs > budget + 1e-9))[0]]
            rows.append((budget, kind, str(policy), *policy.apply(test, prices)[:2]))
    return pd.DataFrame(rows, columns=["budget", "kind", "policy", "cost", "accuracy"])


def next_assay(
    held_out: BySubset, shown: tuple[str, ...], probabilities: np.ndarray, sure: float
) -> pd.DataFrame:
    """Rows of `layer, settled, right, right_now, patients, enough`, the likeliest to settle the call first.

    They tell what each missing layer did for the held-out patients whose probabilities were most like these:
    the share that became sure and right, and the share that was right after and before. Without `enough`
    such patients the shares are blank.
    """
    before = held_out[shown]
    near = np.argsort(
        np.square(np.sqrt(before.probabilities) - np.sqrt(probabilities)).sum(axis=1), kind="stable"
    )
    near, rows = near[: min(SIMILAR, 1 + len(near) // 3)], []
    for subset, calls in held_out.items():
        if len(subset) == len(shown) + 1 and set(shown) < set(subset):
            after = calls.rows(near)
            shares = (
                (after.correct & (after.confidence >= sure)).mean(),
                after.correct.mean(),
                before.correct[near].mean(),
            )
            rows.append((*set(subset) - set(shown), *shares, len(near)))
    table = pd.DataFrame(rows, columns=["layer", "settled", "right", "right_now", "patients"])
    table["enough"] = table["patients"] >= FEWEST_SIMILAR
    table.loc[~table["enough"], ["settled", "right", "right_now"]] = np.nan
    return table.sort_values(["settled", "right"], ascending=False, ignore_index=True)
