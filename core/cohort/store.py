"""Cohorts in the workspace. A stored cohort never changes and is addressed by its content."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..common.errors import DamageError, InputError
from ..io.bin import bin_cohort
from ..io.storage import FORMAT_VERSION, atomically, if_damaged, read_manifest, remove_folder, write_json
from .cohort import Cohort, Layer
from .example import EXAMPLE, read_example
from .graph import PriorGraph
from .names import changing_names, check_cohort_name, cohorts_folder, find_id, named_ids
from .report import Report


class NameTakenError(InputError):
    """Saving would replace another cohort."""


def save_cohort(cohort: Cohort, name: str, *, replace: bool = True) -> str:
    """Store a cohort, point the name at it and return its id.

    Another cohort of that name goes to the bin, and its runs keep it. Without `replace` that is refused.
    """
    return _save(cohort, check_cohort_name(name), replace=replace)


def cohort_id(name: str) -> str:
    """The id that a name points at. The example is stored on first use."""
    if name == EXAMPLE and name not in named_ids():
        return _save(read_example(), EXAMPLE)
    return find_id(name)


def load_cohort(name: str) -> Cohort:
    """A stored cohort by its name."""
    return read_cohort(cohort_id(name))


def read_cohort(identity: str) -> Cohort:
    """A stored cohort by its id."""
    return open_cohort(cohorts_folder() / identity)


def open_cohort(folder: Path) -> Cohort:
    """Open a stored cohort. Its values are mapped, so they are read on use and processes share them."""
    names = [name for name, identity in named_ids().items() if cohorts_folder() / identity == folder]
    try:
        return _open(folder, names[0] if names else folder.name)
    except DamageError:
        if EXAMPLE not in names:
            raise
    _save(read_example(), EXAMPLE)  # Its files come with Subtyper, so it is repaired unasked.
    return _open(folder, EXAMPLE)


def identify(cohort: Cohort) -> str:
    """The id that the cohort is stored under: a hash of its content."""
    digest = hashlib.sha256(json.dumps(_manifest(cohort)).encode())
    for array in _arrays(cohort):
        digest.update(array.data)
    for table in _tables(cohort).values():
        digest.update(table.to_csv(lineterminator="\n").encode())
    return digest.hexdigest()[:20]


def secret_of(cohort: Cohort) -> bytes:
    """A key that only someone who has the cohort's measurements and labels can work out."""
    digest = hashlib.blake2b(digest_size=32, person=b"subtyper secret")
    digest.update(json.dumps([cohort.ids.tolist(), cohort.labels.fillna("").tolist()]).encode())
    for array in _arrays(cohort):
        digest.update(array.data)
    return digest.digest()


def _open(folder: Path, name: str) -> Cohort:
    with if_damaged(f"The stored cohort '{name}' is damaged. Import the same files again to repair it."):
        manifest, layers = read_manifest(folder / "cohort.json"), {}
        for number, layer in enumerate(manifest["layers"]):
            numbers = np.load(folder / f"layer-{number}.npy", mmap_mode="r", allow_pickle=False)
            values = pd.DataFrame(
                numbers, pd.Index(layer["samples"], name="sample"), layer["features"], copy=False
            )
            layers[layer["name"]] = Layer(layer["kind"], values, layer["recipe"])
        samples, nodes, edges = (
            pd.read_parquet(folder / f"{table}.parquet") for table in ("samples", "nodes", "edges")
        )
        report = Report.from_json(manifest["report"])
        return Cohort(layers, samples, PriorGraph(nodes, edges), report, manifest["roles"])


def _save(cohort: Cohort, name: str, *, replace: bool = True) -> str:
    cohort = _in_row_order(cohort)
    identity = identify(cohort)
    with changing_names() as names:
        displaced = names.get(name, identity) != identity and name != EXAMPLE
        if displaced and not replace:
            raise NameTakenError(f"There is already another cohort named '{name}'.")
        if not _opens(cohorts_folder() / identity):
            _write(cohort, cohorts_folder() / identity)
        if displaced:
            bin_cohort(name, names[name])
        names[name] = identity
    return identity


def _in_row_order(cohort: Cohort) -> Cohort:
    """Laid out as it is stored, so that hashing and writing do not each copy the values."""
    layers = {
        name: Layer(layer.kind, pd.DataFrame(array, *layer.values.axes, copy=False), layer.recipe)
        for (name, layer), array in zip(cohort.layers.items(), _arrays(cohort), strict=True)
    }
    return Cohort(layers, cohort.samples, cohort.graph, cohort.report, cohort.roles)


def _opens(folder: Path) -> bool:
    try:
        _open(folder, folder.name)
    except DamageError:
        return False
    return True


def _write(cohort: Cohort, folder: Path) -> None:
    with atomically(folder) as draft:
        write_json(draft / "cohort.json", _manifest(cohort))
        for number, array in enumerate(_arrays(cohort)):
            np.save(draft / f"layer-{number}.npy", array)
        for key, table in _tables(cohort).items():
            table.to_parquet(draft / f"{key}.parquet")
        remove_folder(folder)


def _manifest(cohort: Cohort) -> dict[str, Any]:
    layers = [
        {
            "name": name,
            "kind": layer.kind,
            "recipe": layer.recipe,
            "samples": layer.values.index.tolist(),
            "features": layer.values.columns.tolist(),
        }
        for name, layer in cohort.layers.items()
    ]
    return {
        "format": FORMAT_VERSION,
        "report": cohort.report.to_json(),
        "roles": cohort.roles,
        "layers": layers,
    }


def _arrays(cohort: Cohort) -> list[np.ndarray]:
    return [np.ascontiguousarray(layer.values, dtype=np.float32) for layer in cohort.layers.values()]


def _tables(cohort: Cohort) -> dict[str, pd.DataFrame]:
    return {"samples": cohort.samples, "nodes": cohort.graph.nodes, "edges": cohort.graph.edges}
