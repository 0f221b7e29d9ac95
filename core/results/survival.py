"""Whether a run's calls matter to the patient: survival by out-of-fold call."""

from typing import Annotated

import numpy as np
import pandas as pd

from ..cohort.clinical import find_columns, typed
from ..common.errors import InputError
from ..common.settings import option
from ..evaluation.cox import concordance, hazard_table
from ..evaluation.survival import kaplan_meier
from ..runs.folder import Run
from .performance import predictions

CALL = "Called subtype"
Adjust = Annotated[tuple[str, ...], option("A clinical column to adjust for. Repeat it for several.")]


def survival_by_call(run: Run, model: str) -> pd.DataFrame:
    """Rows of `group, time, event`, one for each patient, grouped by her commonest out-of-fold call."""
    cohort = run.whole_cohort()
    if "time" not in cohort.roles:
        raise InputError(
            "This cohort has no survival data. Choose its time and event columns when importing it."
        )
    votes = predictions(run, [model]).value_counts(["sample", "predicted"]).reset_index()
    calls = votes.drop_duplicates("sample").set_index("sample")["predicted"].sort_index()
    sheet = cohort.samples.loc[calls.index]
    table = pd.DataFrame(
        {"group": calls, "time": sheet[cohort.roles["time"]], "event": sheet[cohort.roles["event"]]}
    )
    table = table[~sheet["patient"].duplicated() & (table["time"] >= 0)].dropna()
    if table.empty:
        raise InputError("No tested patient has both a survival time and an event.")
    return table


def survival_curves(run: Run, model: str) -> pd.DataFrame:
    """The steps of the Kaplan–Meier curve of each predicted class."""
    return kaplan_meier(survival_by_call(run, model))


def numbers_at_risk(run: Run, model: str) -> pd.DataFrame:
    """Rows of `group, time, at_risk`, at a few round times."""
    followed = survival_by_call(run, model)
    longest = max(followed["time"].max(), 1e-9)
    steps = 10 ** np.floor(np.log10(longest / 8)) * np.array([1, 2, 5, 10])
    times = np.arange(0, longest * (1 + 1e-9), steps[longest / steps <= 8][0])
    rows = [
        (group, time, (own >= time).sum())
        for group, own in followed.groupby("group")["time"]
        for time in times
    ]
    return pd.DataFrame(rows, columns=["group", "time", "at_risk"])


def hazard_ratios(run: Run, model: str, adjust: Adjust = ()) -> pd.DataFrame:
    """Cox's hazard ratios of the calls. `analysis` is `unadjusted` and, with `adjust`, also `adjusted`."""
    followed, cohort = survival_by_call(run, model), run.whole_cohort()
    tables = {"unadjusted": hazard_table(followed, {CALL: followed["group"]})}
    if columns := find_columns(cohort, adjust):
        if outcome := set(columns) & {cohort.roles["time"], cohort.roles["event"]}:
            raise InputError(f"'{outcome.pop()}' is the survival itself, so it cannot be adjusted for.")
        others = {name: typed(cohort.samples[name])[followed.index] for name in columns}
        tables["adjusted"] = hazard_table(followed, {CALL: followed["group"], **others})
    return pd.concat(tables, names=["analysis"]).reset_index("analysis").reset_index(drop=True)


def concordances(run: Run, model: str) -> pd.DataFrame:
    """Rows of `grouping, concordance`: how well the calls, and the labels, order patients by survival."""
    followed, rows = survival_by_call(run, model), []
    for name, groups in ("calls", followed["group"]), ("labels", run.cohort().labels[followed.index]):
        ratios = hazard_table(followed, {name: groups}).set_index("level")
        risks = ratios["hazard_ratio"].fillna((ratios["events"] > 0).map({True: np.inf, False: 0}))
        rows.append((name, concordance(followed, groups.map(risks))))
    return pd.DataFrame(rows, columns=["grouping", "concordance"])
