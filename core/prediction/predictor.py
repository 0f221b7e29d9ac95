"""A fitted model with its layers' templates and summaries, and its out-of-fold record."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import pandas as pd
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from ..cohort.batches import batch_shifts, without_shifts
from ..cohort.cohort import Cohort
from ..common.errors import InputError
from ..evaluation.calls import Calls
from ..importing.newcomers import Template
from ..kinds import KINDS
from ..models.base import Model, Subset
from ..runs.folder import Fit, Run
from ..runs.logits import finished, out_of_fold_logits
from .alignment import Mixture
from .novelty import Classes
from .profile import FEWEST_FOR_RANKS, Profile
from .refit import Refit

# A model that lacks more of a layer's features than this, or than this share, is refitted.
MOST_ABSENT, MOST_ABSENT_SHARE = 10, 0.02
# A saved model cannot be refitted, and gives their training means to up to this share.
MOST_FILLED_SHARE = 0.05
FEWEST_FOR_CLASSES = 10


@dataclass(frozen=True, eq=False)
class Summaries:
    """What is known of each training layer, by its name. A model saved by version 1 has only profiles."""

    profile: Callable[[str], Profile]
    classes: Callable[[str], Classes | None]
    mixture: Callable[[str], Mixture | None]


@dataclass(frozen=True, eq=False)
class Predictor:
    """`record` has unseen patients' calls for each subset of layers. A saved one has no `training` or `run`.

    `caveat` says why that record is too good, if it is.
    """

    name: str
    model: Model
    templates: Mapping[str, Template]
    symbols: Mapping[str, Mapping[str, str]]
    summaries: Summaries
    record: Mapping[Subset, Calls]
    training: Cohort | None = None
    run: Run | None = None
    caveat: str = ""

    @property
    def batches(self) -> list[str]:
        """The batches whose shifts the model knows."""
        return sorted({name for shifts in self.model.scaler_.shifts.values() for name in shifts.columns})

    def refit_for(self, cohort: Cohort, *, by_rank: bool = False) -> Refit | None:
        """The refit that these patients' features call for, if any."""
        features = tuple(
            sorted((name, tuple(sorted(each.values.columns))) for name, each in cohort.layers.items())
        )
        if by_rank:
            if self.run is None:
                raise InputError("A call by rank needs the model's run, which is trained again on the ranks.")
            for name, names in features:
                if KINDS[self.templates[name].kind].levels and len(names) < FEWEST_FOR_RANKS:
                    raise InputError(
                        f"A call by rank needs {FEWEST_FOR_RANKS} of the training features in a layer, and "
                        f"'{name}' has {len(names)}. Leave that layer out."
                    )
            return Refit(self.run, "", features)
        absent = self._absent(cohort).values()
        if self.run is None:
            if any(count > MOST_FILLED_SHARE * used for count, used in absent):
                raise InputError(
                    f"The files lack many of the model's features ({self._counts(cohort)}). Only its run can "
                    "refit it on the rest."
                )
        elif any(count > min(MOST_ABSENT, MOST_ABSENT_SHARE * used) for count, used in absent):
            return Refit(self.run, self.name, features)
        return None

    def for_features(self, cohort: Cohort, *, by_rank: bool = False) -> tuple[Predictor, list[str]]:
        """This predictor, or one that was refitted for these patients' features; and notes."""
        counts = self._counts(cohort)
        if refit := self.refit_for(cohort, by_rank=by_rank):
            note = (
                "The calls are by rank: a linear model was trained on each sample's ranks of the features "
                "that the files have."
                if by_rank
                else (
                    f"The files lack many of the model's features ({counts}), so it was refitted on those "
                    "that they have."
                )
            )
            return _refitted(self, refit), [note]
        notes = [f"Absent features took their training means: {counts}."] if counts else []
        if self.training is None or not counts:
            return self, notes
        shared = {
            name: moments.index.intersection(cohort.layers[name].values.columns)
            for name, moments in self.model.scaler_.moments.items()
            if name in cohort.layers
        }
        return replace(self, summaries=summarise(self.training, shared)), notes

    def _absent(self, cohort: Cohort) -> dict[str, tuple[int, int]]:
        """For each layer, how many of the model's features it lacks, of how many."""
        return {
            name: (len(table.index.difference(cohort.layers[name].values.columns)), len(table))
            for name, table in self.model.scaler_.moments.items()
            if name in cohort.layers
        }

    def _counts(self, cohort: Cohort) -> str:
        absent = self._absent(cohort).items()
        return "; ".join(f"{count:,} of {used:,} in '{name}'" for name, (count, used) in absent if count)


@lru_cache(4)
def final_predictor(run: Run, model: str) -> Predictor:
    """The predictor of a run's model that was fitted on every patient."""
    fitted = run.load_model(Fit(finished(run, [model])[0]))
    predictor = make_predictor(model, fitted, out_of_fold_logits(run, model), run.cohort())
    return replace(predictor, run=run, caveat=run.borrowed)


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
    summaries = summarise(cohort, {name: table.index for name, table in fitted.scaler_.moments.items()})
    return Predictor(model, fitted, templates, symbols, summaries, _record(fitted, logits, cohort), cohort)


def summarise(cohort: Cohort, features: Mapping[str, Collection[str]] | None = None) -> Summaries:
    """A layer is summarised when new patients first bring it."""

    def values(layer: str) -> pd.DataFrame:
        table = cohort.layers[layer].values
        return table[features[layer]] if features else table

    def has_classes(layer: str) -> bool:
        return KINDS[cohort.layers[layer].kind].levels and len(values(layer)) >= FEWEST_FOR_CLASSES

    def profile(layer: str) -> Profile:
        return Profile.fit(values(layer))

    def classes(layer: str) -> Classes | None:
        table = values(layer)
        return Classes.fit(table, cohort.samples.loc[table.index]) if has_classes(layer) else None

    def mixture(layer: str) -> Mixture | None:
        table = without_shifts(values(layer), cohort.batches, batch_shifts(cohort, layer))
        return (
            Mixture.fit(table, cohort.samples.loc[table.index], cohort.classes)
            if has_classes(layer)
            else None
        )

    return Summaries(*(cache(threadpool_limits.wrap(1)(each)) for each in (profile, classes, mixture)))


@lru_cache(4)
def _refitted(predictor: Predictor, refit: Refit) -> Predictor:
    model, logits = refit.load()
    record = _record(model, logits, refit.cohort)
    return replace(
        predictor, model=model, summaries=summarise(refit.cohort), record=record, training=refit.cohort
    )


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
