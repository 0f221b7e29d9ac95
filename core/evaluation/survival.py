"""Kaplan–Meier curves and the log-rank test. SciPy's test takes only two groups."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc


def kaplan_meier(patients: pd.DataFrame) -> pd.DataFrame:
    """From rows of `group, time, event` to rows of `group, time, at_risk, survival, sd` (Greenwood's)."""
    at_risk, events = _counts(patients)
    with np.errstate(invalid="ignore", divide="ignore"):
        survival = (1 - events / at_risk).cumprod()
        spread = survival * np.sqrt((events / (at_risk * (at_risk - events))).cumsum())
    columns = {"at_risk": at_risk, "survival": survival, "sd": spread.fillna(0)}
    table = pd.DataFrame({name: values.T.stack() for name, values in columns.items()})
    return table[table["at_risk"] > 0].reset_index()


def log_rank(patients: pd.DataFrame) -> float:
    """The p-value for all groups having one survival curve."""
    at_risk, events = (table.to_numpy(dtype=float) for table in _counts(patients))
    everyone, deaths = at_risk.sum(axis=1), events.sum(axis=1)
    shares, weights = at_risk / everyone[:, None], deaths * (everyone - deaths) / (everyone - 1).clip(min=1)
    excess = events.sum(axis=0) - deaths @ shares
    covariance = np.diag(weights @ shares) - shares.T @ (shares * weights[:, None])
    freedom = np.linalg.matrix_rank(covariance, tol=1e-9)
    return float(chdtrc(freedom, excess @ np.linalg.pinv(covariance, 1e-9) @ excess)) if freedom else 1.0


def _counts(patients: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Times × groups: the patients still followed, and the events."""
    by_time = patients.groupby(["time", "group"])["event"]
    leaving, events = by_time.size().unstack(fill_value=0), by_time.sum().unstack(fill_value=0)
    return leaving[::-1].cumsum()[::-1], events
