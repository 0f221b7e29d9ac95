"""Tables that give each sample several columns, of which one is the measurement."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...common.errors import InputError
from ...common.wording import listing

# What tools write before or after a sample's name, the most fully corrected first.
QUANTITIES = (
    *("MaxLFQ intensity", "LFQ intensity", "Reporter intensity corrected", "Reporter intensity"),
    *(
        "PG.Quantity",
        "PG.MS2Quantity",
        "Abundances (Normalized)",
        "AVG_Beta",
        "AVG_Signal",
        "Beta value",
        "Beta",
    ),
    *(
        "Intensity",
        "iBAQ",
        "Abundance",
        "TPM",
        "FPKM",
        "RPKM",
        "CPM",
        "Read count",
        "Counts",
        "Count",
        "Signal",
    ),
)


class Quantity(NamedTuple):
    """The places of the columns that hold it, and the sample that each names."""

    name: str
    places: list[int]
    samples: list[str]


def find_quantity(header: Sequence[str], asked: str, file: str) -> Quantity | None:
    """The quantity that was asked for, or else the best that the header has."""
    if not asked.strip():
        every = "\n".join(header).lower()
        held = (name for name in QUANTITIES if re.findall(r"\w+", name)[-1].lower() in every)
        return next(filter(None, (_columns_of(header, name) for name in held)), None)
    if found := _columns_of(header, asked):
        return found
    raise InputError(
        f"No column of {file} is a sample's '{asked}'. They begin {listing(header, 8)}. Change the "
        "--quantity."
    )


def _columns_of(header: Sequence[str], name: str) -> Quantity | None:
    words = r"[\W_]*".join(re.escape(word) for word in re.findall(r"[^\W_]+", name)) or re.escape(name)
    before = re.compile(rf"{words}[\W_]+(.+)", re.IGNORECASE)
    after = re.compile(rf"(.+?)[\W_]+{words}[)\]]?", re.IGNORECASE)
    for pattern in before, after:
        if found := {place: match[1] for place, match in enumerate(map(pattern.fullmatch, header)) if match}:
            return Quantity(name, list(found), list(found.values()))
    return None
