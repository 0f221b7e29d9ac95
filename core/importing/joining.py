"""One grid from the grids of several files, each of one sample or of a few."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from ..common.errors import AmbiguityError, InputError
from ..common.wording import counted, listing
from .folders import Files, sample_name
from .formats.gdc import sample_ids
from .grid import Grid, check_values
from .parsing.quantities import QUANTITIES
from .request import LayerRequest
from .vocabulary import flat

# Files of one assay share at least this much of their features.
LEAST_SHARED = 0.5
# A file's values, and the places of their rows among all the features.
Part = tuple[slice | np.ndarray, np.ndarray]


def join_grids(grids: Iterator[Grid], files: Files, request: LayerRequest, *, by_tool: bool) -> Grid:
    """`by_tool` says that a tool wrote a file for each sample, so that all must list the same features."""
    start = list(islice(grids, 2))
    turn = not by_tool and _features_are_columns(*start)
    start = [_turned(grid) for grid in start] if turn else start
    shared = by_tool or (start[0].columns == start[1].columns and not start[0].stated.sparse)
    quantity = _quantity(start[0], request) if shared and len(start[0].columns) > 1 else ""
    first = start[0]
    check_values(f"The layer '{request.name}'", len(first.numbers) * len(files.tables))

    text, features = first.text, pd.Index(first.text.iloc[:, 0])
    parts, described, notes = list[Part](), [], dict[str, None]()
    for grid in chain(start, map(_turned, grids) if turn else grids):
        if shared:
            grid = _one_column(grid, quantity, first)
        theirs, places = pd.Index(grid.text.iloc[:, 0]), slice(len(first.text))
        if not theirs.equals(features[: len(first.text)]):
            _check_alike(grid, first, by_tool=by_tool)
            text = pd.concat([text, grid.text[features.get_indexer(theirs) < 0]], ignore_index=True)
            features = pd.Index(text.iloc[:, 0])
            places = features.get_indexer(theirs)
        parts.append((places, grid.numbers))
        described.append(pd.DataFrame({**grid.described, "heading": grid.columns}, dtype="str"))
        notes |= dict.fromkeys(grid.notes)

    about = pd.concat(described, ignore_index=True).fillna("")
    numbers = _side_by_side(parts, len(text), 0 if first.stated.sparse else np.nan)
    # Not by a file's name, which may be a patient's id and would reach the reports that promise none.
    name = f"the set of {len(files.tables):,} files" if len(files.tables) > 1 else first.name
    headings = about.pop("heading").tolist()
    grid = Grid(name, text.fillna(""), headings, numbers, tuple(notes), about.to_dict("list"), first.stated)
    if shared:
        return _named_by_files(grid, files)
    return grid.noting("The files' samples were put side by side")


def _share(one: pd.Index, other: pd.Index) -> float:
    return len(one.intersection(other)) / max(1, min(one.nunique(), other.nunique()))


def _features_are_columns(first: Grid, second: Grid) -> bool:
    """The features are on the side that two files share."""
    for grid in first, second:
        if not grid.text.shape[1]:
            raise InputError(f"{grid.name} has no column of names, so it cannot be joined with other files.")
    rows = _share(*(pd.Index(grid.text.iloc[:, 0]) for grid in (first, second)))
    columns = _share(pd.Index(first.columns), pd.Index(second.columns))
    return not first.stated.orientation and len(first.columns) > 1 and columns >= LEAST_SHARED > rows


def _turned(grid: Grid) -> Grid:
    text = pd.DataFrame({"feature": grid.columns}, dtype="str")
    ids, *others = grid.text.columns
    described = grid.text[others].to_dict("list")
    return replace(
        grid, text=text, columns=grid.text[ids].tolist(), numbers=grid.numbers.T, described=described
    )


def _quantity(grid: Grid, request: LayerRequest) -> str:
    """Where each file has the same several columns, the one that holds the measurements."""
    columns = {flat(name): name for name in grid.columns}
    for name in [request.quantity] if request.quantity else QUANTITIES:
        if flat(name) in columns:
            return columns[flat(name)]
    question = (
        f"Each file of the layer '{request.name}' has the same several columns. Which holds the measurements?"
    )
    raise AmbiguityError(question, "quantity", grid.columns, request.name)


def _one_column(grid: Grid, quantity: str, first: Grid) -> Grid:
    if quantity in grid.columns:
        return grid.take_columns([grid.columns.index(quantity)])
    if len(grid.columns) > 1:
        raise InputError(f"{grid.name} has other columns than {first.name}. Give it as a layer of its own.")
    return grid


def _check_alike(grid: Grid, first: Grid, *, by_tool: bool) -> None:
    ours, theirs = (pd.Index(each.text.iloc[:, 0]) for each in (first, grid))
    alike = (
        set(ours) == set(theirs) if by_tool else first.stated.sparse or _share(ours, theirs) >= LEAST_SHARED
    )
    if not alike or ours.has_duplicates or theirs.has_duplicates or grid.stated.kind != first.stated.kind:
        raise InputError(
            f"{grid.name} and {first.name} list different features. Give each assay as a layer of its own, "
            "and fetch again any file that was cut short."
        )


def _side_by_side(parts: list[Part], features: int, fill: float) -> np.ndarray:
    """Each part is let go as it is copied, so that the values are not held twice."""
    numbers = np.empty((sum(values.shape[1] for _, values in parts), features), np.float32)
    end = len(numbers)
    while parts:
        places, values = parts.pop()
        block = numbers[end - values.shape[1] : end]
        block[:] = fill
        block[:, places] = values.T
        end -= len(block)
    return numbers.T


def _named_by_files(grid: Grid, files: Files) -> Grid:
    """By the GDC's sheet, or else by the files' names, or else by their folders'."""
    paths, joined = files.tables, f"The column {listing(dict.fromkeys(grid.columns))} of each file was joined"
    if files.sheets:
        names = sample_ids(paths, files.sheets)
        grid = replace(grid, columns=names).noting(f"{joined}, named by the GDC's sample sheet")
        again = pd.Index(names).duplicated()
        if again.any():
            aliquots = counted(
                again.sum(),
                "file(s) [is a further aliquot|are further aliquots] of a sample, and [was|were] dropped",
            )
            grid = grid.noting(
                f"{aliquots}: "
                f"{listing(f'{paths[place].name} ({names[place]})' for place in np.flatnonzero(again))}"
            )
        return grid.take_columns(np.flatnonzero(~again).tolist())
    names, source = [sample_name(path) for path in paths], "name"
    if "" in names or len(set(names)) < len(names):
        names, source = _folder_names(paths) or names, "folder"
    described = {
        **grid.described,
        "file": [path.name for path in paths],
        "folder": _folder_names(paths) or names,
    }
    return replace(grid, columns=names, described=described).noting(f"{joined}, named by the file's {source}")


def _folder_names(paths: list[Path]) -> list[str] | None:
    """The nearest folders that tell the files apart, as K1 does in K1/salmon/quant.sf."""
    levels = zip(*(path.absolute().parent.parts[::-1] for path in paths), strict=False)
    return next((list(names) for names in levels if len(set(names)) == len(names)), None)
