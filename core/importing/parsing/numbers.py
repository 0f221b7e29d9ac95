"""Read the numbers of a text table, a block of rows at a time."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from ...common.errors import InputError
from ...common.wording import counted, listing
from ...knowledge.genes import is_symbol
from ..grid import Grid, annotation_columns, check_values, unique_names
from ..request import LayerRequest, names_in
from ..vocabulary import ID_NAME, ROW_NUMBER, name_shape
from .cells import MISSING, NUMBER, NumberStyle, is_text, number_style
from .strays import Stray, check_wordy, settle_strays
from .table import COMMENT, Table

BLOCK_VALUES, PARSERS = 500_000, 2
MOST_STRAYS = 2_000_000
# Where Firehose's second header gives each sample several columns, the one to take, best first.
MEASURES = ("reads_per_million_mirna_mapped", "normalized_count", "scaled_estimate", "rpkm", "beta_value")


def read_grid(table: Table, request: LayerRequest) -> Grid:
    """Read a table whose columns have to be told apart by what they hold."""
    header, width = table.header, len(table.header)
    head = _head(table)
    described = []
    while head and _describes_columns(head):
        described.append(head.pop(0))
        table.cells(next(table.lines)[1])
    named = annotation_columns(table.name, header, request)
    measured = names_in(request.measurements)
    wordy = {place for place in _wordy(head, width) - named if header[place].casefold() not in measured}
    text = named | wordy
    if not _starts_with_values(table, head, text):
        text.add(0)
    numeric = [place for place in range(width) if place not in text]
    measure = _second_header(header, described, numeric, request)
    if measure:
        text, numeric = {0}, [place for place in numeric if described[0][place].lower() == measure]
    if not (head and numeric):
        logical = head and head[0][-1].upper() in ("TRUE", "FALSE")
        advice = "Write 1 for TRUE and 0 for FALSE." if logical else "Is it a sheet of labels?"
        raise InputError(f"{table.name} has no columns of numbers under its header. {advice}")
    if all(re.fullmatch(r"-?\d+[.,]\d{2,}(e[-+]\d+)?|0", header[place]) for place in numeric):
        raise InputError(f"{table.name} starts with numbers. Add a first row that names each column.")

    table = replace(table, head=[row for row in table.head if len(row) > 1][len(described) :])
    grid = read_columns(table, request, sorted(text), numeric, described)
    for place, name in zip(sorted(text), grid.text, strict=False):
        if place and place in wordy:
            check_wordy(grid, name)
    return grid.noting(f"Of each sample's columns, '{measure}' was taken") if measure else grid


def read_columns(
    table: Table,
    request: LayerRequest,
    text: list[int],
    numeric: list[int],
    described: Sequence[list[str]] = (),
) -> Grid:
    """Read the columns at these places as text and as numbers. `described` are rows already read."""
    header, notes = table.header, list(table.notes)
    if table.above:
        notes.append(f"{counted(len(table.above), 'line(s) above the header [was|were]')} skipped")
    some = (row[place] for row in _head(table) for place in numeric[:: 1 + len(numeric) // 200])
    style = number_style(some, table.separator, request.decimal, table.name, request.name)
    if style.comma:
        notes.append("Commas were read as decimal marks")
    remarks, short = list[str](), list[int]()
    ids, numbers, strays = _read_rows(table, _rows(table, text, numeric, remarks, short), numeric, style)
    if not ids:
        raise InputError(f"{table.name} has no rows under its header. Check that it is the right file.")
    if remarks:
        notes.append(f"Lines of remarks were skipped: {listing(remarks)}")
    if short:
        lines = counted(len(short), "line(s) [ends|end] early, and [its|their] last cells are missing values")
        notes.append(f"{lines}: {listing(short)}")
    names = pd.DataFrame(ids, columns=unique_names([header[place] for place in text]), dtype="str")
    titles = unique_names([row[0] for row in described])
    grid = Grid(
        table.name,
        names.apply(lambda column: column.str.strip()) if text else names,
        [header[place] for place in numeric],
        numbers,
        tuple(notes),
        {title: [row[place] for place in numeric] for title, row in zip(titles, described, strict=True)},
    )
    grid = settle_strays(grid, strays, request)
    return (
        grid.noting(f"Rows that hold text are no measurements: {listing(grid.described)}")
        if grid.described
        else grid
    )


def _head(table: Table) -> list[list[str]]:
    return [row + [""] * (len(table.header) - len(row)) for row in table.head if len(row) > 1]


def _describes_columns(head: list[list[str]]) -> bool:
    """Whether the first row has words where later rows have numbers, as Firehose's second header has."""
    first = head[0]
    if any(map(NUMBER.fullmatch, first[1:])):
        return False
    places = range(1, len(first))[:: 1 + len(first) // 200]
    over_numbers = [
        is_text(first[place]) and any(NUMBER.fullmatch(row[place]) for row in head[1:] if place < len(row))
        for place in places
    ]
    return sum(over_numbers) >= max(len(places) / 2, min(2, len(places)))


def _second_header(
    header: list[str], described: list[list[str]], numeric: list[int], request: LayerRequest
) -> str:
    """Where the header repeats each sample, the name below it of the column to take."""
    if not described or len({header[place] for place in numeric}) == len(numeric):
        return ""
    below = list(dict.fromkeys(described[0][place].lower() for place in numeric))
    asked = request.quantity.strip().lower()
    return next((name for name in ([asked] if asked else MEASURES) if name in below), "")


def _starts_with_values(table: Table, head: list[list[str]], text: set[int]) -> bool:
    """Whether the first column holds measurements. Whole numbers there are usually ids."""
    first = table.header[0]
    if 0 in text or ID_NAME.fullmatch(first) or ROW_NUMBER.fullmatch(first):
        return False
    if any(re.fullmatch(r"-?\d+[.,]\d*[1-9]\d*", row[0]) for row in head):
        return True
    shapes = list(map(name_shape, table.header[:20]))
    return shapes.count(shapes[0]) > 1 or is_symbol(first)


def _wordy(head: list[list[str]], width: int) -> set[int]:
    """The columns with more words than numbers."""
    suspects = {place for row in head[:3] for place in range(width) if not NUMBER.fullmatch(row[place])}
    known = {place: [row[place] for row in head if not MISSING.fullmatch(row[place])] for place in suspects}
    return {place for place, cells in known.items() if 2 * sum(map(is_text, cells)) > len(cells)}


def _trims_rows(table: Table) -> bool:
    """Whether the file may leave off a row's last cells when they are blank. One that marks them does not."""
    full = [row for row in table.head if len(row) == len(table.header)]
    marked = any(not row[-1] or any(map(MISSING.fullmatch, filter(None, row[-200:]))) for row in full)
    return table.separator != " " and (not marked or len(table.head) - len(full) > 2)


# A line's number, its text cells, and its numbers with a line break between them.
Row = tuple[int, list[str], str]


def _rows(
    table: Table, text: list[int], numeric: list[int], remarks: list[str], short: list[int]
) -> Iterator[Row]:
    """The lines that are skipped are added to `remarks`, and those that end early to `short`."""
    separator, width = table.separator, len(table.header)
    # Where the text comes first, the numbers need not be split into cells in Python.
    leading = bool(text) and [*text, *numeric] == list(range(width))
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
            remarks.append(line.strip()[:40])
            continue
        # A last line with no line break may have been cut, unless other lines end early too.
        if 1 < len(cells) < width and (short or (line.endswith("\n") and _trims_rows(table))):
            short.append(number)
            cells += [""] * (width - len(cells))
        if len(cells) < width or any(cell.strip() for cell in cells[width:]):
            raise InputError(
                f"{table.name}, line {number:,}, has {len(cells):,} cells where the header has {width:,}. If "
                "the file was cut short, fetch it again; otherwise mend that line."
            )
        numbers = "\n".join([cells[place].replace("\n", " ") for place in numeric])
        yield number, [cells[place] for place in text], numbers


def _remark(cells: list[str]) -> bool:
    """A comment or a sentence, and not the stump of a row."""
    if COMMENT.match(cells[0]) or cells[0].startswith("```"):
        return True
    return " " in cells[0] and not any(map(NUMBER.fullmatch, cells[1:]))


def _blocks(table: Table, rows: Iterator[Row], width: int) -> Iterator[list[Row]]:
    for first in rows:
        block = list(
            chain([first], (row for _, row in zip(range(BLOCK_VALUES // width), rows, strict=False)))
        )
        characters = sum(len(numbers) + sum(map(len, ids)) + 2 for _, ids, numbers in block)
        if len(block) > BLOCK_VALUES // width and width > len(table.header) / 2:
            check_values(table.name, len(block) * width * table.size() / characters)
        yield block


def _parse(
    block: list[Row], first_row: int, width: int, style: NumberStyle
) -> tuple[np.ndarray, list[Stray]]:
    text = "\n".join([cells for _, _, cells in block])
    numbers, wrong = style.parse(text)
    cells = text.split("\n") if len(wrong) else []
    strays = [
        Stray(first_row + place // width, place % width, block[place // width][0], cells[place].strip())
        for place in wrong.tolist()
    ]
    return numbers, strays


def _read_rows(
    table: Table, rows: Iterator[Row], numeric: list[int], style: NumberStyle
) -> tuple[list[list[str]], np.ndarray, list[Stray]]:
    """Blocks are parsed while the next is read. A bytearray grows in place, so nothing is held twice."""
    ids, numbers, strays = list[list[str]](), bytearray(), list[Stray]()
    parsing = deque[Future[tuple[np.ndarray, list[Stray]]]]()

    def collect() -> None:
        parsed, words = parsing.popleft().result()
        numbers.extend(parsed.data)
        strays.extend(words)
        if len(strays) > MOST_STRAYS:
            raise InputError(
                f"{table.name} has over {MOST_STRAYS:,} words among its numbers, such as "
                f"'{strays[0].cell[:40]}' on line {strays[0].line:,}. Empty those cells, or list their "
                "columns under --annotations."
            )

    with ThreadPoolExecutor(PARSERS) as parsers:
        for block in _blocks(table, rows, len(numeric)):
            parsing.append(parsers.submit(_parse, block, len(ids), len(numeric), style))
            ids += [cells for _, cells, _ in block]
            if len(parsing) > PARSERS:
                collect()
        while parsing:
            collect()
    return ids, np.frombuffer(numbers, np.float32).reshape(len(ids), len(numeric)), strays
