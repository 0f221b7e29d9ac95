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
from ..kinds import KINDS
from ..models.differentiable import Differentiable
from .overlap import trained_on
from .predictor import Predictor
from .profile import FEWEST_TO_ALIGN

SHOWN = 3
# A model that was refitted on a file's features must keep this share of its lead over guessing.
LEAST_LEAD = 0.5


@dataclass(frozen=True, eq=False)
class Prediction:
    """`calls` has `sample, status, predicted, p:<class>, set, layers`, the evidence and a `reason`.

    `status` is called, deferred (the prediction set holds more than one class) or refused. `filled` is the
    share of her values that were blank, and `trained_on` whether the model learnt from her.
    """

    calls: pd.DataFrame
    notes: list[str]


def predict(predictor: Predictor, cohort: Cohort, *, align: bool = False, level: float = LEVEL) -> Prediction:
    """Score a cohort from `read_newcomers`. Only with `align` does a call depend on the other patients."""
    whole = predictor
    predictor, notes = whole.for_features(
        {name: layer.values.columns for name, layer in cohort.layers.items()}
    )
    model, layers, reasons = predictor.model, {}, pd.Series("", cohort.ids)
    given: dict[str, Layer] = {}
    for name, moments in model.scaler_.moments.items():
        if name in cohort.layers:
            values, objections = _checked(predictor, name, cohort.layers[name].values, align=align)
            given[name] = replace(cohort.layers[name], values=values)
            layers[name] = replace(given[name], values=values.reindex(columns=moments.index))
            reasons = reasons.mask(reasons == "", objections.reindex(cohort.ids, fill_value=""))
    cohort = replace(cohort, layers=layers)
    reasons[~cohort.presence().any(axis=1)] = "It has no layer that the model uses."
    if model is not whole.model:
        reasons = _too_weak(whole, predictor, cohort).mask(lambda weak: weak == "", reasons)
    columns = ["status", "predicted", *(PROBABILITY + name for name in model.classes_), "set", "layers"]
    calls = pd.DataFrame(columns=[*columns, "evidence_for", "evidence_against"])
    if (accepted := reasons == "").any():
        calls, expected = _calls(predictor, cohort.take(cohort.ids[accepted]), level)
        notes += expected
    if align:
        shares = pd.Series(next(iter(predictor.record.values())).truth).value_counts(normalize=True)
        mix = ", ".join(f"{model.classes_[number]} {share:.0%}" for number, share in shares.items())
        notes.append(
            f"Alignment assumes that this cohort has about the training mix of classes ({mix}). If it has "
            "not, the calls are biased."
        )
    calls = calls.reindex(cohort.ids)
    calls["filled"], said = _filled(cohort, given, accepted)
    calls["trained_on"] = whole.training is not None and trained_on(
        replace(cohort, layers=given), whole.training
    )
    if len(seen := cohort.ids[calls["trained_on"]]):
        samples = counted(len(seen), "sample(s), so [its call says|their calls say]")
        said.append(f"The model was trained on {samples} nothing of its accuracy: {listing(seen, 10)}.")
    notes += said
    calls = calls.assign(status=calls["status"].where(accepted, "refused"), reason=reasons)
    calls.loc[calls["status"] == "deferred", "reason"] = (
        f"More than one class cannot be ruled out at {level:.0%}."
    )
    return Prediction(calls.reset_index(names="sample"), notes)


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


def _checked(
    predictor: Predictor, layer: str, values: pd.DataFrame, *, align: bool
) -> tuple[pd.DataFrame, pd.Series]:
    profile, levels = predictor.profile(layer), KINDS[predictor.templates[layer].kind].levels
    if not (align and levels):
        return values, profile.objections(values, layer, aligned=False, levels=levels)
    if len(values) < FEWEST_TO_ALIGN:
        raise InputError(
            f"Alignment needs {FEWEST_TO_ALIGN} samples or more, and '{layer}' has {len(values)}."
        )
    if not profile.same_tissue(values):
        reason = (
            f"The features of '{layer}' do not rise and fall together in this cohort as they do in training. "
            "It is another tissue or has a very different mix of classes, and alignment cannot mend either."
        )
        return values, pd.Series(reason, values.index)
    moments = pd.concat(
        [
            predictor.model.scaler_.moments[layer],
            pd.DataFrame(profile.moments.T, profile.features, ["mean", "sd"]),
        ]
    )
    moments = moments[~moments.index.duplicated()].replace(np.inf, 0).reindex(values.columns)
    values = (values - values.mean()) / values.std().replace(0, 1) * moments["sd"] + moments["mean"]
    return values, profile.objections(values, layer, aligned=True)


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
        names = np.array(
            [
                f"{predictor.symbols[layer][name]} ({layer})"
                for layer, moments in model.scaler_.moments.items()
                for name in moments.index
            ]
        )
        evidence = patient_evidence(model, inputs, best)
        for column, signed in ("evidence_for", evidence), ("evidence_against", -evidence):
            table[column] = [
                "; ".join(names[[n for n in np.argsort(-row)[:SHOWN] if row[n] > 0]]) for row in signed
            ]
    notes = []
    for number in np.unique(nearest):
        record = predictor.record[subsets[number]]
        notes.append(
            f"From {' + '.join(subsets[number])}, cross-validation in the training cohort got "
            f"{record.correct.sum():,} of {len(record.truth):,} calls right ({record.correct.mean():.0%})."
        )
    return table, notes
