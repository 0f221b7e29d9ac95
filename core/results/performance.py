"""A run's out-of-fold calls, and their scores. Nothing here needs torch."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import softmax

from ..cohort.batches import inseparable
from ..common.errors import InputError
from ..evaluation.calls import PROBABILITY, Calls
from ..evaluation.curves import curves
from ..evaluation.metrics import beats_chance, class_scores, fold_scores, summarise
from ..evaluation.subsets import subset_key
from ..models.registry import title
from ..runs.folder import Run
from ..runs.logits import LOGIT, find_class, finished, shown_layers, stored_logits
from .options import Models, Subtype, Without


def predictions(
    run: Run,
    models: Models = (),
    without: Without = (),
    subtype: Subtype = None,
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
    return calls if subtype is None else calls[calls["label"] == find_class(run, subtype)]


def metrics(run: Run, models: Models = (), without: Without = ()) -> pd.DataFrame:
    """`model, metric, mean, sd, folds, worst`, over the test folds."""
    table = summarise(fold_scores(predictions(run, models, without)))
    return table.assign(warning=run.borrowed) if run.borrowed else table


def folds(run: Run, models: Models = (), without: Without = ()) -> pd.DataFrame:
    """Rows of `model, repeat, fold, metric, value`, and the group that a fold held out, if any."""
    calls = predictions(run, models, without)
    return fold_scores(calls).merge(calls.filter(["repeat", "fold", "held_out"]).drop_duplicates())


def classes(run: Run, models: Models = (), without: Without = ()) -> pd.DataFrame:
    """Each class's precision, recall, F1 and areas under its curves."""
    return class_scores(predictions(run, models, without))


def class_curves(run: Run, model: str, without: Without = ()) -> pd.DataFrame:
    """The points of each class's ROC and precision–recall curves."""
    return curves(Calls.from_table(predictions(run, [model], without)))


@lru_cache(64)
def doubt(run: Run, model: str) -> str:
    """Why the model's markers and edges are not to be trusted. It is blank if they may be."""
    if run.settings.shuffle_labels:
        return "The labels were shuffled in this run"
    if not beats_chance(Calls.from_table(predictions(run, [model])), run.settings.repeats):
        return f"{title(model)} is not clearly better than chance in this run"
    return ""


@lru_cache(16)
def caveats(run: Run) -> list[str]:
    """What undermines every score and marker of the run."""
    by_batch = inseparable(replace(run.cohort(), roles=run.whole_cohort().roles))
    return [text for text in (run.borrowed, by_batch) if text]


def shuffled_models(run: Run) -> list[str]:
    """The finished models that were trained on shuffled labels."""
    return [
        model
        for model in run.finished_models()
        if run.settings.shuffle_labels or run.variants.get(model, {}).get("shuffled")
    ]
