"""Cohorts in the workspace. A stored cohort never changes and is addressed by its content."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock

from ..errors import InputError, listing
from ..knowledge.graph import PriorGraph
from ..storage import FORMAT_VERSION, atomically, check_name, read_json, read_manifest, workspace, write_json
from .cohort import Cohort, Layer
from .example import EXAMPLE, read_example
from .report import Report


def cohort_names() -> list[str]:
    """The example, and every cohort that was saved."""
    return list(dict.fromkeys([EXAMPLE, *_catalogue()]))


def save_cohort(cohort: Cohort, name: str) -> str:
    """Store a cohort, point the name at it and return its id. Earlier runs keep their own cohort."""
    return _save(cohort, check_cohort_name(name))


def check_cohort_name(name: str) -> str:
    name = check_name(name, "cohort")
    if name == EXAMPLE:
        raise InputError(f"The name '{EXAMPLE}' belongs to the example cohort. Choose another.")
    return name


def cohort_id(name: str) -> str:
    """The id that a name points at. The example is stored on first use."""
    catalogue = _catalogue()
    if name in catalogue and _folder(catalogue[name]).exists():
        return catalogue[name]
    if name == EXAMPLE:
        return _save(read_example(), EXAMPLE)
    raise InputError(f"There is no cohort '{name}'. The cohorts are {listing(cohort_names())}.")


def load_cohort(name: str) -> Cohort:
    return read_cohort(cohort_id(name))


def read_cohort(identity: str) -> Cohort:
    return open_cohort(_folder(identity))


def open_cohort(folder: Path) -> Cohort:
    """Open a stored cohort. Its values are mapped, so they are read on use and processes share them."""
    manifest = read_manifest(folder / "cohort.json")
    layers = {}
    for number, layer in enumerate(manifest["layers"]):
        numbers = np.load(folder / f"layer-{number}.npy", mmap_mode="r", allow_pickle=False)
        values = pd.DataFrame(
            numbers, pd.Index(layer["samples"], name="sample"), layer["features"], copy=False
        )
        layers[layer["name"]] = Layer(layer["kind"], values, layer["recipe"])
    samples, nodes, edges = (
        pd.read_parquet(folder / f"{name}.parquet") for name in ("samples", "nodes", "edges")
    )
    return Cohort(
        layers, samples, PriorGraph(nodes, edges), Report.from_json(manifest["report"]), manifest["roles"]
    )


def _save(cohort: Cohort, name: str) -> str:
    manifest: dict[str, Any] = {
        "format": FORMAT_VERSION,
        "report": cohort.report.to_json(),
        "roles": cohort.roles,
        "layers": [
            {
                "name": key,
                "kind": layer.kind,
                "recipe": layer.recipe,
                "samples": layer.values.index.tolist(),
                "features": layer.values.columns.tolist(),
            }
            for key, layer in cohort.layers.items()
        ],
    }
    arrays = [np.ascontiguousarray(layer.values, dtype=np.float32) for layer in cohort.layers.values()]
    tables = {"samples": cohort.samples, "nodes": cohort.graph.nodes, "edges": cohort.graph.edges}
    digest = hashlib.sha256(json.dumps(manifest).encode())
    for array in arrays:
        digest.update(array.data)
    for table in tables.values():
        digest.update(table.to_csv(lineterminator="\n").encode())
    identity = digest.hexdigest()[:20]
    with FileLock(_folder("names.lock")):
        if not _folder(identity).exists():
            with atomically(_folder(identity)) as draft:
                write_json(draft / "cohort.json", manifest)
                for number, array in enumerate(arrays):
                    np.save(draft / f"layer-{number}.npy", array)
                for key, table in tables.items():
                    table.to_parquet(draft / f"{key}.parquet")
        write_json(_folder("names.json"), {**_catalogue(), name: identity})
    return identity


def _catalogue() -> dict[str, str]:
    path = _folder("names.json")
    return read_json(path) if path.exists() else {}


def _folder(name: str) -> Path:
    return workspace() / "cohorts" / name
