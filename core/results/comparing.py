"""Tests between models of one run, or of runs that share their folds."""

from collections.abc import Sequence
from typing import Annotated

import pandas as pd

from ..common.errors import InputError
from ..common.settings import option
from ..evaluation.comparison import compare
from ..models.registry import base_model, title
from ..runs.folder import Run
from ..runs.logits import finished
from .options import Models
from .performance import predictions

Metric = Annotated[str, option("The score that is tested.")]


def comparisons(runs: Sequence[Run], metric: str = "accuracy", models: Sequence[str] = ()) -> pd.DataFrame:
    """Every pair of finished models or, in a study, each variant against its original."""
    first = runs[0]
    for run in runs[1:]:
        if not run.same_folds(first):
            raise InputError(
                f"The runs '{first.name}' and '{run.name}' differ in their cohort, labels or folds, so their "
                "scores are not paired. Repeat one of them with the other's protocol and seed."
            )
    tables = {
        title(model) if len(runs) == 1 else f"{run.name} · {title(model)}": predictions(run, [model])
        for run in runs
        for model in finished(run, [name for name in models if len(runs) == 1 or name in run.settings.models])
    }
    pairs = None
    if len(runs) == 1 and first.variants:
        pairs = [(title(model), title(base_model(model))) for model in first.variants]
        pairs = [pair for pair in pairs if set(pair) <= set(tables)]
    return compare(tables, metric, first.test_to_train(), pairs)


def model_comparisons(run: Run, models: Models = (), metric: Metric = "accuracy") -> pd.DataFrame:
    """`comparisons` within one run."""
    return comparisons([run], metric, models)
