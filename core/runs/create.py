"""Lay out a new run: its settings, labels, folds and graph."""

import platform
import uuid
from dataclasses import asdict, replace
from datetime import UTC, datetime
from importlib import metadata

import numpy as np
import pandas as pd
from filelock import FileLock

from ..cohort.store import cohort_id, read_cohort
from ..errors import InputError
from ..evaluation.splits import cross_validation, leave_one_out
from ..models.registry import model_settings
from ..storage import FORMAT_VERSION, atomically, check_name, slug, write_json
from .folder import Run, list_runs, runs_folder
from .settings import RunSettings

LIBRARIES = ("subtyper", "torch", "torch-geometric", "captum", "scikit-learn", "scipy", "numpy", "pandas")


def create_run(name: str, settings: RunSettings) -> Run:
    """Write the run's folder, ready for a worker. Bad settings leave no run behind."""
    name = check_name(name, "run")
    settings.check()
    # Defaults are written out, so that the run means the same after a later version changes them.
    parameters = {
        model: {key: declared.default for key, declared in model_settings(model).items()}
        | dict(settings.parameters.get(model, {}))
        for model in settings.models
    }
    settings = replace(settings, models=tuple(parameters), parameters=parameters)
    identity = cohort_id(settings.cohort)
    cohort = read_cohort(identity)
    samples, notes = cohort.samples.dropna(subset="label"), []
    if settings.shuffle_labels:
        samples = samples.assign(label=_shuffled(samples, settings.seed))
    if settings.holdout is None:
        folds = cross_validation(samples, settings.folds, settings.repeats, settings.seed)
    else:
        folds = leave_one_out(samples, settings.holdout, settings.smallest_holdout)
        if untested := len(samples) - (folds["role"] == "test").sum():
            notes.append(
                f"{untested:,} sample(s) are trained on but never tested: their '{settings.holdout}' "
                "is blank "
                f"or has fewer than {settings.smallest_holdout} samples."
            )
    manifest = {
        "format": FORMAT_VERSION,
        "name": name,
        "created": datetime.now(UTC).isoformat(),
        "settings": asdict(settings),
        "cohort_id": identity,
        "classes": sorted(samples["label"].unique()),
        "layers": list(cohort.layers),
        "splits": folds[["repeat", "fold"]].drop_duplicates().to_numpy().tolist(),
        "notes": notes,
        "versions": _versions(),
    }
    path = runs_folder() / f"{slug(name)}-{uuid.uuid4().hex[:8]}"
    with FileLock(runs_folder() / ".names.lock"):
        if any(run.name == name for run in list_runs()[0]):
            raise InputError(f"There is already a run named '{name}'. Choose another name.")
        with atomically(path) as draft:
            write_json(draft / "run.json", manifest)
            samples[["label"]].to_parquet(draft / "labels.parquet")
            folds.to_parquet(draft / "folds.parquet")
            cohort.graph.edges.to_parquet(draft / "graph.parquet")
    return Run.open(path)


def _shuffled(samples: pd.DataFrame, seed: int) -> pd.Series:
    """Labels swapped among patients, so that one patient's samples still agree."""
    labels = samples.groupby("patient")["label"].min()
    return samples["patient"].map(
        pd.Series(np.random.default_rng(seed).permutation(labels.to_numpy()), labels.index)
    )


def _versions() -> dict[str, str]:
    found = {name: package.version for name in LIBRARIES for package in metadata.distributions(name=name)}
    return {"python": platform.python_version(), **found}
