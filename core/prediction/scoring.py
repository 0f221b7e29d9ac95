"""From new patients' measurements to a call, a deferral or a refusal for each."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..cohort.cohort import Cohort, Layer
from ..common.errors import InputError
from ..common.wording import counted, listing
from ..evaluation.calls import PROBABILITY, Calls
from ..evaluation.conformal import LEVEL, cutoffs, prediction_sets
from ..evaluation.subsets import nearest_subset
from ..explain.attribution import patient_evidence
from ..models.differentiable import Differentiable
from . import checks
from .overlap import trained_on
from .predictor import Predictor

SHOWN = 3
# A model that was refitted on a file's features must keep this share of its lead over guessing.
LEAST_LEAD = 0.5
UNLIKE_EVERY_CLASS = "It is unlike every class that the model was trained on, and may be of another."


@dataclass(frozen=True, eq=False)
class Prediction:
    """`calls` has `sample, status, predicted, p:<class>, set, layers`, the evidence and a `reason`.

    `status` is called, deferred (more than one class remains, or none is like her) or refused. `filled` is
    the share of her values that were blank, and `trained_on` whether the model learnt from her. `predictor`
    is the one that made the calls, which may be a refitted one, and `seen` the patients as it saw them.
    """

    calls: pd.DataFrame
    notes: list[str]
    predictor: Predictor
    seen: Cohort
    by_rank: bool


def predict(
    predictor: Predictor,
    cohort: Cohort,
    *,
    align: bool = False,
    by_rank: bool = False,
    batch: str = "",
    level: float = LEVEL,
) -> Prediction:
    """Score a cohort from `read_newcomers`. Only with `align` does a call depend on the other patients.

    `batch` is the training batch that all of them were measured in, if any.
    """
    if align + by_rank + bool(batch) > 1:
        raise InputError(
            "Choose one of --align, --by-rank and --batch: each puts the values on the training scale."
        )
    whole, measured = predictor, cohort
    if batch:
        cohort = _in_batch(predictor, cohort, batch)
    predictor, notes = whole.for_features(cohort, by_rank=by_rank)
    model = predictor.model
    used = replace(
        cohort, layers={name: cohort.layers[name] for name in model.scaler_.layers if name in cohort.layers}
    )
    checked = (checks.aligned if align else checks.by_rank if by_rank else checks.as_measured)(
        predictor, used
    )
    given, reasons = checked.cohort.layers, checked.reasons
    layers = {
        name: replace(layer, values=layer.values.reindex(columns=model.scaler_.moments[name].index))
        for name, layer in given.items()
    }
    cohort = replace(checked.cohort, layers=layers)
    reasons[~cohort.presence().any(axis=1)] = "It has no layer that the model uses."
    if model is not whole.model:
        reasons = _too_weak(whole, predictor, cohort).mask(lambda weak: weak == "", reasons)
    columns = ["status", "predicted", *(PROBABILITY + name for name in model.classes_), "set", "layers"]
    calls = pd.DataFrame(columns=[*columns, "evidence_for", "evidence_against"])
    if (accepted := reasons == "").any():
        calls, expected = _calls(predictor, cohort.take(cohort.ids[accepted]), level)
        notes += expected
    notes += checked.notes
    if (
        predictor.batches
        and not (align or by_rank)
        and (unknown := ~cohort.batches.isin(predictor.batches)).any()
    ):
        notes.append(
            f"{counted(int(unknown.sum()), 'sample(s) [is|are]')} of no batch that the model knows, so no "
            "batch's shift was taken off. If they are of one of its batches, name it with --batch."
        )
    calls = calls.reindex(cohort.ids)
    calls["filled"], said = _filled(cohort, given, accepted)
    calls["trained_on"] = whole.training is not None and trained_on(
        checked.cohort if align else measured, whole.training
    )
    if len(seen := cohort.ids[calls["trained_on"]]):
        samples = counted(len(seen), "sample(s), so [its call says|their calls say]")
        said.append(f"The model was trained on {samples} nothing of its accuracy: {listing(seen, 10)}.")
    notes += said
    calls = calls.assign(status=calls["status"].where(accepted, "refused"), reason=reasons)
    calls.loc[calls["status"] == "deferred", "reason"] = (
        f"More than one class cannot be ruled out at {level:.0%}."
    )
    # Another platform's ranks lie far from every class, so that check would defer them all.
    if not by_rank:
        unlike = checks.unlike_every_class(predictor, checked.cohort) & accepted
        calls.loc[unlike, ["status", "reason"]] = "deferred", UNLIKE_EVERY_CLASS
    return Prediction(calls.reset_index(names="sample"), notes, predictor, cohort, by_rank)


def _in_batch(predictor: Predictor, cohort: Cohort, batch: str) -> Cohort:
    known = {name.casefold(): name for name in predictor.batches}
    if (name := known.get(batch.strip().casefold())) is None:
        others = f"It knows {listing(known.values(), 20)}." if known else "It corrects for none."
        raise InputError(f"The model has no shift for the batch '{batch}'. {others}")
    return replace(cohort, samples=cohort.samples.assign(batch=name), roles={"batch": "batch"})


def headline(calls: pd.DataFrame) -> str:
    """How many samples were called, deferred and refused, in a sentence."""
    if len(calls) == 1 and (only := calls.iloc[0])["status"] == "called":
        return (
            f"{only['sample']} is called {only['predicted']}, at {only[PROBABILITY + only['predicted']]:.0%}."
        )
    counts = calls["status"].value_counts().reindex(["called", "deferred", "refused"], fill_value=0)
    reasons = calls.loc[calls["status"] == "refused", "reason"].mode()
    verbs = {"called": "got a call", "deferred": "[is|are] deferred as unsure", "refused": "[is|are] refused"}
    parts = [counted(counts[status], f"sample(s) {verb}") for status, verb in verbs.items() if counts[status]]
    return "; ".join(parts) + "." + (f" The commonest reason: {reasons[0]}" if len(reasons) else "")


def _subsets(predictor: Predictor, cohort: Cohort) -> np.ndarray:
    """For each patient, the place in the predictor's record of the set of layers that is nearest to hers."""
    layers = predictor.model.scaler_.layers
    present = cohort.presence().reindex(columns=layers, fill_value=False).to_numpy(dtype=bool)
    return nearest_subset(present, np.array([np.isin(layers, subset) for subset in predictor.record]))


def _too_weak(whole: Predictor, refitted: Predictor, cohort: Cohort) -> pd.Series:
    """For each patient, a reason if the features that her files share with the model cannot carry a call."""
    before, after = (
        np.array([_balanced_accuracy(calls) for calls in each.record.values()])[_subsets(each, cohort)]
        for each in (whole, refitted)
    )
    chance = 1 / len(whole.model.classes_)
    reasons = [
        "The features that its files share with the model cannot carry a call: on them its balanced "
        f"accuracy is {ours:.0%}, against {full:.0%} on all of them and {chance:.0%} by guessing. Check that "
        "the files name the features as in training."
        if ours - chance < LEAST_LEAD * (full - chance)
        else ""
        for full, ours in zip(before, after, strict=True)
    ]
    return pd.Series(reasons, cohort.ids)


def _balanced_accuracy(calls: Calls) -> float:
    return pd.Series(calls.correct).groupby(calls.truth).mean().mean()


def _filled(cohort: Cohort, given: Mapping[str, Layer], accepted: pd.Series) -> tuple[pd.Series, list[str]]:
    """Each patient's share of blanks among the model's features in her files, and a note for each layer."""
    blanks, cells, notes = pd.Series(0, cohort.ids), pd.Series(0, cohort.ids), []
    for name, layer in cohort.layers.items():
        blank = layer.values.loc[:, layer.values.columns.isin(given[name].values.columns)].isna()
        blanks[blank.index] += blank.sum(axis=1)
        cells[blank.index] += blank.shape[1]
        shares = blank.mean(axis=1)[accepted[blank.index]].sort_values(ascending=False, kind="stable")
        if len(shares := shares[shares > 0]):
            filling = "were taken as not detected" if layer.undetected_gaps else "took their training means"
            worst = listing(f"{sample} ({share:.1%})" for sample, share in shares.items())
            notes.append(
                f"In '{name}', blank values of {counted(len(shares), 'sample(s)')} {filling}: {worst}."
            )
    return blanks / cells.clip(lower=1), notes


def _calls(predictor: Predictor, cohort: Cohort, level: float) -> tuple[pd.DataFrame, list[str]]:
    """The accepted patients' rows, and a note on the accuracy to expect for each set of layers among them."""
    model, subsets = predictor.model, list(predictor.record)
    inputs, probabilities = model.inputs(cohort), model.predict_proba(cohort)
    nearest = _subsets(predictor, cohort)
    least = np.array([cutoffs(predictor.record[subset], level, by_class=False) for subset in subsets])[
        nearest
    ]
    sets, best = prediction_sets(probabilities, least), probabilities.argmax(axis=1)
    table = pd.DataFrame(
        {"status": np.where(sets.sum(axis=1) > 1, "deferred", "called"), "predicted": model.classes_[best]},
        cohort.ids,
    )
    table[[PROBABILITY + name for name in model.classes_]] = probabilities
    table["set"] = ["; ".join(model.classes_[row]) for row in sets]
    table["layers"] = [" + ".join(np.array(model.scaler_.layers)[row]) for row in inputs.present]
    table["evidence_for"] = table["evidence_against"] = ""
    if isinstance(model, Differentiable):
        names = np.array(feature_names(predictor))
        evidence = patient_evidence(model, inputs, best)
        for column, signed in ("evidence_for", evidence), ("evidence_against", -evidence):
            table[column] = [
                "; ".join(names[[n for n in np.argsort(-row)[:SHOWN] if row[n] > 0]]) for row in signed
            ]
    if predictor.caveat:
        return table, [predictor.caveat]
    notes = []
    for number in np.unique(nearest):
        record, layers = (
            predictor.record[subsets[number]],
            np.intersect1d(subsets[number], model.scaler_.layers),
        )
        notes.append(
            f"From {' + '.join(layers)}, cross-validation in the training cohort got "
            f"{record.correct.sum():,} of {len(record.truth):,} calls right ({record.correct.mean():.0%})."
        )
    return table, notes


def feature_names(predictor: Predictor) -> list[str]:
    """The model's features in order, each as its symbol and layer."""
    return [
        f"{predictor.symbols[layer][name]} ({layer})"
        for layer, moments in predictor.model.scaler_.moments.items()
        for name in moments.index
    ]
