"""A file's numbers, and the text columns beside them, before anything is known about its rows."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..common.errors import InputError
from ..common.wording import listing
from .request import LayerRequest

MOST_VALUES = 2_000_000_000
# Columns that describe a feature, even where they hold numbers or start with blanks.
ANNOTATION = re.compile(
    r"(entrez|ncbi)[ _.]?(gene)?[ _.]?(id)?|(hugo|gene)[ _.]?(symbol|name|id|type)|symbol|name|description"
    r"|transcript_id|chr(om(osome)?)?|start|end|strand|(gene[ _.]?|eff(ective)?_)?length|position|cytoband"
    r"|locus[ _.]?id|genomic_coordinate|mean|average|total|unnamed: \d+|",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Grid:
    """`numbers` has a column for each of `columns`, and a row for each of `text`, which may name it."""

    name: str
    text: pd.DataFrame
    columns: list[str]
    numbers: np.ndarray
    notes: tuple[str, ...] = ()


def check_values(name: str, values: float) -> None:
    """Refuse a table with more values than the limit."""
    if values > MOST_VALUES:
        raise InputError(
            f"{name} holds about {values:,.0f} values, and the limit is {MOST_VALUES:,}. Keep fewer features."
        )


def annotation_columns(name: str, header: list[str], request: LayerRequest) -> set[int]:
    """The places of the columns that their names, or the user, mark as not being measurements."""
    asked = {part.strip().casefold() for part in [*request.annotations.split(","), request.id_column]} - {""}
    if absent := asked - {column.casefold() for column in header}:
        raise InputError(f"{name} has no column {listing(absent)}. Its columns begin {listing(header)}.")
    return {
        place
        for place, column in enumerate(header)
        if column.casefold() in asked or ANNOTATION.fullmatch(column)
    }


def unique_names(names: list[str]) -> list[str]:
    """Column names that are neither blank nor repeated."""
    found: dict[str, None] = {}
    for place, name in enumerate(names, start=1):
        found[f"{name or 'column'} {place}" if not name or name in found else name] = None
    return list(found)


@dataclass(frozen=True, eq=False)
class Sheet:
    """A file's cells as text. The header may be blank, repeated or, in a file that has none, data."""

    name: str
    header: list[str]
    cells: pd.DataFrame
    notes: tuple[str, ...] = ()
