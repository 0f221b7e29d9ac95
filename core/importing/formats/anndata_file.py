"""AnnData's h5ad files, and MuData's h5mu files, which hold an AnnData for each modality."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from ...common.errors import InputError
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
            read = mudata.read_h5mu if "mod" in file else anndata.read_h5ad
        # They warn of repeated names, which the import's own steps deal with and report.
        with warnings.catch_warnings(action="ignore"), closing((data := read(path, backed="r")).file):
            yield data
    except InputError:
        raise
    except Exception as error:  # AnnData's readers raise errors of many kinds on a damaged file.
        raise InputError(f"{path.name} is unreadable as h5ad or h5mu ({error}). Save it again.") from error


def _modalities(data: Any) -> dict[str, Any]:
    return dict(getattr(data, "mod", {}))


def _grid(source: Source, request: LayerRequest) -> Grid:
    with _opened(source.path) as data:
        if parts := _modalities(data):
            data = parts[choose_part(source.path, list(parts), request.part, request.name, [])]
        check_values(source.path.name, data.n_obs * data.n_vars)
        values = data.X[:]
        if hasattr(values, "toarray"):
            values.check_format(full_check=True)  # SciPy would follow a damaged index out of its array.
            values = values.toarray()
        frame = pd.DataFrame(values, data.obs_names, data.var_names, copy=False)
    return frame_grid(frame.reset_index(names="sample", allow_duplicates=True), source.path, request)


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
