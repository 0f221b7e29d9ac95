"""Files of one sample each, as the GDC gives them, joined into one table."""

import re
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from ...common.errors import InputError
from ...common.wording import listing
from ...kinds import KINDS
from ...kinds.mrna import MRNA
from ..grid import Grid, check_values
from ..parsing.cells import is_text
from ..parsing.numbers import MEASURES, read_grid
from ..parsing.table import Table, open_table
from ..request import LayerRequest
from .format import Format, Proposal, Source

SAMPLE_SHEET = re.compile(r"gdc_sample_sheet.*\.tsv")
_CLUTTER = re.compile(r"\..*|manifest\.txt|annotations\.txt|gdc_manifest.*|.*\.(parcel|json)", re.IGNORECASE)


def measure_column(table: Table) -> int | None:
    """Where the values are, if this is the file of a single sample."""
    header = [name.lower() for name in table.header]
    if len(header) == 2 and not is_text(header[1]):
        return 1
    return next((header.index(name) for name in MEASURES if name in header[1:]), None)


def join_samples(request: LayerRequest) -> Grid:
    """One grid from the files and folders of a layer."""
    paths = [
        found for path in request.files for found in (sorted(path.rglob("*")) if path.is_dir() else [path])
    ]
    sheets = [path for path in paths if SAMPLE_SHEET.fullmatch(path.name)]
    paths = [path for path in paths if not (path.is_dir() or path in sheets or _CLUTTER.fullmatch(path.name))]
    if len(paths) < (1 if request.alone else 2):
        raise InputError(
            f"{request.files[0].name} holds {'the values of one sample' if paths else 'no files'}. Give "
            "every sample's file, or their folder, as one layer, with the GDC's sample sheet among them."
        )
    first = _read(paths[0], request)
    check_values(f"The layer '{request.name}'", len(first.numbers) * len(paths))
    numbers, names = np.empty((len(paths), len(first.numbers)), np.float32), first.text.iloc[:, 0]
    for row, grid in enumerate(chain([first], (_read(path, request) for path in paths[1:]))):
        theirs = pd.Index(grid.text.iloc[:, 0])
        same = theirs.equals(pd.Index(names))
        if not same and (theirs.has_duplicates or set(theirs) != set(names)):
            raise InputError(
                f"{grid.name} and {first.name} list different features. Give each assay as a layer of its "
                "own, and fetch again any file that was cut short."
            )
        numbers[row] = grid.numbers[:, 0] if same else grid.numbers[theirs.get_indexer(names), 0]
    note = f"The column '{first.columns[0]}' of each file was joined, named by the "
    note += "GDC's sample sheet" if sheets else "file's name"
    return Grid(
        f"{len(paths):,} single-sample files", first.text, _samples(paths, sheets), numbers.T, (note,)
    )


def _read(path: Path, request: LayerRequest) -> Grid:
    with open_table(path, layer=request.name) as table:
        if (column := measure_column(table)) is None:
            raise InputError(
                f"{path.name} is not a single-sample file, so it cannot be joined with others in the layer "
                f"'{request.name}'. Give it as a layer of its own."
            )
        if not is_text(table.header[column]):  # There is no header, and this is the first feature.
            first = (1, table.separator.join(table.header) + "\n")
            table = replace(
                table,
                header=["feature", "value"],
                head=[table.header, *table.head],
                lines=chain([first], table.lines),
            )
        return read_grid(table, request, column)


def _samples(paths: list[Path], sheets: list[Path]) -> list[str]:
    known: dict[str | None, str] = {}
    for sheet in sheets:
        with open_table(sheet) as table:
            rows = [dict(zip(table.header, table.cells(line), strict=False)) for _, line in table.lines]
        known |= {row.get("File Name"): row.get("Sample ID", "").split(",")[0] for row in rows}
    if not sheets:
        return [path.name for path in paths]
    if absent := [path.name for path in paths if not known.get(path.name)]:
        raise InputError(
            f"{sheets[0].name} has no 'Sample ID' for {listing(absent)}. Fetch the whole cart's sheet."
        )
    return [known[path.name] for path in paths]


def _layers(source: Source) -> list[Proposal]:
    """The layer is named after its kind."""
    first = source.table.head[0][0] if source.table.head else ""
    kinds = (kind for kind in KINDS.values() if kind.feature_names and kind.feature_names.fullmatch(first))
    return [Proposal(next(kinds, MRNA).name, joined=True)]


FORMAT = Format(
    recognises=lambda source: measure_column(source.table) is not None,
    grid=lambda source, request: join_samples(request),
    layers=_layers,
)
