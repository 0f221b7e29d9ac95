"""A run's model fitted again on the features of a file, and kept for the next file that has the same."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ..cohort.cohort import Cohort
from ..common.errors import DamageError
from ..evaluation.splits import deal_folds
from ..evaluation.subsets import layer_subsets, subset_key
from ..io.storage import atomically, if_damaged, remove_folder
from ..kinds import KINDS
from ..models.base import Model, Subset
from ..models.device import DeviceChoice, find_device, on_gpu_or_cpu
from ..models.logistic.ranks import RankLogistic, ranks_within
from ..models.registry import entry, estimator
from ..runs.folder import Fit, Run

FOLDS = 5
Features = tuple[tuple[str, tuple[str, ...]], ...]


@dataclass(frozen=True)
class Refit:
    """`features` are each layer's, in order. With no `model`, it is the linear model of ranks."""

    run: Run
    model: str
    features: Features

    @cached_property
    def folder(self) -> Path:
        """It exists only once the refit is complete."""
        key = hashlib.sha256(json.dumps([self.model, self.features]).encode()).hexdigest()[:20]
        return self.run.path / "refits" / key

    @cached_property
    def cohort(self) -> Cohort:
        cohort = self.run.cohort().with_features(dict(self.features)).measured()
        return cohort if self.model else ranked(cohort)

    # On matrices this small, the threads of two libraries only wait for each other.
    @threadpool_limits.wrap(1)
    def make(self, report: Callable[[int], None] = lambda done: None) -> None:
        """Cross-validate it, for its calibration and its expected accuracy, and then fit it on everyone."""
        cohort, parts = self.cohort, []
        pattern = (
            self.run.load_model(Fit(self.model)) if self.model else RankLogistic(seed=self.run.settings.seed)
        )
        on_gpu = bool(self.model) and entry(self.model).uses_gpu and find_device().kind == "cuda"

        def fitted(training: Cohort) -> Model:
            def fit_on(device: DeviceChoice) -> Model:
                return replace(pattern, device=device).fit(training)

            return on_gpu_or_cpu(fit_on) if on_gpu else fit_on("cpu")

        folds = deal_folds(cohort.samples, FOLDS, pattern.seed)
        for fold in np.unique(folds):
            training, test = (cohort.take(cohort.ids[rows]) for rows in (folds != fold, folds == fold))
            parts.append(fitted(training).subset_logits(test))
            report(len(parts))
        logits = {subset: pd.concat([part[subset] for part in parts]) for subset in parts[0]}
        model = fitted(cohort).calibrate(logits, cohort.labels)
        with self.run.held():
            if not self.folder.exists():  # Another process may have been quicker.
                with atomically(self.folder) as draft:
                    draft.mkdir()
                    model.save(draft)
                    tables = {subset_key(subset): table for subset, table in logits.items()}
                    pd.concat(tables, names=["layers", "sample"]).to_parquet(draft / "logits.parquet")

    def load(self) -> tuple[Model, dict[Subset, pd.DataFrame]]:
        """The model and its out-of-fold logits. One that is missing or damaged is made now."""
        try:
            return self._read()
        except DamageError:
            remove_folder(self.folder)
        self.make()
        return self._read()

    def _read(self) -> tuple[Model, dict[Subset, pd.DataFrame]]:
        with if_damaged(f"The refitted model in {self.folder} cannot be read."):
            stored = pd.read_parquet(self.folder / "logits.parquet").reset_index("layers")
            model = (estimator(self.model) if self.model else RankLogistic).load(
                self.folder, self.cohort, "cpu"
            )
        keys = stored.pop("layers")
        return model, {
            subset: stored[keys == subset_key(subset)] for subset in layer_subsets(self.cohort.layers)
        }


def ranked(cohort: Cohort) -> Cohort:
    """Levels become ranks within each sample. Events, such as mutations, stay as they are."""
    layers = {
        name: replace(layer, values=ranks_within(layer.values)) if KINDS[layer.kind].levels else layer
        for name, layer in cohort.layers.items()
    }
    return replace(cohort, layers=layers)
