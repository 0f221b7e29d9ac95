"""The Broad Institute's GCT 1.2 and 1.3, whose second line counts the rows, columns and annotations."""

import re
from dataclasses import replace
from itertools import islice

import numpy as np

from ...common.errors import InputError
from ..grid import Grid, Stated
from ..parsing.numbers import read_columns
from ..request import FEATURES_IN_ROWS, LayerRequest
from .format import Format, Source

# GCT's mark for a missing value.
NULL = -666


def _grid(source: Source, request: LayerRequest) -> Grid:
    table = source.table
    if not (
        len(table.above) > 1 and re.fullmatch(r"\d+ \d+( \d+ \d+)?", " ".join(filter(None, table.above[-1])))
    ):
        raise InputError(
            f"{table.name} starts as GCT does, but its second line does not give the table's size."
        )
    sizes = [int(cell) for cell in table.above[-1] if cell]
    # Version 1.2 always has one column of descriptions, and no rows of them.
    rows, columns, about_rows, about_columns = sizes if len(sizes) == 4 else (*sizes, 1, 0)
    lines = list(islice(table.lines, about_columns))
    described = [
        ["" if cell == str(NULL) else cell.strip() for cell in table.cells(line)] for _, line in lines
    ]
    width = 1 + about_rows + columns
    if len(list(filter(None, table.header[1:]))) != width - 1:
        raise InputError(
            f"{table.name} should have {width:,} columns by its second line, and has {len(table.header):,}."
        )
    described = [row + [""] * (width - len(row)) for row in described]
    table = replace(table, above=[], head=table.head[about_columns:])
    grid = read_columns(
        table, request, list(range(1 + about_rows)), list(range(1 + about_rows, width)), described
    )
    if len(grid.numbers) < rows:
        raise InputError(
            f"{table.name} should have {rows:,} rows by its second line, and has {len(grid.numbers):,}. If "
            "it was cut short, fetch it again; otherwise mend that line."
        )
    grid.numbers[grid.numbers == NULL] = np.nan
    return replace(grid, stated=Stated(orientation=FEATURES_IN_ROWS))


def _recognises(source: Source) -> bool:
    return any(re.fullmatch(r"#1[.,][23]", row[0]) for row in source.table.above[-2:])


FORMAT = Format(recognises=_recognises, grid=_grid)
