"""Calibration for a model that learns from every training patient: by twins that each leave some out."""

import copy
from collections.abc import Callable

import numpy as np
import pandas as pd

from ..cohort.cohort import Cohort
from ..evaluation.splits import deal_folds
from .base import Model, Subset

# No further twin is fitted once this many patients have been scored.
ENOUGH_TO_CALIBRATE = 100


def twin_logits[M: Model](
    model: M, cohort: Cohort, count: int, learn: Callable[[M, Cohort, Cohort | None], None]
) -> dict[Subset, pd.DataFrame]:
    """Fit twins on `count` inner folds and then the model itself, and return the twins' held-out logits.

    `learn(model, training, held)` is given the held patients for the first twin alone, to draw its curves.
    """
    if not model.calibrates_:
        learn(model, cohort, None)
        return model.subset_logits(cohort.take([]))
    folds, parts = deal_folds(cohort.samples, count, model.seed), list[dict[Subset, pd.DataFrame]]()
    for fold in np.unique(folds):
        twin, held = copy.copy(model), cohort.take(cohort.ids[folds == fold])
        twin.notes_ = []
        learn(twin, cohort.take(cohort.ids[folds != fold]), None if parts else held)
        parts.append(twin.subset_logits(held))
        if (folds <= fold).sum() >= ENOUGH_TO_CALIBRATE:
            break
    learn(model, cohort, None)
    return {subset: pd.concat([part[subset] for part in parts]).sort_index() for subset in parts[0]}
