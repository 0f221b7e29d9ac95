"""Tables read from a run's finished models. Nothing here needs torch."""

from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import softmax

from ..cohort.store import read_cohort
from ..errors import InputError, counted, listing
from ..evaluation.calls import PROBABILITY
from ..evaluation.metrics import fold_scores, summarise
from ..evaluation.subsets import layer_subsets, subset_key
from ..models.registry import entry
from .folder import Run
from .status import status

LOGIT = "z:"
DEFAULT_MODEL = "stack"


def predictions(
    run: Run,
    models: Sequence[str] = (),
    without: Collection[str] = (),
    *,
    calibrated: bool = True,
    role: str = "test",
) -> pd.DataFrame:
    """Out-of-fold calls: `sample, model, repeat, fold, label, predicted` and `p:<class>`.

    With `without`, those layers are masked, and a sample that has no other gets no row. The role
    `held_out` gives each fold's validation patients in place of its test patients.
    """
    tables = []
    for model in finished(run, models):
        logits, shown = stored_logits(run, model), subset_key(shown_layers(run, model, without))
        tables.append(logits[(logits["role"] == role) & (logits["layers"] == shown)].assign(model=model))
    rows = pd.concat(tables, ignore_index=True)
    if rows.empty and role == "test":
        raise InputError("No tested patient has one of these layers, so there is no call to score.")
    raw = rows[[LOGIT + name for name in run.classes]].to_numpy()
    probabilities = softmax(raw / rows[["temperature"]].to_numpy() if calibrated else raw, axis=1)
    calls = rows[["sample", "model", "repeat", "fold"]].join(run.table("labels"), on="sample")
    calls["predicted"] = np.array(run.classes)[raw.argmax(axis=1)]
    calls = calls.join(pd.DataFrame(probabilities, columns=[PROBABILITY + name for name in run.classes]))
    if run.settings.holdout is not None:
        calls = calls.join(run.table("folds").groupby("fold")["held_out"].first(), on="fold")
    return calls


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


def metrics(run: Run, models: Sequence[str] = (), without: Collection[str] = ()) -> pd.DataFrame:
    """`model, metric, mean, sd, folds, worst`, over the test folds."""
    return summarise(fold_scores(predictions(run, models, without)))


def notes(run: Run) -> list[str]:
    """Everything that was left out, filled in or unmatched, from the cohort to the last fit."""
    fits = [fit for fit in run.fits() if run.folder(fit).exists()]
    records = {fit: run.fit_record(fit) for fit in fits}
    from_fits = [note for record in records.values() for note in record["notes"]]
    devices = [record["device"] for fit, record in records.items() if entry(fit.model).uses_gpu]
    if "cpu" in devices and ("cuda" in devices or status(run).device.startswith("GPU")):
        from_fits.append(
            f"{counted(devices.count('cpu'), 'fit(s)')} of networks ran on the CPU, not the GPU."
        )
    return list(dict.fromkeys([*map(str, read_cohort(run.cohort_id).report.notes), *run.notes, *from_fits]))


def fit_details(run: Run, models: Sequence[str] = ()) -> pd.DataFrame:
    """Rows of `model, repeat, fold, training_seconds, device`, and each setting that was tuned."""
    rows = []
    for fit in (fit for model in finished(run, models) for fit in run.folds(model)):
        stored = run.fit_record(fit)
        rows.append(
            vars(fit) | {key: stored[key] for key in ("training_seconds", "device")} | stored["tuned"]
        )
    return pd.DataFrame(rows)


def shuffled_models(run: Run) -> list[str]:
    """The finished models that were trained on shuffled labels."""
    return [
        model
        for model in run.finished_models()
        if run.settings.shuffle_labels or run.variants.get(model, {}).get("shuffled")
    ]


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
