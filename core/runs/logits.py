"""The logits that a run's finished models stored, and which models, layers and classes have them."""

from collections.abc import Collection, Sequence
from functools import lru_cache

import pandas as pd

from ..common.errors import InputError
from ..common.wording import listing
from ..evaluation.subsets import layer_subsets, subset_key
from ..models.registry import entry
from .folder import Fit, Run

LOGIT = "z:"
DEFAULT_MODEL = "stack"


@lru_cache(32)
def stored_logits(run: Run, model: str) -> pd.DataFrame:
    """Every fold's logits of a finished model. They never change, so callers share the table."""
    tables = [run.table("logits", fit).assign(repeat=fit.repeat, fold=fit.fold) for fit in run.folds(model)]
    return pd.concat(tables, ignore_index=True)


def out_of_fold_logits(run: Run, model: str) -> dict[tuple[str, ...], pd.DataFrame]:
    """Samples × classes raw test logits, for each subset of layers."""
    logits = stored_logits(run, model).query("role == 'test'").set_index("sample")
    columns = [LOGIT + name for name in run.classes]
    return {
        subset: logits.loc[logits["layers"] == subset_key(subset), columns]
        for subset in layer_subsets(run.layers_of(model))
    }


def finished(run: Run, models: Sequence[str]) -> list[str]:
    """The models asked for, or all that have finished if none is."""
    ready = run.finished_models()
    for model in models:
        entry(model)
        if model not in run.settings.models:
            raise InputError(
                f"The run '{run.name}' has no model '{model}'. It has {listing(run.settings.models, 30)}."
            )
        if model not in ready:
            raise InputError(f"The model '{model}' has not finished its folds in the run '{run.name}'.")
    if not ready:
        raise InputError(f"No model has finished its folds in the run '{run.name}'.")
    return list(dict.fromkeys(models)) or ready


def shown_layers(run: Run, model: str, without: Collection[str]) -> tuple[str, ...]:
    """The model's layers less these. The run must have kept logits for that subset."""
    if unknown := [layer for layer in without if layer not in run.layers]:
        raise InputError(f"There is no layer {listing(unknown)}. The layers are {listing(run.layers, 20)}.")
    shown = tuple(sorted(set(run.layers_of(model)).difference(without)))
    if not shown:
        raise InputError("At least one layer has to remain.")
    if shown not in layer_subsets(run.layers_of(model)):
        raise InputError(
            f"With {len(run.layers)} layers a run keeps results only for all, all but one, and each alone."
        )
    return shown


def patient_fit(run: Run, model: str, sample: str) -> Fit:
    """The first fold that tested this sample, and so did not train on it."""
    logits = stored_logits(run, finished(run, [model])[0])
    if (rows := logits[(logits["sample"] == sample) & (logits["role"] == "test")]).empty:
        raise InputError(
            f"No fold of this run tested '{sample}'. Its ids are like {listing(run.cohort().ids[:2])}."
        )
    return Fit(model, int(rows["repeat"].iloc[0]), int(rows["fold"].iloc[0]))


def default_model(run: Run) -> str:
    return DEFAULT_MODEL if DEFAULT_MODEL in run.settings.models else finished(run, [])[0]


def find_class(run: Run, name: str) -> str:
    """The run's class of this name, in any letter case."""
    matches = (
        [name]
        if name in run.classes
        else [known for known in run.classes if known.casefold() == name.strip().casefold()]
    )
    if len(matches) != 1:
        raise InputError(f"There is no class '{name}'. The classes are {listing(run.classes, 20)}.")
    return matches[0]
