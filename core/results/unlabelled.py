"""Calls for the samples of a run's cohort that have no label."""

from functools import lru_cache
from typing import TYPE_CHECKING

import pandas as pd

from ..common.errors import InputError
from ..runs.folder import Run
from ..runs.logits import default_model
from .options import Models

if TYPE_CHECKING:
    from ..prediction.scoring import Prediction


def has_unlabelled(run: Run) -> bool:
    return bool(run.whole_cohort().labels.isna().any())


@lru_cache(4)
def unlabelled_prediction(run: Run, model: str) -> Prediction:
    """The final model's calls, under the same checks as new patients'."""
    from ..prediction.predictor import final_predictor  # They need torch.
    from ..prediction.scoring import predict

    if not has_unlabelled(run):
        raise InputError(f"Every sample of the cohort '{run.settings.cohort}' has a label.")
    cohort = run.whole_cohort()
    cohort = cohort.with_features({name: layer.values.columns for name, layer in run.cohort().layers.items()})
    cohort = cohort.take(cohort.ids[cohort.labels.isna()])
    empty = [name for name, layer in cohort.layers.items() if layer.values.empty]
    return predict(final_predictor(run, model), cohort.without(empty))


def unlabelled(run: Run, models: Models = ()) -> pd.DataFrame:
    """The table of `predict`, from the stack unless a model is named."""
    return pd.concat(
        unlabelled_prediction(run, model).calls.assign(model=model)
        for model in models or [default_model(run)]
    )
