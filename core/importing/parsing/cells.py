"""What a cell means: missing, a number in either decimal convention, or text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from ...common.errors import AmbiguityError

_BLANKS = ["", "NA", "N/A", "NaN", "NULL", "null", "na", "n/a", "#N/A", "<NA>", "-", "--", "'--", ".", "?"]
# Spectronaut writes this for a protein that it did not identify in a run.
_BLANKS += ["Filtered"]
MISSING = re.compile(
    "|".join(map(re.escape, _BLANKS)) + r"|\[[a-z ]+\]|missing|unknown|n\.[ad]\.?", re.IGNORECASE
)
NUMBER = re.compile(
    r"[-+−]?(?:[.,]?\d[\d.,]*(?:[\s'’]\d{3}[\d.,]*)*(?:e[-+]?\d+)?|inf(?:inity)?)", re.IGNORECASE
)


def is_text(cell: str) -> bool:
    """Whether a cell is neither a number nor a mark of a missing one."""
    return not (NUMBER.fullmatch(cell) or MISSING.fullmatch(cell))


def number_cells(numbers: np.ndarray) -> list[str]:
    """Numbers as they would be written in a file: a gap is blank, and 1.0 is 1."""
    return ["" if np.isnan(number) else np.format_float_positional(number, trim="-") for number in numbers]


@dataclass(frozen=True)
class NumberStyle:
    """`grouped` says that the mark which is not the decimal one sets off thousands."""

    comma: bool
    grouped: bool

    def parse(self, cells: str) -> tuple[np.ndarray, np.ndarray]:
        """The numbers in text that has a cell on each line, and the places of the cells that are none.

        Parsing a table as one long column costs the same however many columns it has.
        """
        if self.grouped:
            cells = re.sub(rf"(?<=\d)[{'.' if self.comma else ','}](?=\d{{3}}(?!\d))", "", cells)
        if self.comma:
            cells = cells.translate(str.maketrans(",.", ".,"))
        try:
            column = csv.read_csv(
                pa.py_buffer((cells + "\n").encode()),
                # In one piece: Arrow's threaded reader was seen to return without its last blocks.
                csv.ReadOptions(column_names=["cell"], use_threads=False, block_size=4 * len(cells) + 9),
                csv.ParseOptions(delimiter="\x1f", quote_char=False, ignore_empty_lines=False),
                csv.ConvertOptions(column_types={"cell": pa.float64()}, null_values=_BLANKS),
            )["cell"]
            numbers, bad = column.to_numpy(), False
        except pa.ArrowInvalid:  # A rarer spelling, or a mistake that has to be found.
            text = pd.Series(cells.replace("−", "-").split("\n"), dtype="str").str.strip()
            text = text.str.replace("[ \xa0\u202f'’](\\d{3})", r"\1", regex=True)
            numbers = pd.to_numeric(text, errors="coerce").to_numpy(dtype=float)
            blank = text.str.fullmatch(MISSING.pattern + r"|nd|none|,", case=False).to_numpy(dtype=bool)
            bad = np.isnan(numbers) & ~blank
        wrong = np.flatnonzero(bad | (np.abs(numbers) > np.finfo(np.float32).max))
        with np.errstate(over="ignore"):
            numbers = numbers.astype(np.float32)
        numbers[wrong] = np.nan
        return numbers, wrong


def number_style(cells: Iterable[str], separator: str, decimal: str, file: str, layer: str) -> NumberStyle:
    """Work the convention out from some cells, unless `decimal` is point or comma."""
    numbers = [cell for cell in cells if NUMBER.fullmatch(cell)]
    marked = {mark: [cell for cell in numbers if mark in cell] for mark in ".,"}
    thousands = {
        mark: list(
            filter(
                re.compile(rf"[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{other}]\d+)?").fullmatch, marked[mark]
            )
        )
        for mark, other in (".,", ",.")
    }
    # A mark is shown to be decimal where it cannot group thousands, or where the other one repeats.
    votes = {
        mark: len(marked[mark])
        - len(thousands[mark])
        + sum(cell.count(other) > 1 for cell in thousands[other])
        for mark, other in (".,", ",.")
    }
    doubtful = marked[","] or (marked["."] if separator == ";" else [])
    if decimal in ("point", "comma"):
        comma = decimal == "comma"
    elif any(votes.values()) or not doubtful:
        comma = votes[","] > votes["."]
    elif len(doubtful) == len(numbers):
        comma = "," in doubtful[0]
    else:
        question = (
            f"In {file}, '{doubtful[0]}' may have decimals or be in the thousands. What is the decimal mark?"
        )
        raise AmbiguityError(question, "decimal", ["point", "comma"], layer)
    return NumberStyle(comma, bool(thousands["." if comma else ","]))
