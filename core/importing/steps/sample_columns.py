"""In a table with a row for each feature, keep one column for each sample, and none that is no sample."""

import re
import warnings
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from ...cohort.report import Report
from ...common.errors import AmbiguityError, InputError
from ...common.wording import listing
from ..grid import Grid
from ..parsing.quantities import Quantity, find_quantity
from ..request import LayerRequest, names_in
from ..vocabulary import NO_SAMPLE, STATISTIC, name_shape
from .decorations import find_ids
from .id_column import counts_rows
from .ids import parse_id, some, stems

# A column is unlike the samples if its values are this many times as large or as small, and like them if it
# correlates this well with their median.
UNLIKE_SIZE, LIKE_A_SAMPLE = 4, 0.7


def known_count(names: list[str], known: Collection[str]) -> float:
    """About how many known ids the names hold. A number inside a name, as in gene_12, counts for little."""
    sample = some(names, 3000)
    found = {parse_id(split.sample).stem: split for split in find_ids(sample, known) if split}
    weights = (0.25 if any(split.decoration) and stem.isdecimal() else 1 for stem, split in found.items())
    return sum(weights) * len(names) / len(sample)


def headings(grid: Grid) -> dict[str, list[str]]:
    """Each row that could name the columns, the header first."""
    distinct = {name: cells for name, cells in grid.described.items() if len(set(cells) - {""}) == len(cells)}
    return {"": grid.columns, **{name: cells for name, cells in distinct.items() if not counts_rows(cells)}}


def choose_columns(grid: Grid, request: LayerRequest, known: Collection[str], report: Report) -> Grid:
    """`known` holds the stems of whatever could be a sample id in the labels."""
    if found := _quantity(grid, request, known):
        taken = set(found.places)
        others = [name for place, name in enumerate(grid.columns) if place not in taken]
        report.add("read", request.name, f"Each sample's '{found.name}' was taken")
        report.count("dropped", request.name, f"column(s) [holds|hold] no sample's '{found.name}'", others)
        grid = grid.take_columns(found.places).renamed(found.samples)
    rows = headings(grid)
    if len(rows) > 1 and (best := max(rows, key=lambda name: known_count(rows[name], known))):
        grid = replace(grid, columns=rows[best])
        report.add("read", request.name, "The labels know its samples by their", [best])

    unwanted = _no_samples(grid, request, known)
    report.count(
        "dropped",
        request.name,
        "column(s) [is|are] no sample's measurements",
        (grid.columns[place] for place in unwanted),
    )
    if len(unwanted) == len(grid.columns):
        raise InputError(
            f"{grid.name} has statistics, such as {listing(grid.columns, 3)}, and no column for each sample. "
            "Give the table that they were worked out from."
        )
    grid = grid.take_columns(sorted(set(range(len(grid.columns))) - set(unwanted)))
    _check_one_each(grid, request, known)
    return grid


def _quantity(grid: Grid, request: LayerRequest, known: Collection[str]) -> Quantity | None:
    """A quantity that no format has picked out already, if the table is laid out by it."""
    asked = request.quantity.strip().casefold()
    if grid.stated.orientation or (asked and any(f"'{asked}'" in note.casefold() for note in grid.notes)):
        return None
    found = find_quantity(grid.columns, request.quantity, grid.name)
    if asked or found is None:
        return found
    others = set(grid.columns) - {grid.columns[place] for place in found.places}
    # A lone sample that was treated with TGF_beta does not make a table one of beta values.
    akin = sum(any(sample in name for sample in found.samples) for name in some(list(others), 50)) / max(
        1, len(some(list(others), 50))
    )
    if stems(others).intersection(known) or len(found.places) + akin * len(others) < len(grid.columns) / 2:
        return None
    return found if len(set(found.samples)) == len(found.samples) else None


def _no_samples(grid: Grid, request: LayerRequest, known: Collection[str]) -> list[int]:
    """The places of statistics and annotations among the columns. One that the labels know is a sample."""
    names = grid.columns
    labelled = [split.sample if split else "" for split in find_ids(names, known)]
    summaries, strangers = {name for name in names if NO_SAMPLE.search(name)}, _strangers(grid, labelled)
    repeats, measured = Counter(names), names_in(request.measurements)

    def unwanted(name: str, sample: str) -> bool:
        if sample == name or name.casefold() in measured:
            return False
        if STATISTIC.search(name) or (name in summaries and len(summaries) < len(repeats) * 0.8):
            return True
        return not sample and (repeats[name] > 2 or name in strangers)

    return [place for place, pair in enumerate(zip(names, labelled, strict=True)) if unwanted(*pair)]


def _strangers(grid: Grid, labelled: list[str]) -> set[str]:
    """Columns with no label whose names and whose values are both unlike the labelled samples'."""
    samples = [place for place, sample in enumerate(labelled) if sample]
    shapes = {name_shape(grid.columns[place]) for place in samples}
    others = [place for place, name in enumerate(grid.columns) if name_shape(name) not in shapes]
    if len(samples) < 3 or not others:
        return set()
    table = pd.DataFrame(grid.numbers[:: 1 + len(grid.numbers) // 1000])
    sizes = table.abs().mean()
    ratios = sizes[others] / sizes[samples].median()
    unlike = (ratios > UNLIKE_SIZE) | (ratios < 1 / UNLIKE_SIZE)
    if all("0" in shape for shape in shapes):  # Where every sample has a number, a name with none needs more.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # A column may be constant.
            follows = table[others].rank().corrwith(table[samples].median(axis=1).rank()) > LIKE_A_SAMPLE
        unlike |= ~follows & np.array(["0" not in name_shape(grid.columns[place]) for place in others])
    return {grid.columns[place] for place in unlike.index[unlike]}


def _check_one_each(grid: Grid, request: LayerRequest, known: Collection[str]) -> None:
    """Ask, where most samples have several columns and nothing says which is the measurement."""
    found = [split for split in find_ids(list(dict.fromkeys(grid.columns)), known) if split]
    samples = {parse_id(split.sample).key for split in found}
    sizes = Counter(split.decoration for split in found)
    large = [decoration for decoration, size in sizes.items() if 2 * size > len(samples)]
    if len(large) < 2 or len(found) == len(samples) or ("", "") in large:
        return
    side = 0 if len({before for before, _ in large}) > 1 else 1
    choices = dict.fromkeys(re.sub(r"^[\W_]+|[\W_]+$", "", decoration[side]) for decoration in large)
    question = (
        f"{grid.name} has several columns for each sample, such as "
        f"{listing(''.join(split) for split in found if split.sample == found[0].sample)}. If they are "
        "replicates, give each its own row in the labels. Otherwise, which holds the measurements?"
    )
    raise AmbiguityError(question, "quantity", filter(None, choices), request.name)
