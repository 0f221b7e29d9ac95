"""Choose a model's settings inside its training fold."""

from typing import Any

import numpy as np
import optuna
import pandas as pd
from sklearn.base import clone

from ..cohort.cohort import Cohort
from ..common.errors import InputError
from ..common.settings import settings_of
from ..evaluation.splits import deal_folds
from .base import Model

INNER_FOLDS = 3


def tune(model: Model, training: Cohort, trials: int) -> dict[str, Any]:
    """The values with the least log-loss over inner folds. The defaults go first; changed settings stay."""
    space = {
        name: [declared.default, *declared.tries]
        for name, declared in settings_of(model).items()
        if declared.tries and getattr(model, name) == declared.default
    }
    folds = deal_folds(training.samples, INNER_FOLDS, model.seed)
    splits = [
        (training.take(training.ids[folds != fold]), training.take(training.ids[folds == fold]))
        for fold in range(INNER_FOLDS)
    ]
    tried: dict[str, float] = {}

    def objective(trial: optuna.Trial) -> float:
        values = {name: trial.suggest_categorical(name, choices) for name, choices in space.items()}
        if str(values) not in tried:
            tried[str(values)] = sum(
                _loss(clone(model).set_params(**values).fit(inner), held) for inner, held in splits
            )
        return tried[str(values)]

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(seed=model.seed % 2**32, n_startup_trials=5)
    )
    study.enqueue_trial({name: choices[0] for name, choices in space.items()})
    try:
        study.optimize(objective, trials)
    except InputError as error:
        raise InputError(f"Tuning cuts the training fold in {INNER_FOLDS}, which failed. {error}") from error
    return study.best_params


def _loss(model: Model, held: Cohort) -> float:
    held = held.measured(model.scaler_.layers)
    truth = pd.Index(model.classes_).get_indexer(held.labels)
    return float(-np.log(model.predict_proba(held)[np.arange(len(held)), truth].clip(1e-12)).sum())
