"""A file's numbers, and the text columns beside them, before anything is known about its rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from ..common.errors import InputError
from ..common.wording import listing
from ..knowledge.genes import is_symbol
from .request import LayerRequest, names_in
from .vocabulary import ABOUT_FEATURES, ANY_ID

MOST_VALUES = 2_000_000_000


@dataclass(frozen=True)
class Stated:
    """What a format knows about its tables. What is blank is worked out.

    `features` and `genes` are the columns of text that name each feature and its gene. With `sparse`, a
    feature that the file does not list is zero.
    """

    kind: str = ""
    scale: str = ""
    orientation: str = ""
    features: str = ""
    genes: str = ""
    sparse: bool = False


@dataclass(frozen=True, eq=False)
class Grid:
    """`numbers` has a column for each of `columns`, and a row for each of `text`, which may name it.

    `described` holds any text about the columns, such as a second header, with an item for each column.
    `gene_maps` are tables of transcripts and their genes that came with it.
    """

    name: str
    text: pd.DataFrame
    columns: list[str]
    numbers: np.ndarray
    notes: tuple[str, ...] = ()
    described: dict[str, list[str]] = field(default_factory=dict)
    stated: Stated = Stated()
    gene_maps: tuple[Sheet, ...] = ()

    def noting(self, note: str) -> Self:
        """The same grid, with one more line for the import's report."""
        return replace(self, notes=(*self.notes, note))

    def take_columns(self, places: Sequence[int]) -> Self:
        """Only these columns of numbers."""
        if len(places) == len(self.columns):
            return self
        return replace(
            self,
            columns=[self.columns[place] for place in places],
            numbers=self.numbers[:, list(places)],
            described={name: [cells[place] for place in places] for name, cells in self.described.items()},
        )

    def take_rows(self, kept: np.ndarray) -> Self:
        """Only the rows that are marked true."""
        return replace(self, text=self.text[kept].reset_index(drop=True), numbers=self.numbers[kept])

    def renamed(self, columns: list[str]) -> Self:
        """The columns under shorter names. The labels may still know them by their headings."""
        return replace(self, columns=columns, described={**self.described, "heading": self.columns})

    def with_text(self, columns: Sequence[tuple[str, Sequence[str]]]) -> Self:
        """With these columns of text after the others."""
        names = unique_names([*self.text.columns, *(name for name, _ in columns)])[self.text.shape[1] :]
        added = pd.DataFrame(dict(zip(names, (cells for _, cells in columns), strict=True)), dtype="str")
        return replace(self, text=pd.concat([self.text, added], axis=1))


def check_values(name: str, values: float) -> None:
    """Refuse a table with more values than the limit."""
    if values > MOST_VALUES:
        raise InputError(
            f"{name} holds about {values:,.0f} values, and the limit is {MOST_VALUES:,}. Keep fewer features."
        )


def annotation_columns(name: str, header: list[str], request: LayerRequest) -> set[int]:
    """The places of the columns that their names, or the user, mark as not being measurements."""
    ids, measured = request.id_column.strip().casefold(), names_in(request.measurements)
    asked = {*names_in(request.annotations), *filter(None, [ids])}
    if ids and ids not in {column.casefold() for column in (*header, *unique_names(header))}:
        raise InputError(f"{name} has no column '{request.id_column}'. Its columns begin {listing(header)}.")
    usual = re.compile(f"{ABOUT_FEATURES.pattern}|{ANY_ID.pattern}", re.IGNORECASE)
    return {
        place
        for place, name in enumerate(header)
        # A gene may have such a name, as IDS has.
        if name.casefold() in asked
        or (usual.fullmatch(name) and name.casefold() not in measured and not is_symbol(name))
    }


def unique_names(names: list[str]) -> list[str]:
    """Column names that are neither blank nor repeated."""
    found: dict[str, None] = {}
    for place, name in enumerate(names, start=1):
        found[f"{name or 'column'} {place}" if not name or name in found else name] = None
    return list(found)


@dataclass(frozen=True, eq=False)
class Sheet:
    """A file's cells as text. The header may be blank, repeated or, in a file that has none, data.

    `ids` is the place of the samples' ids, where that is beyond doubt.
    """

    name: str
    header: list[str]
    cells: pd.DataFrame
    notes: tuple[str, ...] = ()
    ids: int | None = None
