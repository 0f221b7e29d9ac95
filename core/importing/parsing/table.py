"""Find the table in a text file or a sheet of a workbook: its separator, its header and its rows."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ...common.errors import InputError
from ...io.files import ENCODINGS, MOST_BYTES, expected_size, open_text
from ..vocabulary import ID_NAME
from .workbook import is_workbook, sheet_text

SEPARATORS = "\t;,| "
LONGEST_LINE = 2**26
HEAD_LINES, HEAD_CHARACTERS = 60, 2**19
COMMENT = re.compile(r'\s*"?[#!]')
_BLANK = re.compile(r'[\s,;|"]*$')
Line = tuple[int, str]


@dataclass(frozen=True, eq=False)
class Table:
    """`lines` gives every numbered line below the header once, and `head` holds the first few as cells.

    `size` is the expected number of characters in all, and `notes` are for the import's report.
    """

    name: str
    separator: str
    above: list[list[str]]
    header: list[str]
    head: list[list[str]]
    lines: Iterator[Line]
    size: Callable[[], float]
    notes: tuple[str, ...] = ()

    def cells(self, line: str) -> list[str]:
        """Split the line just taken from `lines`. A quoted cell may run on into the next."""
        return next(_reader(chain([line], (more for _, more in self.lines)), self.separator))

    def all_rows(self) -> list[list[str]]:
        """Every row from the top of a small file, for a format that finds its own header."""
        below = [[cell.strip() for cell in self.cells(line)] for _, line in self.lines]
        return [*self.above, self.header, *below]

    def with_rows(self, header: list[str], rows: list[list[str]]) -> Self:
        """The table that such a format found. `rows` are numbered from the header."""
        lines = ((number, self.line_of(row)) for number, row in enumerate(rows, start=2))
        return replace(self, above=[], header=header, head=rows[:HEAD_LINES], lines=lines)

    def under(self, header: list[str]) -> Self:
        """For a file that has no header, so that what was taken for one is its first row."""
        lines = chain([(1, self.line_of(self.header))], self.lines)
        return replace(self, header=header, head=[self.header, *self.head], lines=lines)

    def line_of(self, cells: list[str]) -> str:
        """The reverse of `cells`."""
        line = io.StringIO()
        csv.writer(line, delimiter=self.separator, lineterminator="\n").writerow(cells)
        return line.getvalue()

    def read_cells(self, places: Sequence[int] | None = None) -> pd.DataFrame:
        """The rows below the header as text: every column, or those at these places."""
        width, rows = len(self.header), []
        places = range(width) if places is None else places
        for number, line in self.lines:
            cells = [cell.strip() for cell in self.cells(line)]
            if cells == self.header or (COMMENT.match(line) and len(cells) != width):
                continue
            if any(cells[width:]):
                raise InputError(
                    f"{self.name}, line {number:,}, has {len(cells)} cells where the header has {width}. Put "
                    "a cell that holds the separator in quotation marks."
                )
            cells += [""] * (width - len(cells))
            rows.append([cells[place] for place in places])
        return pd.DataFrame(rows, columns=[self.header[place] for place in places], dtype="str")


@contextmanager
def open_table(path: Path, part: str = "", layer: str = "", limit: int = MOST_BYTES) -> Iterator[Table]:
    """`part` names a workbook's sheet. `layer` is the layer being read, or blank for labels."""
    try:
        if is_workbook(path):
            sheet, text, notes = sheet_text(path, part, layer)
            table = _locate(f"{path.name} (sheet '{sheet}')", io.StringIO(text), lambda: len(text))
            yield replace(table, notes=notes)
            return
        with open_text(path, limit) as text_file:
            table = _locate(path.name, text_file, lambda: expected_size(text_file))
            yield replace(table, notes=_encoding_notes(path.name, text_file.encoding))
    except csv.Error as error:
        raise InputError(f"{path.name} has a quotation mark that is never closed, or is no table.") from error


def _encoding_notes(name: str, encoding: str) -> tuple[str, ...]:
    if encoding == "utf_8":
        return ()
    return (f"{name} was read as {ENCODINGS[encoding]} text. If its names look wrong, save it as CSV UTF-8",)


def _locate(name: str, text: io.TextIOBase, size: Callable[[], float]) -> Table:
    lines, start, data, characters = _lines(name, text), [], 0, 0
    for line in lines:
        start.append(line)
        if not COMMENT.match(line[1]):
            data, characters = data + 1, characters + len(line[1])
        if data >= HEAD_LINES or (data > 8 and characters > HEAD_CHARACTERS) or len(start) > 10_000:
            break
    plain = [line for _, line in start if not COMMENT.match(line)] or [line for _, line in start]
    separator = max(SEPARATORS, key=lambda candidate: _agreement(plain[:30], candidate))
    reader = _reader((line for _, line in start), separator)
    parsed = [([cell.strip() for cell in row], reader.line_num) for row in reader]
    rows = [row for row, _ in parsed]
    if (place := _header_place(rows)) is None:
        raise InputError(f"{name} holds no table with two or more columns. Check that it is the right file.")
    header, head = rows[place], rows[place + 1 :]
    header = [header[0].lstrip("# "), *header[1:]]
    # R leaves the row names without a heading.
    if head and all(len(row) == len(header) + 1 for row in head[:5]) and any(row[-1] for row in head):
        header = ["", *header]
    return Table(name, separator, rows[:place], header, head, chain(start[parsed[place][1] :], lines), size)


def _lines(name: str, text: io.TextIOBase) -> Iterator[Line]:
    """Numbered lines that are not blank. Large reads are several times quicker than `readline`."""
    number, rest = 0, ""
    while chunk := text.read(2**20):
        start, chunk = 0, unicodedata.normalize("NFC", rest + chunk)  # macOS writes é as two characters.
        while end := chunk.find("\n", start) + 1:
            number, line, start = number + 1, chunk[start:end].removeprefix("\ufeff"), end
            if not _BLANK.match(line):
                yield number, line
        if len(rest := chunk[start:]) > LONGEST_LINE:
            raise InputError(f"{name}, line {number + 1}, is past the limit of {LONGEST_LINE:,} characters.")
    if not _BLANK.match(rest := rest.removeprefix("\ufeff")):
        yield number + 1, rest


def _reader(lines: Iterator[str], separator: str) -> Any:
    if separator == " ":
        lines = (line.strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")


def _agreement(lines: list[str], separator: str) -> int:
    """How many lines this separator cuts into the commonest number of cells, or into one fewer.

    CleverCSV finds the same separators, but takes 0.3 s on a table of 1,000 columns and 1 s on one of 20,000:
    as long again as reading it.
    """
    unquoted = (re.sub(r'"[^"]*"', "x", line) for line in lines)
    widths = Counter(
        len(line.split()) if separator == " " else line.count(separator) + 1 for line in unquoted
    )
    del widths[1]
    if not widths:
        return 0
    width, count = widths.most_common(1)[0]
    if separator == "\t":  # Tabs are hardly ever part of a cell, so rows that differ in length count too.
        count = max(count, widths.total() - widths[2])
    # Spaces also fill titles and names, so another separator that fits half of the lines goes first.
    return count // 2 if separator == " " else count + min(1, widths[width - 1] + widths[width + 1])


def _header_place(rows: list[list[str]]) -> int | None:
    """The first row that is about as full as the table, below any titles and comments."""
    filled = [sum(map(bool, row)) for row in rows]
    if len(rows) > 2 and re.fullmatch(r"#1\.[23]", rows[0][0]):  # GCT's second line is its size.
        return 2
    plain = [place for place, row in enumerate(rows) if not COMMENT.match(row[0])]
    fullest = sorted(filled[place] for place in plain)[len(plain) * 3 // 4] if plain else 0
    wide = [
        place
        for place, row in enumerate(rows)
        if filled[place] + (0 if row[0] else 1) >= max(2, 0.6 * fullest)
    ]
    commented = [place for place in wide if place not in plain]
    # One full comment is a header such as "#gene"; several are cBioPortal's or GEO's notes.
    wide = [place for place in wide if place in plain or len(commented) == 1 or not plain]
    for place, below in zip(wide, [*wide[1:], None], strict=True) if wide else ():
        if below is None or ID_NAME.fullmatch(rows[place][0].lstrip("# ")):
            return place
        width = Counter(len(rows[other]) for other in wide).most_common(1)[0][0]
        title = len(rows[place]) < width - 1 or (place in commented and len(rows[place]) != width)
        if not (title or any(ID_NAME.fullmatch(rows[other][0]) for other in wide[1:6] if other > place)):
            return place
    return None
