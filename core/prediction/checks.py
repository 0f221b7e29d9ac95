"""Put new patients on the training scale, as asked, and find those who are unlike the training ones."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..cohort.cohort import Cohort
from ..common.errors import InputError
from ..kinds import KINDS
from .novelty import Classes
from .predictor import Predictor
from .profile import FEWEST_TO_ALIGN
from .refit import ranked

OTHER_TISSUE = (
    "The features of '{}' do not rise and fall together in this cohort as they do in training. It is another "
    "tissue, or has too few of the classes to be aligned. If it is the same tissue, use --by-rank."
)
UNKNOWN_MIX = (
    "This cohort seems to lack some of the classes, and has too few features to tell which. Aligning it "
    "would invent them. Add samples of the other classes."
)


@dataclass(frozen=True, eq=False)
class Checked:
    """The patients on the training scale, why each is refused (or blank), and notes."""

    cohort: Cohort
    reasons: pd.Series
    notes: list[str]


def as_measured(predictor: Predictor, cohort: Cohort) -> Checked:
    return Checked(cohort, _objections(predictor, cohort, ""), [])


def by_rank(predictor: Predictor, cohort: Cohort) -> Checked:
    """`predictor` is the one that was refitted on ranks."""
    cohort = ranked(cohort).without_batches()
    return Checked(cohort, _objections(predictor, cohort, "by rank"), [])


def aligned(predictor: Predictor, cohort: Cohort) -> Checked:
    """The mix of classes is estimated once, from the layer that tells them apart best."""
    layers, mixtures = dict(cohort.layers), {}
    for name, layer in cohort.layers.items():
        if not KINDS[layer.kind].levels:
            continue
        if len(layer.values) < FEWEST_TO_ALIGN:
            raise InputError(
                f"Alignment needs {FEWEST_TO_ALIGN} samples or more, and '{name}' has {len(layer.values)}. "
                "For fewer, use --by-rank."
            )
        if (mixture := predictor.summaries.mixture(name)) is None:
            raise InputError(
                f"The model knows too little of the classes in '{name}' to align a cohort whose mix of them "
                "may differ. If it is a file that an earlier Subtyper saved, save it again from its run."
            )
        mixtures[name] = mixture
    if not mixtures:
        return as_measured(predictor, cohort)
    for name in mixtures:
        if not predictor.summaries.profile(name).same_tissue(layers[name].values):
            return Checked(cohort, pd.Series(OTHER_TISSUE.format(name), cohort.ids), [])
    best = next(iter(strongest_layers(predictor, cohort)))
    if (mix := mixtures[best].estimate(layers[best].values)) is None:
        return Checked(cohort, pd.Series(UNKNOWN_MIX, cohort.ids), [])
    for name, mixture in mixtures.items():
        layers[name] = replace(layers[name], values=mixture.aligned(layers[name].values, mix))
    cohort = replace(cohort, layers=layers).without_batches()
    shares = ", ".join(
        f"{name} {share:.0%}" for name, share in zip(predictor.model.classes_, mix, strict=True)
    )
    note = (
        f"The cohort was aligned to the training mix of classes ({shares}), from which it does not clearly "
        "differ."
        if np.array_equal(mix, mixtures[best].shares)
        else (
            "The cohort's mix of classes differs from the training one. It was aligned to an estimate of "
            f"its own: {shares}."
        )
    )
    return Checked(cohort, _objections(predictor, cohort, "aligned"), [note])


def strongest_layers(predictor: Predictor, cohort: Cohort) -> dict[str, Classes]:
    """The cohort's layers that place the classes, the one that separates them best first."""
    found = {name: classes for name in cohort.layers if (classes := predictor.summaries.classes(name))}
    return dict(sorted(found.items(), key=lambda item: -item[1].strength))


def unlike_every_class(predictor: Predictor, cohort: Cohort) -> pd.Series:
    """Each patient is judged by the strongest layer that she has."""
    unlike = pd.Series(False, cohort.ids)
    for name, classes in reversed(strongest_layers(predictor, cohort).items()):
        unlike.update(classes.unlike_all(cohort.layers[name].values))
    return unlike


def _objections(predictor: Predictor, cohort: Cohort, treated: str) -> pd.Series:
    reasons = pd.Series("", cohort.ids)
    for name, layer in cohort.layers.items():
        profile, levels = predictor.summaries.profile(name), KINDS[layer.kind].levels
        if treated == "by rank":
            profile = profile.for_ranks()
        found = profile.objections(layer.values, name, treated=treated, levels=levels)
        reasons = reasons.mask(reasons == "", found.reindex(cohort.ids, fill_value=""))
    return reasons
