"""Words among the numbers of a table: a column or a row of text, or else a mistake."""

import re
from dataclasses import replace
from typing import NamedTuple, NoReturn

import numpy as np

from ...common.errors import InputError
from ..grid import Grid, unique_names
from ..request import LayerRequest, names_in
from ..vocabulary import CLINICAL
from .cells import MISSING, NUMBER, number_cells

# A number for each member of a protein group, or for each exon.
LIST = re.compile(r"-?[\d.]+([;|]-?[\d.]*)+")


class Stray(NamedTuple):
    """A cell that is no number, at its row and column among the numbers, and on its line of the file."""

    row: int
    column: int
    line: int
    cell: str


def settle_strays(grid: Grid, strays: list[Stray], request: LayerRequest) -> Grid:
    """Rows and columns with more words than numbers are text. Any other word stops the import."""
    if not strays:
        return grid
    rows, columns = np.array([stray[:2] for stray in strays]).T
    cells = {(stray.row, stray.column): stray.cell for stray in strays}
    words = np.bincount(rows, minlength=len(grid.numbers))
    several = np.flatnonzero(words > 1)
    wordy_rows = several[words[several] > np.isfinite(grid.numbers[several]).sum(axis=1)]
    others = np.ones(len(grid.numbers), bool)
    others[wordy_rows] = False

    words = np.bincount(columns[others[rows]], minlength=len(grid.columns))
    lists = {stray.column for stray in strays if LIST.fullmatch(stray.cell)}
    wordy_columns = {
        column
        for column in np.flatnonzero(words).tolist()
        if grid.columns[column].casefold() not in names_in(request.measurements)
        and (
            column in lists
            or _is_clinical(grid.columns[column])
            or words[column] > np.isfinite(grid.numbers[others, column]).sum()
        )
    }
    for stray in strays:
        if others[stray.row] and (stray.column not in wordy_columns or len(wordy_columns) == len(words)):
            if not _is_clinical(_row_name(grid, stray.row)):
                refuse(grid, stray, grid.columns[stray.column])
            others[stray.row] = False

    def row_cells(row: int) -> list[str]:
        return [cells.get((row, column), cell) for column, cell in enumerate(number_cells(grid.numbers[row]))]

    def column_cells(column: int) -> list[str]:
        return [
            cells.get((row, column), cell) for row, cell in enumerate(number_cells(grid.numbers[:, column]))
        ]

    text_rows = np.flatnonzero(~others).tolist()
    if len(text_rows) == len(others):
        refuse(grid, strays[0], grid.columns[strays[0].column])
    names = unique_names([*grid.described, *(_row_name(grid, row) for row in text_rows)])
    described = dict(zip(names, [*grid.described.values(), *map(row_cells, text_rows)], strict=True))
    grid = grid.with_text([(grid.columns[column], column_cells(column)) for column in sorted(wordy_columns)])
    numeric = [column for column in range(len(grid.columns)) if column not in wordy_columns]
    grid = replace(grid, described=described).take_columns(numeric)
    return grid.take_rows(others) if text_rows else grid


def refuse(grid: Grid, stray: Stray, column: str) -> NoReturn:
    """Say where the cell is, and what is wrong with it."""
    cause = "is not a number. Correct or empty the cell, or add its column to --annotations"
    if re.fullmatch(r"(?i)[-+−]?(inf(inity)?|[\d.,]+e\+?\d+|\d{39,})", stray.cell):
        cause = "is infinite or too large. Empty it or, if it is the log of zero, import unlogged values"
    line = f", line {stray.line:,}" if stray.line else ""
    raise InputError(
        f"{grid.name}{line} ('{_row_name(grid, stray.row)}'), column '{column}': '{stray.cell[:40]}' {cause}."
    )


def check_wordy(grid: Grid, column: str) -> None:
    """A column that starts with words is text only if words are most of it."""
    cells = grid.text[column][:: 1 + len(grid.text) // 2000]
    numbers = cells.str.fullmatch(NUMBER.pattern, case=False)
    words = cells[~numbers & ~cells.str.fullmatch(MISSING.pattern, case=False)]
    if 0 < len(words) < numbers.sum() and not (
        _is_clinical(column) or words.str.fullmatch(LIST.pattern).any()
    ):
        refuse(grid, Stray(words.index[0], 0, 0, words.iloc[0]), column)


def _is_clinical(name: str) -> bool:
    return name.startswith("_") or bool(CLINICAL.search(name))


def _row_name(grid: Grid, row: int) -> str:
    return grid.text.iloc[row, 0] if grid.text.shape[1] else f"row {row + 1}"
