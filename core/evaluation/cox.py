"""Cox's proportional hazards model, its check, and Harrell's concordance."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ..common.errors import InputError

# A coefficient whose standard error is larger has run off to infinity.
UNBOUNDED = 50
ESTIMATES = ["hazard_ratio", "low", "high", "p", "proportional_p"]


def hazard_table(outcomes: pd.DataFrame, variables: Mapping[str, pd.Series]) -> pd.DataFrame:
    """Rows of `variable, level, patients, events` and `ESTIMATES`, for the patients who have every variable.

    `outcomes` has `time` and `event`. A variable of text is compared with its commonest level that has an
    event, whose ratio is 1. A level with no event has no ratio, and its patients add nothing to the others'.
    """
    table = pd.DataFrame(variables).dropna()
    outcomes, rows, design = outcomes.loc[table.index], [], {}
    informative = pd.Series(True, table.index)
    for name, values in table.items():
        if values.dtype == float:
            rows.append((name, "for each unit", len(values), outcomes["event"].sum(), np.nan))
            design[len(rows) - 1] = values
            continue
        counts = outcomes["event"].groupby(values).agg(["size", "sum"])
        reference = counts["size"].where(counts["sum"] > 0, 0).idxmax() if len(counts) else None
        for level, size, events in counts.itertuples():
            rows.append((name, level, size, events, 1.0 if level == reference else np.nan))
            informative &= (values != level) | (events > 0)
            if events and level != reference:
                design[len(rows) - 1] = (values == level).astype(float)
    found = pd.DataFrame(rows, columns=["variable", "level", "patients", "events", "hazard_ratio"])
    if not design or not outcomes["event"].any():
        raise InputError("Hazard ratios need events in at least two groups.")
    found = found.reindex(columns=[*found.columns[:-1], *ESTIMATES]).astype({"events": int})
    found.update(_estimates(pd.DataFrame(design)[informative], outcomes[informative]))
    return found


def concordance(outcomes: pd.DataFrame, risks: pd.Series) -> float:
    """Of the pairs where it is known who had the event first, the share where her risk was the higher."""
    time, event, risk = outcomes["time"].to_numpy(), outcomes["event"].to_numpy() > 0, risks.to_numpy()
    right = pairs = 0.0
    for one in np.flatnonzero(event):
        later = risk[(time > time[one]) | ((time == time[one]) & ~event)]
        right, pairs = right + (later < risk[one]).sum() + (later == risk[one]).sum() / 2, pairs + len(later)
    return right / pairs if pairs else np.nan


def _estimates(design: pd.DataFrame, outcomes: pd.DataFrame) -> pd.DataFrame:
    from statsmodels.duration.hazard_regression import PHReg  # It is slow to load.

    spreads = design.std().to_numpy()
    scaled = ((design - design.mean()) / design.std()).fillna(0).to_numpy()
    if np.linalg.matrix_rank(scaled) < design.shape[1] or outcomes["event"].sum() <= design.shape[1]:
        raise InputError(
            "There are too few events for so many variables, or one variable repeats the others. Adjust for "
            "fewer."
        )
    model = PHReg(outcomes["time"].to_numpy(float), scaled, outcomes["event"].to_numpy(float), ties="efron")
    # A level that always has its events first has no finite estimate, which `UNBOUNDED` then finds.
    with warnings.catch_warnings(action="ignore"):
        try:
            # From zero, Newton's steps overshoot where a small group has a high risk.
            fit = model.fit(start_params=model.fit(method="bfgs", disp=False).params)
        except np.linalg.LinAlgError as error:
            raise InputError(
                "The Cox model has no solution: some group is too small. Adjust for fewer variables."
            ) from error
        logs = np.column_stack([fit.params, fit.conf_int()]) / spreads[:, None]
        columns = np.column_stack([np.exp(logs), fit.pvalues, _proportional(fit, outcomes)])
        return pd.DataFrame(columns, design.columns, ESTIMATES)[fit.bse < UNBOUNDED]


def _proportional(fit: Any, outcomes: pd.DataFrame) -> np.ndarray:
    """Grambsch and Therneau's test of the scaled Schoenfeld residuals against the rank of time."""
    events = outcomes["event"].to_numpy() > 0
    ranks = outcomes["time"][events].rank().to_numpy()
    ranks, covariance = ranks - ranks.mean(), fit.cov_params()
    slopes = ranks @ fit.schoenfeld_residuals[events] @ covariance
    return chdtrc(1, events.sum() * slopes**2 / (covariance.diagonal() * (ranks @ ranks)))
