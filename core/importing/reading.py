"""Any supported file to a grid of numbers or a sheet of text, by the first format that recognises it."""

import filecmp
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from ..common.errors import InputError
from ..common.wording import listing
from .folders import found_files
from .formats import FORMATS
from .formats.format import Source
from .formats.mogonet import without_test_labels
from .grid import Grid, Sheet, unique_names
from .joining import join_grids
from .parsing.long_table import widen_if_long
from .request import LayerRequest

MOST_SHEET_BYTES = 2**28


def read_layer(request: LayerRequest) -> Grid:
    """The numbers in a layer's file, or in its several files."""
    with found_files(request) as files:
        grid, by_tool = _read_file(files.tables[0], request)
        if by_tool and len(files.tables) == 1 and not request.alone:
            raise InputError(
                f"{request.files[0].name} holds the values of one sample. Give every sample's file, or their "
                "folder, as one layer. The GDC's files need the cart's sample sheet among them."
            )
        if by_tool or len(files.tables) > 1:
            others = (_read_file(path, request)[0] for path in files.tables[1:])
            grid = join_grids(chain([grid], others), files, request, by_tool=by_tool)
        return replace(grid, gene_maps=tuple(map(_read_gene_map, files.maps)))


def read_sheets(paths: Sequence[Path], part: str = "", id_column: str = "") -> list[Sheet]:
    """`id_column` names the samples in each sheet that has it."""
    sheets = [read_sheet(path, part) for path in without_test_labels(paths)]
    if not (id_column and sheets):
        return sheets
    headers = [[name.casefold() for name in unique_names(sheet.header)] for sheet in sheets]
    wanted = id_column.strip().casefold()
    if not any(wanted in header for header in headers):
        raise InputError(
            f"The labels have no column '{id_column}'. They have {listing(sheets[0].header, 30)}."
        )
    return [
        replace(sheet, ids=header.index(wanted)) if wanted in header else sheet
        for sheet, header in zip(sheets, headers, strict=True)
    ]


def read_sheet(path: Path, part: str = "") -> Sheet:
    """A file of labels or edges, as text."""
    with Source(path, part, limit=MOST_SHEET_BYTES) as source:
        frame = format_for(source, "sheet").sheet(source)
    header = [str(name) for name in frame.columns]
    return Sheet(path.name, header, frame.set_axis(range(len(header)), axis=1), source.notes)


def same_table(labels: Path, part: str, layer: LayerRequest) -> bool:
    """Whether a sheet of labels is the very table that a layer is read from."""
    if len(layer.files) > 1 or not (labels.is_file() and filecmp.cmp(labels, layer.files[0], shallow=False)):
        return False
    with Source(labels, part) as ours, Source(labels, layer.part, layer.name) as theirs:
        if not format_for(ours, "sheet").wide:
            return False
        return ours.is_parquet or ours.table.name == theirs.table.name


def format_for(source: Source, job: str) -> Any:
    """The first format that recognises the file, of those that declare this job, such as `grid`."""
    return next(each for each in FORMATS if getattr(each, job) and each.recognises(source))


def _read_file(path: Path, request: LayerRequest) -> tuple[Grid, bool]:
    """The file's grid, and whether it is a tool's file for one sample."""
    with Source(path, request.part, request.name) as source:
        found = format_for(source, "grid")
        grid = found.grid(source, request)
    if found.one_sample or grid.stated.orientation:
        return grid, found.one_sample
    return widen_if_long(grid, request), False


def _read_gene_map(path: Path) -> Sheet:
    """It often has no header, so that is kept as a row too."""
    sheet = read_sheet(path)
    return replace(
        sheet, cells=pd.concat([pd.DataFrame([sheet.header], dtype="str"), sheet.cells], ignore_index=True)
    )
