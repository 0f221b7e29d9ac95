"""Lay out a new run: its settings, labels, folds and graph."""

import platform
import uuid
from dataclasses import asdict, replace
from datetime import UTC, datetime
from importlib import metadata

import pandas as pd

from ..cohort.clinical import LAYER, doubts, with_clinical
from ..cohort.restriction import allowed_features
from ..cohort.store import cohort_id, read_cohort
from ..common.errors import InputError
from ..common.wording import counted
from ..evaluation.splits import (
    cross_validation,
    leave_one_out,
    published_split,
    random_splits,
    shuffled_labels,
    site_column,
)
from ..io.storage import FORMAT_VERSION, atomically, check_name, slug, write_json
from ..models.registry import model_settings
from .borrowed import borrowed_markers
from .folder import Run, free_name, runs_folder
from .settings import RunSettings
from .studies import with_variants

LIBRARIES = ("subtyper", "torch", "torch-geometric", "captum", "scikit-learn", "scipy", "numpy", "pandas")


def create_run(name: str, settings: RunSettings) -> Run:
    """Write the run's folder, ready for a worker. Bad settings leave no run behind."""
    name = check_name(name, "run")
    identity = cohort_id(settings.cohort)
    cohort = read_cohort(identity)
    if settings.clinical:
        if not settings.keep_label_like and (doubted := doubts(cohort, settings.clinical)):
            raise InputError(
                f"{' '.join(doubted.values())} A model would lean on that, and its score would mislead. "
                "Leave it out, or use it all the same with --keep-label-like."
            )
        cohort = with_clinical(cohort, settings.clinical)
        if settings.layers and LAYER not in settings.layers:
            settings = replace(settings, layers=(*settings.layers, LAYER))
    cohort.without(settings.layers)  # Refuses a layer that is not there.
    layers = [layer for layer in cohort.layers if layer in (settings.layers or cohort.layers)]
    features, notes = None, list[str]()
    if settings.genes or settings.without_genes:
        features, notes = allowed_features(cohort.graph, layers, settings.genes, settings.without_genes)
        layers = features["layer"].unique().tolist()
    settings, variants = with_variants(settings, layers) if settings.study else (settings, {})
    settings.check()
    # Defaults are written out, so that the run means the same after a later version changes them.
    parameters = {
        model: {key: declared.default for key, declared in model_settings(model).items()}
        | dict(settings.parameters.get(model, {}))
        for model in settings.models
    }
    settings = replace(settings, models=tuple(parameters), parameters=parameters)
    samples = cohort.samples.dropna(subset="label")
    if settings.holdout is not None and settings.only_sites:
        samples = samples[site_column(samples, settings.holdout, settings.sites).isin(settings.sites)]
    if settings.shuffle_labels:
        samples = samples.assign(label=shuffled_labels(samples, settings.seed))
    folds = _folds(samples, settings)
    if settings.holdout is not None and (untested := len(samples) - (folds["role"] == "test").sum()):
        notes.append(
            f"{counted(untested, 'sample(s) [is|are]')} trained on but never tested: the "
            f"'{settings.holdout}' is blank, not chosen, or has fewer than {settings.smallest_holdout} "
            "samples."
        )
    manifest = {
        "format": FORMAT_VERSION,
        "name": name,
        "created": datetime.now(UTC).isoformat(),
        "settings": asdict(settings),
        "cohort_id": identity,
        "classes": sorted(samples["label"].unique()),
        "layers": layers,
        "variants": {
            key: {"layers": each.layers, "shuffled": each.shuffled} for key, each in variants.items()
        },
        "comment": "",
        "borrowed": borrowed_markers(replace(cohort, samples=samples), settings.genes)
        if settings.genes
        else "",
        "splits": folds[["repeat", "fold"]].drop_duplicates().to_numpy().tolist(),
        "notes": notes,
        "versions": _versions(),
    }
    path = runs_folder() / f"{slug(name)}-{uuid.uuid4().hex[:8]}"
    with free_name(name), atomically(path) as draft:
        write_json(draft / "run.json", manifest)
        samples[["label"]].to_parquet(draft / "labels.parquet")
        folds.to_parquet(draft / "folds.parquet")
        cohort.graph.edges.to_parquet(draft / "graph.parquet")
        if features is not None:
            features.to_parquet(draft / "features.parquet", index=False)
    return Run.open(path)


def _folds(samples: pd.DataFrame, settings: RunSettings) -> pd.DataFrame:
    if settings.holdout is not None:
        return leave_one_out(samples, settings.holdout, settings.smallest_holdout, settings.sites)
    if settings.protocol == "published":
        return published_split(samples, settings.repeats)
    if settings.protocol == "splits":
        return random_splits(samples, settings.test_share, settings.repeats, settings.seed)
    return cross_validation(samples, settings.folds, settings.repeats, settings.seed)


def _versions() -> dict[str, str]:
    found = {name: package.version for name in LIBRARIES for package in metadata.distributions(name=name)}
    return {"python": platform.python_version(), **found}
