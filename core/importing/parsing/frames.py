"""From a data frame, as the binary formats give one, to numbers or to cells of text."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...common.errors import InputError
from ...knowledge.genes import is_symbol
from ..grid import Grid, annotation_columns, check_values, unique_names
from ..request import LayerRequest


def parquet_frame(path: Path, columns: list[str] | None = None) -> pd.DataFrame:
    """Every column of a Parquet table, or just these."""
    with _parquet(path) as file:
        check_values(path.name, file.metadata.num_rows * len(columns or file.schema_arrow))
        table = file.read(columns)
        table.validate(full=True)
        frame = table.to_pandas()
    unnamed = isinstance(frame.index, pd.RangeIndex) and frame.index.name is None
    return frame if unnamed else frame.copy().reset_index(allow_duplicates=True)


def parquet_header(path: Path) -> list[str]:
    with _parquet(path) as file:
        return file.schema_arrow.names


@contextmanager
def _parquet(path: Path) -> Iterator[Any]:
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path, thrift_container_size_limit=2**24) as file:
            yield file
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError(f"{path.name} is cut short or unreadable as Parquet. Save it again.") from error


def frame_grid(frame: pd.DataFrame, path: Path, request: LayerRequest) -> Grid:
    """Whole numbers in the frame's first column are taken to name its rows, unless a gene heads them."""
    header = [str(column).strip() for column in frame.columns]
    numeric = np.array([dtype.kind in "fiub" for dtype in frame.dtypes], bool)
    numeric[list(annotation_columns(path.name, header, request))] = False
    if numeric[:1].any() and not is_symbol(header[0]):
        numeric[0] = (frame.iloc[:, 0].astype(float) % 1 > 0).any()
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
    text = as_text(frame.iloc[:, ~numeric]).set_axis(unique_names(names[~numeric].tolist()), axis=1)
    return Grid(path.name, text.reset_index(drop=True), names[numeric].tolist(), numbers)


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Each cell as it would be written in a file: a gap is blank, and 1.0 is 1."""
    return frame.astype("str").fillna("").replace(r"^(-?\d+)\.0$", r"\1", regex=True)
