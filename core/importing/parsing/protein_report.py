"""What the reports of DIA-NN and Spectronaut have in common."""

import re
from collections.abc import Sequence

from ...common.errors import InputError
from ...common.wording import counted, listing
from ..grid import Grid

HIGHEST_Q = 0.01


def confident_rows(grid: Grid, q_values: Sequence[str]) -> Grid:
    """The rows that pass 1% false discoveries in each of these columns. Blank names are passed over."""
    if not (q_values := [name for name in q_values if name in grid.columns]):
        return grid
    doubtful = (grid.numbers[:, list(map(grid.columns.index, q_values))] > HIGHEST_Q).any(axis=1)
    if doubtful.all():
        raise InputError(f"No row of {grid.name} has {listing(q_values)} of {HIGHEST_Q} or less.")
    rows = counted(int(doubtful.sum()), "row(s) [was|were]")
    return grid.take_rows(~doubtful).noting(f"{rows} left out for over {HIGHEST_Q} in {listing(q_values)}")


def with_run_names(grid: Grid) -> Grid:
    """Columns named after the runs, less the raw files' numbers, folders and endings."""
    names = [
        re.sub(r"(?i)^X?[\[.]\d+[\].][ .]|^.*[/\\]|\.(raw|d|wiff2?|mzml|htrms|dia)(\.dia)?$", "", name)
        for name in grid.columns
    ]
    return grid.renamed(names) if names != grid.columns and len(set(names)) == len(names) else grid
