"""What a run's stored logits say about missing layers and the cost of assays. Nothing here needs torch."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache, reduce

import numpy as np
import pandas as pd
from scipy.special import softmax

from ..errors import InputError, listing
from ..evaluation.calibration import calibration_error
from ..evaluation.calls import PROBABILITY, Calls
from ..evaluation.comparison import corrected_test
from ..evaluation.conformal import LEVEL, cutoffs, prediction_sets
from ..evaluation.metrics import score
from ..evaluation.staging import BySubset, best_policies, next_assay
from ..evaluation.subsets import MOST_LAYERS_FOR_ALL_SUBSETS, layer_subsets, subset_key
from .folder import Fit, Run, list_runs
from .results import LOGIT, finished, predictions, shown_layers, stored_logits

SURE = 0.9
BUDGETS = 13
SUBSET_SCORES = ("accuracy", "macro_f1", "pooled_ece")


def subset_scores(run: Run, models: Sequence[str] = ()) -> pd.DataFrame:
    """Rows of `model, layers, accuracy, macro_f1, ece`, their `_sd` between folds, and `pooled_ece`.

    They are of the `patients` who have one of those layers; the `uncalled` have none. The columns that start
    with `whole_` score the same patients from every layer.
    """
    return pd.concat([_subset_scores(run, model) for model in finished(run, models)], ignore_index=True)


def masking_study(run: Run) -> Run | None:
    """The newest study of training-time masking on this run's folds and layers."""
    studies = (
        other for other in list_runs()[0] if other.settings.study == "masking" and other.layers == run.layers
    )
    return next((other for other in studies if other.same_folds(run)), None)


def changed_calls(run: Run, model: str, without: Collection[str]) -> pd.DataFrame:
    """Rows of `sample, repeat, label, before, after` for the calls that change without these layers."""
    keys = ["sample", "repeat", "fold", "label"]
    before, after = (predictions(run, [model], hidden)[[*keys, "predicted"]] for hidden in ((), without))
    table = before.rename(columns={"predicted": "before"}).merge(after.rename(columns={"predicted": "after"}))
    return table[table["before"] != table["after"]].drop(columns="fold")


def patient_fit(run: Run, model: str, sample: str) -> Fit:
    """The first fold that tested this sample, and so did not train on it."""
    logits = stored_logits(run, finished(run, [model])[0])
    if (rows := logits[(logits["sample"] == sample) & (logits["role"] == "test")]).empty:
        raise InputError(
            f"No fold of this run tested '{sample}'. Its ids are like {listing(run.cohort().ids[:2])}."
        )
    return Fit(model, int(rows["repeat"].iloc[0]), int(rows["fold"].iloc[0]))


def patient_subsets(run: Run, model: str, sample: str, level: float = LEVEL) -> pd.DataFrame:
    """Rows of `layers, predicted, set, p:<class>` for each subset of the layers that the sample has."""
    fit, has = patient_fit(run, model, sample), run.cohort().presence().loc[sample]
    tables, rows = _fold_tables(run, fit), []
    for subset in layer_subsets(run.layers_of(model)):
        if has[list(subset)].all() and sample in (test := tables["test", subset]).index:
            probabilities = test.loc[[sample]].to_numpy()
            members = prediction_sets(
                probabilities, cutoffs(_calls(run, tables["held_out", subset]), level, by_class=False)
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


def assay_advice(run: Run, model: str, sample: str, without: Collection[str]) -> pd.DataFrame:
    """What each layer that she lacks, or that is hidden, may add. Her values in those layers are not used."""
    fit, has = patient_fit(run, model, sample), run.cohort().presence().loc[sample]
    shown = shown_layers(run, model, {*without, *has.index[~has]})
    probabilities = _fold_tables(run, fit)["test", shown].loc[sample].to_numpy()
    return next_assay(_complete(run, fit, "held_out"), shown, probabilities, SURE)


def staged_costs(run: Run, model: str, prices: Mapping[str, float]) -> pd.DataFrame:
    """Rows of `repeat, fold, budget, kind, policy, cost, accuracy`, for the patients who have every layer."""
    layers = run.layers_of(finished(run, [model])[0])
    if not 1 < len(layers) <= MOST_LAYERS_FOR_ALL_SUBSETS:
        raise InputError(
            f"Staging needs a run with 2 to {MOST_LAYERS_FOR_ALL_SUBSETS} layers, and this has {len(layers)}."
        )
    if set(prices) != set(layers) or not all(0 <= price < np.inf for price in prices.values()):
        raise InputError(f"Give a price of zero or more for each of the layers {listing(layers)}.")
    budgets = np.unique(np.linspace(min(prices.values()), sum(prices.values()), BUDGETS).round(9))
    tables = [
        best_policies(_complete(run, fit, "held_out"), _complete(run, fit, "test"), prices, budgets).assign(
            repeat=fit.repeat, fold=fit.fold
        )
        for fit in run.folds(model)
    ]
    return pd.concat(tables, ignore_index=True)


def complete_patients(run: Run, model: str) -> tuple[int, float]:
    """How many tested patients have every layer, and the accuracy for them, as a mean over folds."""
    every = tuple(sorted(run.layers_of(model)))
    patients = set().union(*(_complete_ids(run, fit, "test") for fit in run.folds(model)))
    return len(patients), float(
        np.mean([_complete(run, fit, "test")[every].correct.mean() for fit in run.folds(model)])
    )


def staging_policies(folds: pd.DataFrame) -> pd.DataFrame:
    """Rows of `budget, kind, policy, folds, cost, accuracy`: each policy, in the folds that chose it."""
    table = folds.groupby(["budget", "kind", "policy"], as_index=False).agg(
        folds=("accuracy", "size"), cost=("cost", "mean"), accuracy=("accuracy", "mean")
    )
    return table.sort_values(["budget", "kind", "folds"], ascending=[True, False, False], ignore_index=True)


def staging_summary(run: Run, folds: pd.DataFrame) -> pd.DataFrame:
    """For each budget: each kind's policies, their mean cost and accuracy, and a test of the gap.

    Each fold chooses for itself. One policy for all would have been chosen with other folds' test patients.
    """
    rows = []
    for budget, table in folds.groupby("budget"):
        row = {"budget": budget}
        for kind, own in table.groupby("kind"):
            row |= {f"{kind}_policy": _policies(own["policy"]), f"{kind}_cost": own["cost"].mean()}
            row |= {f"{kind}_accuracy": own["accuracy"].mean(), f"{kind}_sd": own["accuracy"].std()}
            row[f"{kind}_policies"] = own["policy"].nunique()
        staged, fixed = (
            table.loc[table["kind"] == kind, "accuracy"].to_numpy() for kind in ("staged", "fixed")
        )
        # Folds that all test the same patients cannot be tested this way.
        testable = len(staged) > 1 and run.settings.protocol != "published"
        chance = corrected_test(staged - fixed, run.test_to_train())[3] if testable else np.nan
        rows.append(row | {"difference": (staged - fixed).mean(), "p": chance})
    return pd.DataFrame(rows)


def _policies(chosen: pd.Series) -> str:
    if len(counts := chosen.value_counts()) == 1:
        return counts.index[0]
    return "; ".join(f"{policy} ({count} of {len(chosen)} folds)" for policy, count in counts.items())


@lru_cache(64)
def _subset_scores(run: Run, model: str) -> pd.DataFrame:
    subsets, rows = layer_subsets(run.layers_of(model)), []
    whole = {fit: _fold_tables(run, fit)["test", subsets[0]] for fit in run.folds(model)}
    everyone = pd.concat(whole.values()).index.nunique()
    for subset in subsets:
        shown = {fit: table for fit in whole if len(table := _fold_tables(run, fit)["test", subset])}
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
    by_fold = pd.DataFrame([score(_calls(run, table), ranking=False) for table in folds.values()])
    by_fold = by_fold[["accuracy", "macro_f1", "ece"]]
    repeats = [
        pd.concat(table for fit, table in folds.items() if fit.repeat == repeat)
        for repeat in {fit.repeat for fit in folds}
    ]
    pooled = np.mean([calibration_error(*_calls(run, table).claims()) for table in repeats])
    return {**by_fold.mean(), **by_fold.std().add_suffix("_sd"), "pooled_ece": pooled}


@lru_cache(256)
def _fold_tables(run: Run, fit: Fit) -> dict[tuple[str, tuple[str, ...]], pd.DataFrame]:
    """Samples × classes calibrated probabilities, by role and subset of layers."""
    logits = stored_logits(run, fit.model)
    logits = logits[(logits["repeat"] == fit.repeat) & (logits["fold"] == fit.fold)]
    raw = logits[[LOGIT + name for name in run.classes]].to_numpy() / logits[["temperature"]].to_numpy()
    table = pd.DataFrame(softmax(raw, axis=1), logits["sample"])
    places = logits.groupby(["role", "layers"]).indices
    subsets = layer_subsets(run.layers_of(fit.model))
    return {
        (role, each): table.iloc[places.get((role, subset_key(each)), [])]
        for role in ("held_out", "test")
        for each in subsets
    }


@lru_cache(256)
def _complete(run: Run, fit: Fit, role: str) -> BySubset:
    ids = _complete_ids(run, fit, role)
    tables = _fold_tables(run, fit).items()
    return {subset: _calls(run, table.loc[ids]) for (own, subset), table in tables if own == role}


def _complete_ids(run: Run, fit: Fit, role: str) -> pd.Index:
    tables = (table for (own, _), table in _fold_tables(run, fit).items() if own == role)
    ids = reduce(pd.Index.intersection, (table.index for table in tables))
    if ids.empty:
        raise InputError("Too few to say: this needs patients who have every layer, and a fold has none.")
    return ids


def _calls(run: Run, table: pd.DataFrame) -> Calls:
    return Calls(run.classes, table.to_numpy(), _truth(run).reindex(table.index).to_numpy(dtype=int))


@lru_cache(8)
def _truth(run: Run) -> pd.Series:
    return run.table("labels")["label"].map(run.classes.index)
