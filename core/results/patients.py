"""Views of a run's patients: where the models place them, and how long they live."""

import numpy as np
import pandas as pd

from ..cohort.store import read_cohort
from ..common.errors import InputError
from ..evaluation.survival import kaplan_meier
from ..runs.folder import Run
from ..runs.logits import finished
from .options import Sample, Without
from .performance import predictions


def embedding_map(run: Run, model: str) -> pd.DataFrame:
    """Rows of `sample, label, predicted, x, y`, each from the first repeat's model that had not seen it.

    Each fold's model has axes of its own, so the folds are mapped onto the first by least squares.
    """
    run.require_weights()
    calls = predictions(run, finished(run, [model])).query("repeat == 1")
    fits = [fit for fit in run.folds(model) if fit.repeat == 1 and (calls["fold"] == fit.fold).any()]
    spaces = {fit.fold: run.table("embedding", fit).set_index("sample") for fit in fits}
    first, parts = spaces[fits[0].fold], []
    for fold, space in spaces.items():
        shared = space.index.intersection(first.index)
        mapping = np.linalg.lstsq(space.loc[shared], first.loc[shared], rcond=1e-4)[0]
        parts.append(space.loc[calls.loc[calls["fold"] == fold, "sample"]] @ mapping)
    points = pd.concat(parts).reindex(columns=[0, 1], fill_value=0).set_axis(["x", "y"], axis=1)
    return calls[["sample", "label", "predicted"]].join(points, on="sample")


def survival_by_call(run: Run, model: str) -> pd.DataFrame:
    """Rows of `group, time, event`, one for each patient, grouped by her commonest out-of-fold call."""
    cohort = read_cohort(run.cohort_id)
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


def evidence(run: Run, model: str, sample: Sample = "", without: Without = ()) -> pd.DataFrame:
    """What each feature adds to one patient's call."""
    from ..runs.probing import Patient  # It needs torch.

    return Patient.of(run, model, sample, without).evidence()
