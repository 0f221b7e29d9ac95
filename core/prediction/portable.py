"""A predictor as one file: a zip archive of JSON and safetensors, with no sample ids."""

import copy
import io
import json
import tempfile
import zipfile
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors import SafetensorError
from safetensors.numpy import load, save

from ..cohort.cohort import Cohort, Layer
from ..cohort.graph import EDGE_KEY, PriorGraph
from ..common.errors import InputError
from ..evaluation.calls import Calls
from ..importing.newcomers import Template
from ..io.files import check_size, readable, signature
from ..io.storage import FORMAT_VERSION
from ..models.registry import estimator, holds_patients
from .alignment import Mixture
from .novelty import Classes
from .predictor import Predictor, Summaries
from .profile import Profile

MOST_BYTES = 2**31
MODEL_FILES = "model.json", "weights.safetensors"
PROFILE_ARRAYS = "moments", "components", "correlations", "limits"
# For a file that holds no bounds on the gain: wide ones, and only where the means lie far from zero.
UNSTORED_GAINS = 0.8, 1.25, 4


def to_bytes(predictor: Predictor) -> bytes:
    """The content of a saved model's file."""
    assert predictor.training is not None
    model, training, random = copy.copy(predictor.model), predictor.training, np.random.default_rng(0)
    patients = model.training_ids_ if holds_patients(predictor.name) else model.training_ids_[:0]
    model.training_ids_, model.notes_ = _anonymous(len(patients)), []
    used, arrays = {name: table.index for name, table in model.scaler_.moments.items()}, {}
    for number, name in enumerate(used):
        arrays[f"values.{number}"] = (
            model.scaler_.corrected(training, name).reindex(patients).to_numpy(dtype=np.float32)
        )
        arrays[f"present.{number}"] = patients.isin(training.layers[name].values.index)
        profile = predictor.summaries.profile(name)
        arrays |= {f"{part}.{number}": getattr(profile, part) for part in (*PROFILE_ARRAYS, "gains")}
        for key in "classes", "mixture":
            if summary := getattr(predictor.summaries, key)(name):
                parts = vars(summary) | {"features": used[name].get_indexer(summary.features)}
                arrays |= {f"{key}.{part}.{number}": array for part, array in parts.items()}
    for number, calls in enumerate(predictor.record.values()):
        mixed = calls.rows(random.permutation(len(calls.truth)))
        arrays |= {f"probabilities.{number}": mixed.probabilities, f"truth.{number}": mixed.truth}
    description = {
        "format": FORMAT_VERSION,
        "model": predictor.name,
        "layers": [
            {
                "name": name,
                "template": asdict(predictor.templates[name]) | {"features": features.tolist()},
                "symbols": [predictor.symbols[name][feature] for feature in features],
                "profiled": predictor.summaries.profile(name).features.tolist(),
            }
            for name, features in used.items()
        ],
        "caveat": predictor.caveat,
        "subsets": list(predictor.record),
        "edges": getattr(model, "edges_", training.graph.edges[:0])[EDGE_KEY].to_dict("list"),
    }
    content = io.BytesIO()
    with (
        tempfile.TemporaryDirectory() as folder,
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        model.save(Path(folder))
        for name in MODEL_FILES:
            archive.write(Path(folder) / name, name)
        archive.writestr("predictor.json", json.dumps(description))
        archive.writestr(
            "predictor.safetensors",
            save({name: np.ascontiguousarray(array) for name, array in arrays.items()}),
        )
    return content.getvalue()


def from_file(path: Path) -> Predictor:
    """Read a saved model."""
    signature(path)
    try:
        with readable(path), zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as folder:
            check_size(path, sum(item.file_size for item in archive.infolist()), MOST_BYTES)
            description = json.loads(archive.read("predictor.json"))
            if description["format"] > FORMAT_VERSION:
                raise InputError(f"{path.name} was written by a newer Subtyper. Upgrade to open it.")
            for name in MODEL_FILES:
                archive.extract(name, folder)
            return _predictor(description, load(archive.read("predictor.safetensors")), Path(folder))
    except InputError:
        raise
    except (KeyError, ValueError, TypeError, IndexError, RuntimeError, SafetensorError) as error:
        raise InputError(f"{path.name} is not a model that Subtyper saved, or it is damaged.") from error


def _predictor(description: dict, arrays: dict[str, np.ndarray], folder: Path) -> Predictor:
    templates, symbols, profiles, layers = {}, {}, {}, {}
    ids = _anonymous(len(arrays["values.0"]))
    for number, stored in enumerate(description["layers"]):
        template = templates[name := stored["name"]] = Template(**stored["template"])
        symbols[name] = dict(zip(template.features, stored["symbols"], strict=True))
        profile = Profile(
            pd.Index(stored["profiled"]), *(arrays[f"{part}.{number}"] for part in PROFILE_ARRAYS)
        )
        if (gains := arrays.get(f"gains.{number}")) is None:
            profiles[name] = profile.with_gains(*UNSTORED_GAINS)
        else:
            profiles[name] = replace(profile, gains=gains)
        measured = pd.DataFrame(arrays[f"values.{number}"], ids, template.features)
        layers[name] = Layer(template.kind, measured[arrays[f"present.{number}"]], template.recipe)
    graph = PriorGraph(pd.DataFrame(), pd.DataFrame(description["edges"], dtype="str"))
    training = Cohort(layers, pd.DataFrame(index=ids), graph)
    model = estimator(description["model"]).load(folder, training, "cpu")
    record = {
        tuple(subset): Calls(
            model.classes_.tolist(), arrays[f"probabilities.{number}"], arrays[f"truth.{number}"]
        )
        for number, subset in enumerate(description["subsets"])
    }
    classes, mixtures = (
        _summaries(kind, key, arrays, templates) for kind, key in ((Classes, "classes"), (Mixture, "mixture"))
    )
    summaries = Summaries(profiles.__getitem__, classes.get, mixtures.get)
    return Predictor(
        description["model"],
        model,
        templates,
        symbols,
        summaries,
        record,
        caveat=description.get("caveat", ""),
    )


def _summaries(
    kind: type, key: str, arrays: dict[str, np.ndarray], templates: dict[str, Template]
) -> dict[str, Any]:
    """The stored summaries of one kind, for the layers that have one."""
    found = {}
    for number, (name, template) in enumerate(templates.items()):
        if f"{key}.features.{number}" in arrays:
            parts = {field.name: arrays[f"{key}.{field.name}.{number}"] for field in fields(kind)}
            found[name] = kind(**parts | {"features": pd.Index(template.features)[parts["features"]]})
    return found


def _anonymous(count: int) -> pd.Index:
    return pd.Index([f"{number:07}" for number in range(count)], dtype="str")
