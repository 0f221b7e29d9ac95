"""From a data frame, as the binary formats give one, to numbers or to cells of text."""

from pathlib import Path

import numpy as np
import pandas as pd

from ...common.errors import InputError
from ..grid import Grid, annotation_columns, unique_names
from ..request import LayerRequest


def frame_grid(frame: pd.DataFrame, path: Path, request: LayerRequest) -> Grid:
    """The frame's first column names its rows."""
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
    text = as_text(frame.iloc[:, ~numeric]).set_axis(unique_names(names[~numeric].tolist()), axis=1)
    return Grid(path.name, text, names[numeric].tolist(), numbers)


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Each cell as it would be written in a file: a gap is blank, and 1.0 is 1."""
    return frame.astype("str").fillna("").replace(r"^(-?\d+)\.0$", r"\1", regex=True)
