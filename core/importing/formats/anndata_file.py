"""AnnData's h5ad files, and MuData's h5mu files, which hold an AnnData for each modality."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ...common.errors import AmbiguityError, InputError
from ...io.files import signature
from ..grid import Grid, check_values
from ..parsing.frames import as_text, frame_grid
from ..parsing.workbook import choose_part
from ..request import LayerRequest
from .format import Format, Proposal, Source


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    """Its values stay on disk until they are asked for."""
    import anndata  # They take a second to load.
    import h5py
    import mudata

    try:
        with h5py.File(path) as file:
            if not ("mod" in file or "obs" in file):
                raise InputError(f"{path.name} {_what_it_is(file)}")
            read = mudata.read_h5mu if "mod" in file else anndata.read_h5ad
            groups = file["mod"].values() if "mod" in file else [file]
            backed = "r" if all("X" in group for group in groups) else None  # It cannot be, without X.
        # They warn of repeated names, which the import's own steps deal with and report.
        with warnings.catch_warnings(action="ignore"), closing((data := read(path, backed=backed)).file):
            yield data
    except InputError:
        raise
    except Exception as error:  # AnnData's readers raise errors of many kinds on a damaged file.
        raise InputError(f"{path.name} is unreadable as h5ad or h5mu ({error}). Save it again.") from error


def _what_it_is(file: Any) -> str:
    """The rest of a sentence about an HDF5 file of some other program."""
    if "est_counts" in file:
        return "is kallisto's HDF5 file. Give the abundance.tsv beside it."
    if "0" in file:
        return "is GCTx. Write it as GCT with cmapR or cmapPy, and give that."
    return "is an HDF5 file, but not h5ad or h5mu. Read it with scanpy, and save it with write_h5ad."


def _values(data: Any, source: Source, request: LayerRequest) -> tuple[Any, tuple[str, ...]]:
    """`X`, or the layer that was asked for or is the only one; and a note that says which."""
    tables = {name: values for name, values in data.layers.items() if name is not None}
    if request.quantity in ("", "X") and data.X is not None:
        return data.X[:], ()
    names = [name for name in tables if name == request.quantity or not request.quantity]
    if len(names) == 1:
        return tables[names[0]][:], (f"Its layer '{names[0]}' was read",)
    if not tables:
        raise InputError(
            f"{source.path.name} has no values: neither X nor any layer. Save it again with them."
        )
    question = f"{source.path.name} has no '{request.quantity or 'X'}'. Which of its layers holds the values?"
    raise AmbiguityError(question, "quantity", tables, request.name)


def _modalities(data: Any) -> dict[str, Any]:
    return dict(getattr(data, "mod", {}))


def _grid(source: Source, request: LayerRequest) -> Grid:
    with _opened(source.path) as data:
        if parts := _modalities(data):
            data = parts[choose_part(source.path, list(parts), request.part, request.name, list(parts))]
        check_values(source.path.name, data.n_obs * data.n_vars)
        values, notes = _values(data, source, request)
        if hasattr(values, "toarray"):
            values.check_format(full_check=True)  # SciPy would follow a damaged index out of its array.
            values = values.toarray()
        frame = pd.DataFrame(values, data.obs_names, data.var_names, copy=False)
    grid = frame_grid(frame.reset_index(names="sample", allow_duplicates=True), source.path, request)
    return replace(grid, notes=notes)


def _samples(source: Source) -> pd.DataFrame:
    with _opened(source.path) as data:
        sheet = data.obs.astype(object)
        for modality in _modalities(data).values():
            sheet = sheet.combine_first(modality.obs.astype(object))
    return as_text(sheet.reset_index(names="sample", allow_duplicates=True))


def _layers(source: Source) -> list[Proposal]:
    with _opened(source.path) as data:
        return [Proposal(part, part) for part in _modalities(data)] or [Proposal()]


FORMAT = Format(
    # MuData writes its own name before HDF5's signature.
    recognises=lambda source: signature(source.path).startswith((b"\x89HDF", b"MuData")),
    grid=_grid,
    sheet=_samples,
    layers=_layers,
    has_labels=lambda source: True,
)
