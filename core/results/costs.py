"""Whether it pays to add assays one at a time."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
import pandas as pd

from ..common.errors import InputError
from ..common.settings import option
from ..common.wording import listing
from ..evaluation.comparison import corrected_test
from ..evaluation.staging import best_policies
from ..evaluation.subsets import MOST_LAYERS_FOR_ALL_SUBSETS
from ..runs.folder import Run
from ..runs.logits import finished
from .folds import complete_calls, complete_ids

BUDGETS = 13
Prices = Annotated[str, option("Each layer's price, as in mrna=100,mirna=40. By default they are equal.")]


def staging(run: Run, model: str, prices: Prices = "") -> pd.DataFrame:
    """For each budget, staging against the best fixed set of layers."""
    return staging_summary(run, staged_costs(run, model, _parsed(prices, run.layers_of(model))))


def policies(run: Run, model: str, prices: Prices = "") -> pd.DataFrame:
    """For each budget, what the folds chose."""
    return staging_policies(staged_costs(run, model, _parsed(prices, run.layers_of(model))))


def staged_costs(run: Run, model: str, prices: Mapping[str, float]) -> pd.DataFrame:
    """Rows of `repeat, fold, budget, kind, policy, cost, accuracy`, for the patients who have every layer."""
    layers = run.layers_of(finished(run, [model])[0])
    if not 1 < len(layers) <= MOST_LAYERS_FOR_ALL_SUBSETS:
        raise InputError(
            f"Staging needs a run with 2 to {MOST_LAYERS_FOR_ALL_SUBSETS} layers, and this has {len(layers)}."
        )
    if set(prices) != set(layers) or not all(0 <= price < np.inf for price in prices.values()):
        raise InputError(f"Give a price of zero or more for each of the layers {listing(layers)}.")
    budgets = np.unique(np.linspace(min(prices.values()), sum(prices.values()), BUDGETS).round(9))
    tables = [
        best_policies(
            complete_calls(run, fit, "held_out"), complete_calls(run, fit, "test"), prices, budgets
        ).assign(repeat=fit.repeat, fold=fit.fold)
        for fit in run.folds(model)
    ]
    return pd.concat(tables, ignore_index=True)


def complete_patients(run: Run, model: str) -> tuple[int, float]:
    """How many tested patients have every layer, and the accuracy for them, as a mean over folds."""
    every = tuple(sorted(run.layers_of(model)))
    patients = set().union(*(complete_ids(run, fit, "test") for fit in run.folds(model)))
    return len(patients), float(
        np.mean([complete_calls(run, fit, "test")[every].correct.mean() for fit in run.folds(model)])
    )


def staging_policies(folds: pd.DataFrame) -> pd.DataFrame:
    """Rows of `budget, kind, policy, folds, cost, accuracy`: each policy, in the folds that chose it."""
    table = folds.groupby(["budget", "kind", "policy"], as_index=False).agg(
        folds=("accuracy", "size"), cost=("cost", "mean"), accuracy=("accuracy", "mean")
    )
    return table.sort_values(["budget", "kind", "folds"], ascending=[True, False, False], ignore_index=True)


def staging_summary(run: Run, folds: pd.DataFrame) -> pd.DataFrame:
    """For each budget: each kind's policies, their mean cost and accuracy, and a test of the gap.

    Each fold chooses for itself. One policy for all would have been chosen with other folds' test patients.
    """
    rows = []
    for budget, table in folds.groupby("budget"):
        row = {"budget": budget}
        for kind, own in table.groupby("kind"):
            row |= {f"{kind}_policy": _policies(own["policy"]), f"{kind}_cost": own["cost"].mean()}
            row |= {f"{kind}_accuracy": own["accuracy"].mean(), f"{kind}_sd": own["accuracy"].std()}
            row[f"{kind}_policies"] = own["policy"].nunique()
        staged, fixed = (
            table.loc[table["kind"] == kind, "accuracy"].to_numpy() for kind in ("staged", "fixed")
        )
        # Folds that all test the same patients cannot be tested this way.
        testable = len(staged) > 1 and run.settings.protocol != "published"
        chance = corrected_test(staged - fixed, run.test_to_train())[3] if testable else np.nan
        rows.append(row | {"difference": (staged - fixed).mean(), "p": chance})
    return pd.DataFrame(rows)


def _policies(chosen: pd.Series) -> str:
    if len(counts := chosen.value_counts()) == 1:
        return counts.index[0]
    return "; ".join(f"{policy} ({count} of {len(chosen)} folds)" for policy, count in counts.items())


def _parsed(prices: str, layers: list[str]) -> dict[str, float]:
    try:
        pairs = (part.rsplit("=", 1) for part in prices.split(",") if part)
        return {layer.strip(): float(price) for layer, price in pairs} or dict.fromkeys(layers, 1.0)
    except ValueError as error:
        raise InputError(f"Write the prices as in mrna=100,mirna=40, and not '{prices}'.") from error
