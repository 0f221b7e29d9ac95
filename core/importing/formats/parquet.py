"""Parquet tables."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from ...common.errors import InputError
from ...io.files import signature
from ..grid import check_values
from ..parsing.frames import as_text, frame_grid
from .format import Format, Proposal


def _frame(path: Path) -> pd.DataFrame:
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


FORMAT = Format(
    recognises=lambda source: signature(source.path).startswith(b"PAR1"),
    grid=lambda source, request: frame_grid(_frame(source.path), source.path, request),
    sheet=lambda source: as_text(_frame(source.path)),
    layers=lambda source: [Proposal()],
    has_labels=lambda source: False,
)
