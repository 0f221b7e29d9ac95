"""What a run says about missing layers and worse data, for the cohort and for one patient."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated

import numpy as np
import pandas as pd

from ..common.settings import option
from ..evaluation.calibration import calibration_error
from ..evaluation.calls import PROBABILITY
from ..evaluation.comparison import COLUMNS, compare
from ..evaluation.conformal import LEVEL, cutoffs, prediction_sets
from ..evaluation.metrics import fold_scores, score, summarise
from ..evaluation.staging import next_assay
from ..evaluation.subsets import layer_subsets
from ..runs.folder import Fit, Run, list_runs
from ..runs.logits import finished, patient_fit, shown_layers
from .folds import as_calls, complete_calls, fold_probabilities
from .options import Level, Models, Sample, Without
from .performance import predictions

SURE = 0.9
SUBSET_SCORES = ("accuracy", "macro_f1", "pooled_ece")


def subset_scores(run: Run, models: Models = ()) -> pd.DataFrame:
    """Rows of `model, layers, accuracy, macro_f1, ece`, their `_sd` between folds, and `pooled_ece`.

    They are of the `patients` who have one of those layers; the `uncalled` have none. The columns that start
    with `whole_` score the same patients from every layer.
    """
    return pd.concat([_subset_scores(run, model) for model in finished(run, models)], ignore_index=True)


@lru_cache(64)
def layer_gain(run: Run, model: str) -> pd.DataFrame:
    """The paired test of all layers against the best one alone, `b`. With one layer it is empty."""
    layers, scores = run.layers_of(model), _subset_scores(run, model)
    # A layer that many patients lack cannot stand in for the others, however well it does for the rest.
    alone = scores[scores["layers"].isin(layers) & (scores["uncalled"] <= scores["patients"] / 10)]
    if len(layers) < 2 or alone.empty:
        return pd.DataFrame(columns=COLUMNS)
    best = alone.loc[alone["accuracy"].idxmax(), "layers"]
    calls = {"": predictions(run, [model]), best: predictions(run, [model], set(layers) - {best})}
    return compare(calls, "accuracy", run.test_to_train(), [("", best)])


def masking_study(run: Run) -> Run | None:
    """The newest study of training-time masking on this run's folds and layers."""
    studies = (
        other for other in list_runs()[0] if other.settings.study == "masking" and other.layers == run.layers
    )
    return next((other for other in studies if other.same_folds(run)), None)


def changed_calls(run: Run, model: str, without: Without = ()) -> pd.DataFrame:
    """Rows of `sample, repeat, label, before, after` for the calls that change without these layers."""
    keys = ["sample", "repeat", "fold", "label"]
    before, after = (predictions(run, [model], hidden)[[*keys, "predicted"]] for hidden in ((), without))
    table = before.rename(columns={"predicted": "before"}).merge(after.rename(columns={"predicted": "after"}))
    return table[table["before"] != table["after"]].drop(columns="fold")


def degraded(
    run: Run,
    model: str,
    without: Without = (),
    removed: Annotated[float, option("The share of the features to hide at random.", (0, 1))] = 0.0,
    noise: Annotated[float, option("Noise to add, in standard deviations.", (0, 100))] = 0.0,
) -> pd.DataFrame:
    """The metrics of the first repeat, on data that were made worse."""
    from ..runs.probing import degraded_predictions  # It needs torch.

    calls = degraded_predictions(run, model, without, removed, noise)
    return summarise(fold_scores(calls)).drop(columns="model")


def patient_subsets(run: Run, model: str, sample: Sample = "", level: Level = LEVEL) -> pd.DataFrame:
    """Rows of `layers, predicted, set, p:<class>` for each subset of the layers that the sample has."""
    fit, has = patient_fit(run, model, sample), run.cohort().presence().loc[sample]
    tables, rows = fold_probabilities(run, fit), []
    for subset in layer_subsets(run.layers_of(model)):
        if has[list(subset)].all() and sample in (test := tables["test", subset]).index:
            probabilities = test.loc[[sample]].to_numpy()
            members = prediction_sets(
                probabilities, cutoffs(as_calls(run, tables["held_out", subset]), level, by_class=False)
            )
            classes = np.array(run.classes)
            rows.append(
                (
                    " + ".join(subset),
                    classes[probabilities.argmax()],
                    "; ".join(classes[members[0]]),
                    *probabilities[0],
                )
            )
    return pd.DataFrame(
        rows, columns=["layers", "predicted", "set", *(PROBABILITY + name for name in run.classes)]
    )


def assay_advice(run: Run, model: str, sample: Sample = "", without: Without = ()) -> pd.DataFrame:
    """What each layer that she lacks, or that is hidden, may add. Her values in those layers are not used."""
    fit, has = patient_fit(run, model, sample), run.cohort().presence().loc[sample]
    shown = shown_layers(run, model, {*without, *has.index[~has]})
    probabilities = fold_probabilities(run, fit)["test", shown].loc[sample].to_numpy()
    return next_assay(complete_calls(run, fit, "held_out"), shown, probabilities, SURE)


@lru_cache(64)
def _subset_scores(run: Run, model: str) -> pd.DataFrame:
    subsets, rows = layer_subsets(run.layers_of(model)), []
    whole = {fit: fold_probabilities(run, fit)["test", subsets[0]] for fit in run.folds(model)}
    everyone = pd.concat(whole.values()).index.nunique()
    for subset in subsets:
        shown = {fit: table for fit in whole if len(table := fold_probabilities(run, fit)["test", subset])}
        if not shown:
            continue
        patients = pd.concat(shown.values()).index.nunique()
        same = _scores(run, {fit: whole[fit].loc[table.index] for fit, table in shown.items()})
        rows.append(
            {"model": model, "layers": " + ".join(subset)}
            | _scores(run, shown)
            | {"patients": patients, "uncalled": everyone - patients}
            | {f"whole_{name}": same[name] for name in SUBSET_SCORES}
        )
    return pd.DataFrame(rows)


def _scores(run: Run, folds: Mapping[Fit, pd.DataFrame]) -> dict[str, float]:
    by_fold = pd.DataFrame([score(as_calls(run, table), ranking=False) for table in folds.values()])
    by_fold = by_fold[["accuracy", "macro_f1", "ece"]]
    repeats = [
        pd.concat(table for fit, table in folds.items() if fit.repeat == repeat)
        for repeat in {fit.repeat for fit in folds}
    ]
    pooled = np.mean([calibration_error(*as_calls(run, table).claims()) for table in repeats])
    return {**by_fold.mean(), **by_fold.std().add_suffix("_sd"), "pooled_ece": pooled}
