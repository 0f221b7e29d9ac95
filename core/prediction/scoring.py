"""From new patients' measurements to a call, a deferral or a refusal for each."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..cohort.cohort import Cohort
from ..common.errors import InputError
from ..common.wording import counted
from ..evaluation.calls import PROBABILITY
from ..evaluation.conformal import LEVEL, cutoffs, prediction_sets
from ..evaluation.subsets import nearest_subset
from ..explain.attribution import patient_evidence
from ..models.differentiable import Differentiable
from .predictor import Predictor
from .profile import FEWEST_TO_ALIGN

SHOWN = 3


@dataclass(frozen=True, eq=False)
class Prediction:
    """`calls` has `sample, status, predicted, p:<class>, set, layers`, the evidence and a `reason`.

    `status` is called, deferred (the prediction set holds more than one class) or refused.
    """

    calls: pd.DataFrame
    notes: list[str]


def predict(predictor: Predictor, cohort: Cohort, *, align: bool = False, level: float = LEVEL) -> Prediction:
    """Score a cohort from `read_newcomers`. Only with `align` does a call depend on the other patients."""
    predictor, notes = predictor.for_features(
        {name: layer.values.columns for name, layer in cohort.layers.items()}
    )
    model, layers, reasons = predictor.model, {}, pd.Series("", cohort.ids)
    for name, moments in model.scaler_.moments.items():
        if name in cohort.layers:
            values, objections = _checked(predictor, name, cohort.layers[name].values, align=align)
            layers[name] = replace(cohort.layers[name], values=values.reindex(columns=moments.index))
            reasons = reasons.mask(reasons == "", objections.reindex(cohort.ids, fill_value=""))
    cohort = replace(cohort, layers=layers)
    reasons[~cohort.presence().any(axis=1)] = "It has no layer that the model uses."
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


def _checked(
    predictor: Predictor, layer: str, values: pd.DataFrame, *, align: bool
) -> tuple[pd.DataFrame, pd.Series]:
    profile = predictor.profile(layer)
    if not align:
        return values, profile.objections(values, layer, aligned=False)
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
    nearest = nearest_subset(
        inputs.present, np.array([np.isin(model.scaler_.layers, subset) for subset in subsets])
    )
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
