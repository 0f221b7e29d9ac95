"""Read the numbers of a text table, a block of rows at a time."""

import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain

import numpy as np
import pandas as pd

from ...common.errors import InputError
from ...common.wording import counted, listing
from ..grid import Grid, annotation_columns, check_values, unique_names
from ..request import LayerRequest
from .cells import MISSING, NUMBER, NumberStyle, is_text, number_style
from .table import COMMENT, ID_NAME, Table

BLOCK_VALUES, PARSERS = 500_000, 2
# Where a file has several columns for each sample, the one to take, best first.
MEASURES = (
    *("tpm_unstranded", "reads_per_million_mirna_mapped", "normalized_count", "scaled_estimate"),
    *("rpkm", "beta_value"),
)


def read_grid(table: Table, request: LayerRequest, only: int | None = None) -> Grid:
    """Read a table's numbers, or just those of the column at the place `only`."""
    header, width = table.header, len(table.header)
    head = [row + [""] * (width - len(row)) for row in table.head if len(row) > 1]
    notes = list(table.notes)
    if table.above:
        notes.append(f"{counted(len(table.above), 'line(s) above the header [was|were]')} skipped")
    # Rows of words under the header describe the samples, as Firehose's second header does.
    described = []
    while (
        head and not any(map(NUMBER.fullmatch, head[0][1:])) and sum(map(is_text, head[0][1:])) >= width / 2
    ):
        described.append(head.pop(0))
        table.cells(next(table.lines)[1])
    if described:
        notes.append(f"Rows of text under the header were skipped: {listing(row[0] for row in described)}")
    text = annotation_columns(table.name, header, request) | _wordy(head, width)
    if only is not None or not _starts_with_values(table, head, text):
        text.add(0)
    numeric = [place for place in range(width) if place not in text] if only is None else [only]
    if described and len({header[place] for place in numeric}) < len(numeric):
        kinds = [cell.lower() for cell in described[0]]
        if measure := next((name for name in MEASURES if name in kinds), None):
            text, numeric = {0}, [place for place in numeric if kinds[place] == measure]
            notes.append(f"Of each sample's columns, '{measure}' was taken")
    if not (head and numeric):
        raise InputError(f"{table.name} has no columns of numbers under its header. Is it a sheet of labels?")
    if (
        all(re.fullmatch(r"-?\d+[.,]\d{2,}(e[-+]\d+)?|0", header[place]) for place in numeric)
        and only is None
    ):
        raise InputError(f"{table.name} starts with numbers. Add a first row that names each column.")

    some = (row[place] for row in head for place in numeric[:: 1 + len(numeric) // 200])
    style = number_style(some, table.separator, request.decimal, table.name, request.name)
    if style.comma:
        notes.append("Commas were read as decimal marks")
    places, skipped = sorted(text), list[str]()
    ids, numbers = _read_rows(table, _rows(table, places, numeric, skipped), numeric, style)
    if skipped:
        notes.append(f"Lines of remarks were skipped: {listing(skipped)}")
    names = pd.DataFrame(ids, columns=unique_names([header[place] for place in places]), dtype="str")
    columns = [header[place] for place in numeric]
    stripped = names.apply(lambda column: column.str.strip())
    return Grid(table.name, stripped, columns, numbers, tuple(notes))


def _starts_with_values(table: Table, head: list[list[str]], text: set[int]) -> bool:
    """Whether the first column holds measurements. Numbers there are usually ids."""
    if 0 in text or ID_NAME.fullmatch(table.header[0]):
        return False
    decimals = any(re.fullmatch(r"-?\d+[.,]\d*[1-9]\d*", row[0]) for row in head)
    if decimals and not text:
        raise InputError(
            f"{table.name} starts with numbers. Add a first row and a first column of names, or say which "
            "column holds the ids with --id-column."
        )
    shapes = [re.sub(r"\d+", "0", name) for name in table.header[:20]]
    return decimals or bool(text and shapes.count(shapes[0]) > 1)


def _wordy(head: list[list[str]], width: int) -> set[int]:
    """The columns with more words than numbers."""
    suspects = {place for row in head[:3] for place in range(width) if not NUMBER.fullmatch(row[place])}
    known = {place: [row[place] for row in head if not MISSING.fullmatch(row[place])] for place in suspects}
    return {place for place, cells in known.items() if 2 * sum(map(is_text, cells)) > len(cells)}


# A line's number, its text cells, and its numbers with a line break between them.
Row = tuple[int, list[str], str]


def _rows(table: Table, text: list[int], numeric: list[int], skipped: list[str]) -> Iterator[Row]:
    separator, width = table.separator, len(table.header)
    # Where the text comes first, the numbers need not be split into cells in Python.
    leading = numeric == list(range(len(text), width))
    start = re.compile(f'(?:"([^"]*)"|([^"{separator}]*))[{separator}]' * len(text) if leading else "(?!)")
    for number, line in table.lines:
        if found := start.match(line):
            rest = line[found.end() :].removesuffix("\n")
            if '"' not in rest and rest.count(separator) == len(numeric) - 1 and number > 1:
                groups = found.groups("")
                ids = [groups[place] + groups[place + 1] for place in range(0, len(groups), 2)]
                if ids[0] != table.header[0] or not ids[0]:
                    yield number, ids, rest.replace(separator, "\n")
                    continue
        cells = table.cells(line)
        if cells[1:] == table.header[1:] or (len(cells) != width and _remark(cells)):
            skipped.append(line.strip()[:40])
        elif len(cells) < width or any(cell.strip() for cell in cells[width:]):
            raise InputError(
                f"{table.name}, line {number:,}, has {len(cells):,} cells where the header has {width:,}. If "
                "the file was cut short, fetch it again; otherwise mend that line."
            )
        else:
            numbers = "\n".join([cells[place].replace("\n", " ") for place in numeric])
            yield number, [cells[place] for place in text], numbers


def _remark(cells: list[str]) -> bool:
    """A comment or a sentence, and not the stump of a row."""
    return bool(COMMENT.match(cells[0])) or (" " in cells[0] and not any(map(NUMBER.fullmatch, cells[1:])))


def _blocks(table: Table, rows: Iterator[Row], width: int) -> Iterator[list[Row]]:
    for first in rows:
        block = list(
            chain([first], (row for _, row in zip(range(BLOCK_VALUES // width), rows, strict=False)))
        )
        characters = sum(len(numbers) + len(ids[0]) + 2 for _, ids, numbers in block)
        if len(block) > BLOCK_VALUES // width and width > len(table.header) / 2:
            check_values(table.name, len(block) * width * table.size() / characters)
        yield block


def _parse(table: Table, block: list[Row], numeric: list[int], style: NumberStyle) -> np.ndarray:
    numbers, wrong = style.parse("\n".join([cells for _, _, cells in block]))
    if wrong is None:
        return numbers.reshape(len(block), len(numeric))
    (line, ids, cells), column = block[wrong // len(numeric)], wrong % len(numeric)
    cell = cells.split("\n")[column][:40]
    cause = "is not a number. Correct or empty the cell, or mark its column as an annotation"
    if not np.isnan(numbers[wrong]):
        cause = (
            "is infinite or too large. If it is the log of zero, import the unlogged values; or empty the "
            "cell"
        )
    raise InputError(
        f"{table.name}, line {line:,} ('{ids[0]}'), column '{table.header[numeric[column]]}': '{cell}' "
        f"{cause}."
    )


def _read_rows(
    table: Table, rows: Iterator[Row], numeric: list[int], style: NumberStyle
) -> tuple[list[list[str]], np.ndarray]:
    """Blocks are parsed while the next is read. A bytearray grows in place, so nothing is held twice."""
    ids, numbers, parsing = [], bytearray(), deque[Future[np.ndarray]]()
    with ThreadPoolExecutor(PARSERS) as parsers:
        for block in _blocks(table, rows, len(numeric)):
            ids += [cells for _, cells, _ in block]
            parsing.append(parsers.submit(_parse, table, block, numeric, style))
            if len(parsing) > PARSERS:
                numbers += parsing.popleft().result().data
        for rest in parsing:
            numbers += rest.result().data
    return ids, np.frombuffer(numbers, np.float32).reshape(len(ids), len(numeric))
