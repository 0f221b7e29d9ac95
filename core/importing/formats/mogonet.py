"""MOGONET's folders: numbered tables with no header and no ids, split into training and test files."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ...common.errors import InputError
from ...io.files import open_bytes
from ..grid import Grid
from .format import Format, Proposal, Source

FILE = re.compile(r"(\d+|labels)_(tr|te|featname)\.csv")
LABELS = "labels_tr.csv"
LAYERS = {"1": "mrna", "2": "methylation", "3": "mirna"}


def without_test_labels(paths: Sequence[Path]) -> list[Path]:
    """The test labels are read with the training labels, and are not a second sheet."""
    return [path for path in paths if path.name != "labels_te.csv" or path.with_name(LABELS) not in paths]


def _grid(path: Path) -> Grid:
    parts, names = _parts(path), path.with_name(f"{path.name.partition('_')[0]}_featname.csv")
    features = _read(names, "str")[0].fillna("").tolist()
    if {table.shape[1] for table in parts.values()} != {len(features)}:
        raise InputError(f"{names.name} names {len(features):,} features, which does not fit {path.name}.")
    labels = _parts(path.with_name(f"labels_{path.name.partition('_')[2]}"))
    if [len(table) for table in parts.values()] != [len(table) for table in labels.values()]:
        raise InputError(f"{path.name} and its test file do not have a row for each label. Fetch them again.")
    table = pd.concat(parts.values())
    note = f"MOGONET's {' and '.join(parts)} files were joined, and the samples named by their row"
    return Grid(
        path.name, pd.DataFrame({"sample": table.index}), features, table.to_numpy(np.float32), (note,)
    )


def _labels(path: Path) -> pd.DataFrame:
    parts = _parts(path)
    sheets = [
        pd.DataFrame({"label": table[0].map("{:g}".format), "split": split}) for split, table in parts.items()
    ]
    return pd.concat(sheets).reset_index(names="sample").astype("str")


def _parts(path: Path) -> dict[str, pd.DataFrame]:
    """The training file with the test file beside it, or a test file alone."""
    table, parts = path.name.partition("_")[0], {}
    for split, file in (
        ("train", path.with_name(f"{table}_tr.csv")),
        ("test", path.with_name(f"{table}_te.csv")),
    ):
        if file == path or (file.exists() and not path.name.endswith("_te.csv")):
            rows = _read(file, "float64")
            if rows.iloc[-1:, -1].isna().any():
                raise InputError(f"{file.name} is cut short in its last line. Fetch it again.")
            parts[split] = rows.rename(index=lambda row, split=split: f"{split}-{row + 1:04}")
    return parts


def _read(path: Path, dtype: str) -> pd.DataFrame:
    with open_bytes(path) as stream:
        try:
            return pd.read_csv(stream, header=None, dtype=dtype)
        except ValueError as error:
            raise InputError(f"{path.name} is not in MOGONET's layout: {error}".strip()) from error


def _layers(source: Source) -> list[Proposal]:
    """The training file stands for its layer. The others are read beside it."""
    table, _, split = source.path.stem.partition("_")
    return [Proposal(LAYERS.get(table, f"layer {table}"))] if split == "tr" and table != "labels" else []


FORMAT = Format(
    recognises=lambda source: bool(FILE.fullmatch(source.path.name)),
    grid=lambda source, request: _grid(source.path),
    sheet=lambda source: _labels(source.path),
    layers=_layers,
    has_labels=lambda source: source.path.name == LABELS,
)
