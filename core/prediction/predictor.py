"""A fitted model with its layers' templates and profiles, and its out-of-fold record."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from ..cohort.cohort import Cohort
from ..common.errors import InputError
from ..evaluation.calls import Calls
from ..evaluation.splits import deal_folds
from ..importing.newcomers import Template
from ..models.base import Model, Subset
from ..models.device import DeviceChoice, find_device, on_gpu_or_cpu
from ..models.registry import entry
from ..runs.folder import Fit, Run
from ..runs.logits import finished, out_of_fold_logits
from .profile import Profile

REFIT_FOLDS = 5
# A model that lacks more of a layer's features than this, or than this share, is refitted.
MOST_ABSENT, MOST_ABSENT_SHARE = 10, 0.02
# A saved model cannot be refitted, and gives their training means to up to this share.
MOST_FILLED_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class Predictor:
    """`record` has unseen patients' calls for each subset of layers. A saved one has no `training`."""

    name: str
    model: Model
    templates: Mapping[str, Template]
    symbols: Mapping[str, Mapping[str, str]]
    profile: Callable[[str], Profile]
    record: Mapping[Subset, Calls]
    training: Cohort | None = None

    def for_features(self, features: Mapping[str, Collection[str]]) -> tuple[Predictor, list[str]]:
        """This predictor or, if many of its features are absent, one refitted on these; and notes."""
        used = {name: table.index for name, table in self.model.scaler_.moments.items() if name in features}
        absent = {name: len(index.difference(features[name])) for name, index in used.items()}
        counts = "; ".join(
            f"{count:,} of {len(used[name]):,} in '{name}'" for name, count in absent.items() if count
        )
        if self.training is None:
            if any(count > MOST_FILLED_SHARE * len(used[name]) for name, count in absent.items()):
                raise InputError(
                    f"The files lack many of the model's features ({counts}). Only its run can refit it on "
                    "the rest."
                )
        elif any(
            count > min(MOST_ABSENT, MOST_ABSENT_SHARE * len(used[name])) for name, count in absent.items()
        ):
            refitted = _refitted(self, tuple((name, tuple(names)) for name, names in features.items()))
            return refitted, [
                f"The files lack many of the model's features ({counts}), so it was refitted on those that "
                "they have."
            ]
        notes = [f"Absent features took their training means: {counts}."] if counts else []
        partial = {name for name in used if len(self.profile(name).features.difference(features[name]))}
        if self.training is None or not partial:
            return self, notes
        narrower = _profiler(self.training.with_features(features))
        return replace(
            self, profile=lambda name: (narrower if name in partial else self.profile)(name)
        ), notes


@lru_cache(4)
def final_predictor(run: Run, model: str) -> Predictor:
    """The predictor of a run's model that was fitted on every patient."""
    fitted = run.load_model(Fit(finished(run, [model])[0]))
    return make_predictor(model, fitted, out_of_fold_logits(run, model), run.cohort())


def make_predictor(
    model: str, fitted: Model, logits: Mapping[Subset, pd.DataFrame], cohort: Cohort
) -> Predictor:
    """From a model fitted on the cohort, and its patients' out-of-fold logits."""
    templates = {
        name: Template(layer.kind, layer.values.columns.tolist(), layer.recipe)
        for name, layer in cohort.layers.items()
    }
    symbols = {
        layer: dict(zip(rows["feature"].tolist(), rows["symbol"].tolist(), strict=True))
        for layer, rows in cohort.graph.nodes.groupby("layer")
    }
    # Of the features that the model uses, so that a saved one asks for no others.
    profile = _profiler(cohort, {name: table.index for name, table in fitted.scaler_.moments.items()})
    return Predictor(model, fitted, templates, symbols, profile, _record(fitted, logits, cohort), cohort)


@lru_cache(4)
@threadpool_limits.wrap(1)  # On matrices this small, the threads of two libraries only wait for each other.
def _refitted(predictor: Predictor, features: tuple[tuple[str, tuple[str, ...]], ...]) -> Predictor:
    """The same model on fewer features, cross-validated for its calibration and its expected accuracy."""
    assert predictor.training is not None
    cohort = predictor.training.with_features(dict(features)).measured()
    folds = deal_folds(cohort.samples, REFIT_FOLDS, predictor.model.seed)

    def fitted(training: Cohort) -> Model:
        def fit_on(device: DeviceChoice) -> Model:
            return clone(predictor.model).set_params(device=device).fit(training)

        return on_gpu_or_cpu(fit_on) if on_gpu else fit_on("cpu")

    on_gpu = entry(predictor.name).uses_gpu and find_device().kind == "cuda"
    parts = [
        fitted(cohort.take(cohort.ids[folds != fold])).subset_logits(cohort.take(cohort.ids[folds == fold]))
        for fold in np.unique(folds)
    ]
    logits = {subset: pd.concat([part[subset] for part in parts]) for subset in parts[0]}
    model = fitted(cohort).calibrate(logits, cohort.labels)
    return replace(predictor, model=model, profile=_profiler(cohort), record=_record(model, logits, cohort))


def _profiler(cohort: Cohort, features: Mapping[str, pd.Index] | None = None) -> Callable[[str], Profile]:
    """A layer is profiled when new patients first bring it."""

    @cache
    @threadpool_limits.wrap(1)
    def profile(layer: str) -> Profile:
        values = cohort.layers[layer].values
        return Profile.fit(values[features[layer]] if features else values)

    return profile


def _record(model: Model, logits: Mapping[Subset, pd.DataFrame], cohort: Cohort) -> dict[Subset, Calls]:
    classes = pd.Index(model.classes_)
    return {
        subset: Calls(
            classes.tolist(),
            softmax(table.to_numpy() / model.temperatures_[subset], axis=1),
            classes.get_indexer(cohort.labels[table.index]),
        )
        for subset, table in logits.items()
        if len(table)
    }
