"""Any table of text with a header, as a file or as a sheet of a workbook."""

import pandas as pd

from ...common.errors import InputError
from ..parsing.numbers import read_grid
from ..parsing.table import COMMENT
from .format import Format, Proposal, Source


def _cells(source: Source) -> pd.DataFrame:
    table = source.table
    width, rows = len(table.header), []
    for number, line in table.lines:
        cells = [cell.strip() for cell in table.cells(line)]
        if cells == table.header or (COMMENT.match(line) and len(cells) != width):
            continue
        if any(cells[width:]):
            raise InputError(
                f"{table.name}, line {number:,}, has {len(cells)} cells where the header has {width}. Put a "
                "cell that holds the separator in quotation marks."
            )
        rows.append(cells[:width] + [""] * (width - len(cells)))
    return pd.DataFrame(rows, columns=table.header, dtype="str")


FORMAT = Format(
    recognises=lambda source: True,
    grid=lambda source, request: read_grid(source.table, request),
    sheet=_cells,
    layers=lambda source: [Proposal()],
    has_labels=lambda source: False,
)
