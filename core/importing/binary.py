"""Parquet, h5ad and h5mu files, as data frames."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import InputError
from ..files import signature
from .grid import Grid, annotation_columns, check_values, unique_names
from .request import LayerRequest
from .workbook import choose_part

PARQUET, HDF5 = b"PAR1", b"\x89HDF"


def is_binary(path: Path) -> bool:
    return signature(path).startswith((PARQUET, HDF5))


def modalities(path: Path) -> list[str]:
    """The layers in an h5mu file. Any other file has none."""
    if not signature(path).startswith(HDF5):
        return []
    with _hdf5(path) as file:
        return list(file.get("mod", ()))


def binary_grid(path: Path, request: LayerRequest) -> Grid:
    frame = _parquet(path) if signature(path).startswith(PARQUET) else _measurements(path, request)
    header = [str(column).strip() for column in frame.columns]
    numeric = np.array([dtype.kind in "fiub" for dtype in frame.dtypes])
    numeric[[0, *annotation_columns(path.name, header, request)]] = False
    if frame.empty or not numeric.any():
        raise InputError(f"{path.name} has no columns of numbers. Is it a sheet of labels?")
    with np.errstate(over="ignore"):
        numbers = frame.iloc[:, numeric].to_numpy(dtype=np.float32, na_value=np.nan)
    names = np.array(header, dtype=object)
    for row, column in np.argwhere(np.isinf(numbers))[:1]:
        raise InputError(
            f"{path.name}, row '{frame.iloc[row, 0]}', column '{names[numeric][column]}' is infinite. If it "
            "is the log of zero, import the unlogged values."
        )
    text = _as_text(frame.iloc[:, ~numeric]).set_axis(unique_names(names[~numeric].tolist()), axis=1)
    return Grid(path.name, text, names[numeric].tolist(), numbers)


def binary_cells(path: Path) -> pd.DataFrame:
    """A Parquet table, or what an h5ad or h5mu file says about its samples, as text."""
    if signature(path).startswith(PARQUET):
        return _as_text(_parquet(path))
    with _hdf5(path) as file:
        sheet = _annotations(file["obs"])
        for modality in file.get("mod", {}).values():
            sheet = sheet.combine_first(_annotations(modality["obs"]))
        return _as_text(sheet.reset_index(names="sample", allow_duplicates=True))


def _parquet(path: Path) -> pd.DataFrame:
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path, thrift_container_size_limit=2**24) as file:
            check_values(path.name, file.metadata.num_rows * file.metadata.num_columns)
            table = file.read()
        table.validate(full=True)
        frame = table.to_pandas()
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError(f"{path.name} is cut short or unreadable as Parquet. Save it again.") from error
    unnamed = isinstance(frame.index, pd.RangeIndex) and frame.index.name is None
    return frame if unnamed else frame.copy().reset_index(allow_duplicates=True)


@contextmanager
def _hdf5(path: Path) -> Iterator[Any]:
    # The anndata package would hold pandas below version 3, so its documented layout is read directly.
    import h5py

    try:
        with h5py.File(path) as file:
            yield file
    except InputError:
        raise
    except (OSError, KeyError, ValueError, TypeError, AttributeError, RuntimeError) as error:
        raise InputError(
            f"{path.name} is unreadable as h5ad or h5mu. Save it with anndata 0.8 or newer."
        ) from error


def _measurements(path: Path, request: LayerRequest) -> pd.DataFrame:
    from scipy import sparse

    with _hdf5(path) as file:
        group = file
        if "mod" in file:
            group = file["mod"][choose_part(path, list(file["mod"]), request.part, request.name, [])]
        samples, features = (_column(group[axis][group[axis].attrs["_index"]]) for axis in ("obs", "var"))
        stored = group["X"]
        shape = tuple(stored.attrs["shape"]) if "shape" in stored.attrs else stored.shape
        check_values(path.name, float(shape[0]) * shape[1])
        layout = {"csr_matrix": sparse.csr_array, "csc_matrix": sparse.csc_array}.get(
            stored.attrs.get("encoding-type")
        )
        if layout:
            matrix = layout((stored["data"][:], stored["indices"][:], stored["indptr"][:]), shape)
            matrix.check_format(full_check=True)
        values = pd.DataFrame(matrix.toarray() if layout else stored[:], samples, features, copy=False)
        return values.reset_index(names="sample", allow_duplicates=True)


def _annotations(group: Any) -> pd.DataFrame:
    columns = {name: _column(group[name]) for name in group.attrs["column-order"]}
    return pd.DataFrame(columns, _column(group[group.attrs["_index"]]))


def _column(stored: Any) -> np.ndarray:
    if hasattr(stored, "dtype"):
        return stored.asstr()[:] if stored.dtype.kind in "OS" else stored[:]
    if "categories" in stored:  # The code -1 means missing.
        return np.append(_column(stored["categories"]).astype(object), [np.nan])[stored["codes"][:]]
    return np.where(stored["mask"][:], np.nan, _column(stored["values"]).astype(object))


def _as_text(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.astype("str").fillna("").replace(r"^(-?\d+)\.0$", r"\1", regex=True)
