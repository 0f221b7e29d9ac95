"""A run's folder in the workspace. docs/storage.md describes its files."""

import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from ..cohort.clinical import with_clinical
from ..cohort.cohort import Cohort
from ..cohort.names import current_name
from ..cohort.store import open_cohort
from ..common.errors import DamageError, InputError
from ..common.settings import settings_of, with_former
from ..common.wording import listing
from ..io.locks import lock
from ..io.storage import if_damaged, read_json, read_manifest, slug, workspace
from ..models.device import DeviceChoice
from ..models.registry import MODELS, base_model, estimator, model_settings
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
        """The name of its folder."""
        return "final" if self.final else f"repeat-{self.repeat}-fold-{self.fold}"


class DeletedError(InputError):
    """The run's folder is no longer among the runs."""


@dataclass(frozen=True, eq=False)
class RunFolder:
    """What even a damaged run has."""

    path: Path
    name: str

    @property
    def id(self) -> str:
        return self.path.name

    @contextmanager
    def held(self) -> Iterator[None]:
        """Take a turn at the folder's small files. It cannot be deleted meanwhile.

        The lock lies outside the folder, because taking a lock inside would make a deleted folder anew.
        """
        with lock("folders", self.path.parents[1]):
            if not self.path.exists():
                raise DeletedError(f"The run '{self.name}' has been deleted.")
            yield


@dataclass(frozen=True, eq=False)
class Unreadable(RunFolder):
    """A run that cannot be opened. It is named after its folder."""

    reason: str


@dataclass(frozen=True, eq=False)
class Run(RunFolder):
    """The part of a run that is fixed when it is made. What the worker adds is read on demand."""

    created: str
    settings: RunSettings
    cohort_id: str
    classes: list[str]
    layers: list[str]
    splits: list[tuple[int, int]]
    notes: list[str]
    variants: dict[str, dict[str, Any]]
    comment: str
    # Why the scores are too high, if the run's list of genes came from another run's markers.
    borrowed: str = ""

    @classmethod
    def open(cls, path: Path) -> Self:
        manifest = read_manifest(path / "run.json")
        try:
            stored: dict[str, Any] = manifest["settings"]
            stored.update({key: tuple(value) for key, value in stored.items() if isinstance(value, list)})
            int(manifest["cohort_id"], 16)  # It becomes part of a path.
            stored["cohort"] = current_name(manifest["cohort_id"], stored["cohort"])
            stored["parameters"] = {
                model: with_former(values, model_settings(model)) if base_model(model) in MODELS else values
                for model, values in stored["parameters"].items()
            }
            settings = RunSettings(**with_former(stored, settings_of(RunSettings)))
            keys = "name", "created", "cohort_id", "classes", "layers", "notes", "variants", "comment"
            plain = {key: manifest[key] for key in keys}
            return cls(
                path,
                settings=settings,
                splits=[(repeat, fold) for repeat, fold in manifest["splits"]],
                borrowed=manifest.get("borrowed", ""),
                **plain,
            )
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise DamageError(f"The folder {path} is damaged: run.json is incomplete.") from error

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Run) and self.path == other.path

    def __hash__(self) -> int:
        return hash(self.path)

    @property
    def cohort_folder(self) -> Path:
        """In the run's own workspace, which on a cluster is a temporary one."""
        return self.path.parents[1] / "cohorts" / self.cohort_id

    def folds(self, model: str) -> list[Fit]:
        """A model's fit on each fold."""
        return [Fit(model, repeat, fold) for repeat, fold in self.splits]

    def fits(self) -> list[Fit]:
        """Everything that the worker has to do. A study has no final models."""
        fits = []
        for model in self.settings.models:
            fits += self.folds(model) if self.settings.study else [*self.folds(model), Fit(model)]
        return fits

    def layers_of(self, model: str) -> list[str]:
        return self.variants.get(model, {}).get("layers") or self.layers

    def folder(self, fit: Fit) -> Path:
        """Exists only once the fit is complete."""
        return self.path / "models" / _file_name(fit.model) / fit.key

    def losses_file(self, fit: Fit) -> Path:
        """Exists from the moment the fit begins."""
        return self.path / "losses" / f"{_file_name(fit.model)}-{fit.key}.jsonl"

    def has_losses(self, fit: Fit) -> bool:
        return self.losses_file(fit).exists() and self.losses_file(fit).stat().st_size > 0

    def failure_file(self, model: str) -> Path:
        return self.path / "failures" / f"{_file_name(model)}.json"

    def ablation_request(self, model: str) -> Path:
        """If it exists, the worker ablates the model even if that is slow."""
        return self.path / f"ablate-{_file_name(model)}"

    def finished_models(self) -> list[str]:
        """The models that have every fold, and so can be compared."""
        return [
            model
            for model in self.settings.models
            if all(self.folder(fit).exists() for fit in self.folds(model))
        ]

    def lacking_ablation(self, model: str) -> list[Fit]:
        """Ablation covers the first repeat, which tests each patient once."""
        first = [fit for fit in self.folds(model) if fit.repeat == 1]
        return [fit for fit in first if not (self.folder(fit) / "ablation.parquet").exists()]

    def so_far(self) -> Self:
        """The run as if it had only the models that have finished by now."""
        models = tuple(self.finished_models())
        parameters = {model: self.settings.parameters[model] for model in models}
        return replace(
            self,
            settings=replace(self.settings, models=models, parameters=parameters),
            variants={model: variant for model, variant in self.variants.items() if model in models},
        )

    def table(self, name: str, fit: Fit | None = None) -> pd.DataFrame:
        """A stored table of the run, or of one of its fits."""
        with self._reading(f"{name}.parquet", fit):
            return pd.read_parquet((self.folder(fit) if fit else self.path) / f"{name}.parquet")

    def fit_record(self, fit: Fit) -> dict[str, Any]:
        """A finished fit's seconds, device, tuned settings and notes."""
        with self._reading("fit.json", fit):
            return read_json(self.folder(fit) / "fit.json")

    def test_to_train(self) -> float:
        """The ratio of test to training samples, which the corrected t-test needs."""
        roles = self.table("folds")["role"].value_counts()
        return roles["test"] / roles["train"]

    def same_folds(self, other: Run) -> bool:
        """Whether both runs test the same patients against the same labels."""
        return self.cohort_id == other.cohort_id and all(
            self.table(name).equals(other.table(name)) for name in ("folds", "labels")
        )

    def whole_cohort(self) -> Cohort:
        """Every sample and feature as it is stored, with the run's clinical layer if it has one."""
        cohort = open_cohort(self.cohort_folder)
        return with_clinical(cohort, self.settings.clinical) if self.settings.clinical else cohort

    @lru_cache(4)  # noqa: B019 (four runs may outlive their use; a cohort's values are only mapped)
    def cohort(self) -> Cohort:
        """The labelled samples, with the labels, features and edges that this run trains on."""
        cohort = self.whole_cohort()
        cohort = cohort.without([layer for layer in cohort.layers if layer not in self.layers])
        if self.settings.genes or self.settings.without_genes:
            cohort = cohort.with_features(dict(list(self.table("features").groupby("layer")["feature"])))
        if self.settings.keep_batch:
            cohort = cohort.without_batches()
        samples = cohort.samples.assign(label=self.table("labels")["label"])
        return replace(
            cohort, samples=samples, graph=replace(cohort.graph, edges=self.table("graph"))
        ).labelled()

    def split(self, fit: Fit) -> tuple[Cohort, Cohort]:
        """A fold's training and test samples."""
        cohort, folds = self.cohort(), self.table("folds")
        rows = folds[(folds["repeat"] == fit.repeat) & (folds["fold"] == fit.fold)]
        training, test = (cohort.take(rows.loc[rows["role"] == role, "sample"]) for role in ("train", "test"))
        return training, test

    def load_model(self, fit: Fit, device: DeviceChoice = "cpu") -> Model:
        self.require_weights()
        if not self.folder(fit).exists():
            raise InputError(f"The run '{self.name}' has no fitted '{fit.model}' for {fit.key}.")
        cohort = self.whole_cohort()
        with self._reading("the weights", fit):
            return estimator(fit.model).load(self.folder(fit), cohort, device)

    def require_weights(self) -> None:
        """Refuse a study, which keeps none."""
        if self.settings.study:
            raise InputError(
                f"The run '{self.name}' is a study, which keeps only its calls. Choose an ordinary run."
            )

    def _reading(self, what: str, fit: Fit | None) -> AbstractContextManager[None]:
        remedy = "Repeat it as a new run."
        if fit:
            what = f"{what} of {fit.model}, {fit.key}"
            remedy = "To fit that again, use Repair under Runs, Manage and share, or `subtyper resume`."
        return if_damaged(f"The run '{self.name}' is damaged: cannot read {what}. {remedy}")


def _file_name(model: str) -> str:
    """A variant's name may hold a layer's, which is the user's text."""
    return model if model == slug(model) else f"{slug(model)}-{zlib.crc32(model.encode()):08x}"


@contextmanager
def free_name(name: str) -> Iterator[None]:
    """Refuse a name that a run has, and let no other process take it meanwhile."""
    with taken_names() as taken:
        if name in taken:
            raise InputError(f"There is already a run named '{name}'. Choose another name.")
        yield


@contextmanager
def taken_names() -> Iterator[set[str]]:
    """The runs' names. No other process takes a new one meanwhile."""
    with lock("names"):
        yield {run.name for run in list_runs()[0]}


def runs_folder() -> Path:
    return workspace() / "runs"


def list_runs() -> tuple[list[Run], list[Unreadable]]:
    """The runs, newest first, and the folders that cannot be opened."""
    runs, unreadable = [], []
    for path in sorted(runs_folder().glob("[!.]*/")):
        try:
            runs.append(Run.open(path))
        except (InputError, PermissionError) as error:
            # A folder that is gone, or holds only locks, is what is left of a deleted run.
            if any(file.suffix != ".lock" for file in path.glob("*")):
                unreadable.append(Unreadable(path, path.name, str(error)))
    return sorted(runs, key=lambda run: run.created, reverse=True), unreadable


def find_run(name: str) -> Run | Unreadable:
    """The run of this name or id, even if it cannot be opened."""
    runs, unreadable = list_runs()
    for run in runs:
        if name.strip() in (run.name, run.id):
            return run
    for folder in unreadable:
        if name.strip() == folder.id or slug(name) == folder.id.rpartition("-")[0]:
            return folder
    known = f"The runs are {listing(run.name for run in runs)}." if runs else "There are no runs yet."
    raise InputError(" ".join([f"There is no run '{name}'.", known, *(each.reason for each in unreadable)]))


def open_run(name: str) -> Run:
    if isinstance(run := find_run(name), Unreadable):
        raise InputError(run.reason)
    return run


def cohort_users(identity: str) -> list[str]:
    """The names of the runs that were trained on this cohort."""
    return [run.name for run in list_runs()[0] if run.cohort_id == identity]
