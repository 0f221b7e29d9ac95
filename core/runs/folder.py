"""A run's folder in the workspace. docs/storage.md describes its files."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import pandas as pd

from ..cohort.cohort import Cohort
from ..cohort.store import read_cohort
from ..errors import InputError, listing
from ..models.registry import estimator
from ..storage import read_manifest, workspace
from .settings import RunSettings

if TYPE_CHECKING:
    from ..models.base import Model


@dataclass(frozen=True)
class Fit:
    """One model on one fold or, with no fold, on every patient."""

    model: str
    repeat: int = 0
    fold: int = 0

    @property
    def final(self) -> bool:
        return not self.fold

    @property
    def key(self) -> str:
        return "final" if self.final else f"repeat-{self.repeat}-fold-{self.fold}"


@dataclass(frozen=True, eq=False)
class Run:
    """The part of a run that is fixed when it is made. What the worker adds is read on demand."""

    path: Path
    name: str
    created: str
    settings: RunSettings
    cohort_id: str
    classes: list[str]
    layers: list[str]
    splits: list[tuple[int, int]]
    notes: list[str]

    @classmethod
    def open(cls, path: Path) -> Self:
        manifest = read_manifest(path / "run.json")
        try:
            settings = RunSettings(
                **{**manifest["settings"], "models": tuple(manifest["settings"]["models"])}
            )
            plain = {
                key: manifest[key] for key in ("name", "created", "cohort_id", "classes", "layers", "notes")
            }
            return cls(
                path,
                settings=settings,
                splits=[(repeat, fold) for repeat, fold in manifest["splits"]],
                **plain,
            )
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"The folder {path} is damaged: run.json is incomplete.") from error

    @property
    def id(self) -> str:
        return self.path.name

    def folds(self, model: str) -> list[Fit]:
        return [Fit(model, repeat, fold) for repeat, fold in self.splits]

    def fits(self) -> list[Fit]:
        """Everything that the worker has to do."""
        return [fit for model in self.settings.models for fit in (*self.folds(model), Fit(model))]

    def folder(self, fit: Fit) -> Path:
        """Exists only once the fit is complete."""
        return self.path / "models" / fit.model / fit.key

    def losses_file(self, fit: Fit) -> Path:
        """Exists from the moment the fit begins."""
        return self.path / "losses" / f"{fit.model}-{fit.key}.jsonl"

    def has_losses(self, fit: Fit) -> bool:
        return self.losses_file(fit).exists() and self.losses_file(fit).stat().st_size > 0

    def failure_file(self, model: str) -> Path:
        return self.path / "failures" / f"{model}.json"

    def finished_models(self) -> list[str]:
        """The models that have every fold, and so can be compared."""
        return [
            model
            for model in self.settings.models
            if all(self.folder(fit).exists() for fit in self.folds(model))
        ]

    def table(self, name: str, fit: Fit | None = None) -> pd.DataFrame:
        """A stored table of the run, or of one of its fits."""
        path = (self.folder(fit) if fit else self.path) / f"{name}.parquet"
        try:
            return pd.read_parquet(path)
        except (OSError, ValueError) as error:
            raise InputError(f"The run '{self.name}' is damaged: cannot read {path}.") from error

    def same_folds(self, other: "Run") -> bool:
        """Whether both runs test the same patients against the same labels."""
        return self.cohort_id == other.cohort_id and all(
            self.table(name).equals(other.table(name)) for name in ("folds", "labels")
        )

    def cohort(self) -> Cohort:
        """The labelled samples, with the labels and the edges that this run trains on."""
        labels = self.table("labels")["label"]
        cohort = read_cohort(self.cohort_id)
        samples = cohort.samples.assign(label=labels)
        return replace(
            cohort, samples=samples, graph=replace(cohort.graph, edges=self.table("graph"))
        ).labelled()

    def load_model(self, fit: Fit) -> "Model":
        if not self.folder(fit).exists():
            raise InputError(f"The run '{self.name}' has no fitted '{fit.model}' for {fit.key}.")
        return estimator(fit.model).load(self.folder(fit), read_cohort(self.cohort_id))


def runs_folder() -> Path:
    return workspace() / "runs"


def list_runs() -> tuple[list[Run], list[str]]:
    """The runs, newest first, and a message for each folder that cannot be opened."""
    runs, problems = [], []
    for path in sorted(runs_folder().glob("[!.]*/")):
        try:
            runs.append(Run.open(path))
        except InputError as error:
            problems.append(str(error))
    return sorted(runs, key=lambda run: run.created, reverse=True), problems


def open_run(name: str) -> Run:
    runs, problems = list_runs()
    for run in runs:
        if name.strip() in (run.name, run.id):
            return run
    known = f"The runs are {listing(run.name for run in runs)}." if runs else "There are no runs yet."
    raise InputError(" ".join([f"There is no run '{name}'.", known, *problems]))
