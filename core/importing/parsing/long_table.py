"""Long tables, which have a row for each pair of a sample and a feature."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from ...common.errors import AmbiguityError, InputError
from ..grid import Grid, check_values
from ..request import LayerRequest
from ..vocabulary import ANY_ID, FEATURE_ID

MOST_NUMERIC = 20
_VALUE = re.compile(
    r"(?i).*(value|expr(ession)?|counts?|[tc]pm|[fr]pkm|abundance|intensity|quantity|beta|npx|level|signal)|c[tq]"
)
_STATISTIC = re.compile(r"(?i)(.*[ _.])?[pq][ _.-]?value")


def widen_if_long(grid: Grid, request: LayerRequest) -> Grid:
    """A long table with a column for each sample. Any other table is returned as it is."""
    values = [name for name in grid.columns if _VALUE.fullmatch(name) and not _STATISTIC.fullmatch(name)]
    asked = [name for name in grid.columns if name.casefold() == request.quantity.strip().casefold()]
    values = asked or values or (grid.columns if len(grid.columns) == 1 else [])
    if not values or len(grid.columns) > MOST_NUMERIC or not (pair := _keys(grid)):
        return grid
    if len(values) > 1:
        question = (
            f"{grid.name} is a long table with several columns of values. Which holds the measurements?"
        )
        raise AmbiguityError(question, "quantity", values, request.name)
    features, samples = pair
    twice = grid.text[grid.text.duplicated([features, samples])]
    if len(twice):
        raise InputError(
            f"{grid.name} is a long table, and has '{twice[features].iloc[0]}' more than once for "
            f"'{twice[samples].iloc[0]}'. Keep one row for each pair, or give replicates their own ids."
        )
    return widen(grid, features, samples, values[0])


def widen(grid: Grid, features: str, samples: str, value: str, genes: str = "") -> Grid:
    """A row for each feature and a column for each sample. Of a pair's rows, the first with a value counts.

    Other text is kept where it describes the features alone, or the samples alone. A feature's `genes`
    are those of its first row.
    """
    (rows, names), (columns, ids) = pd.factorize(grid.text[features]), pd.factorize(grid.text[samples])
    check_values(grid.name, len(names) * len(ids))
    values = grid.numbers[:, grid.columns.index(value)]
    given = np.flatnonzero(~np.isnan(values))
    given = given[np.unique(rows[given] * len(ids) + columns[given], return_index=True)[1]]
    numbers = np.full((len(names), len(ids)), np.nan, np.float32)
    numbers[rows[given], columns[given]] = values[given]

    others = grid.text.drop(columns=[features, samples])
    text = pd.concat([pd.DataFrame({features: names}), _constant(others, rows)], axis=1)
    if genes:
        text[genes] = grid.text[genes].groupby(rows).first()
    described = _constant(others, columns).to_dict("list")
    wide = replace(grid, text=text, columns=ids.tolist(), numbers=numbers, described=described)
    return wide.noting(f"It is a long table, with the '{value}' of each '{features}' in each '{samples}'")


def _constant(cells: pd.DataFrame, groups: np.ndarray) -> pd.DataFrame:
    """A row for each group, of the columns that do not vary within any."""
    grouped = cells.groupby(groups)
    return grouped.first().loc[:, grouped.nunique().max() == 1].reset_index(drop=True)


def _keys(grid: Grid) -> tuple[str, str] | None:
    """The columns of features and of samples: each repeats, and between them they tell the rows apart."""
    sizes = grid.text.nunique()
    repeating = [name for name in grid.text if sizes[name] <= 0.75 * len(grid.text)]
    repeating.sort(key=lambda name: (not (FEATURE_ID.search(name) or ANY_ID.fullmatch(name)), -sizes[name]))
    for pair in combinations(repeating[:8], 2):
        features, samples = sorted(
            pair, key=lambda name: (not FEATURE_ID.search(name), bool(ANY_ID.fullmatch(name)), -sizes[name])
        )
        # One patient's long table has no two columns that repeat, and is read as any table of one sample.
        if FEATURE_ID.search(samples) or not (FEATURE_ID.search(features) or len(grid.columns) == 1):
            continue
        pairs = len(grid.text.drop_duplicates(list(pair)))
        if pairs > 1.3 * sizes[list(pair)].max() and pairs > 0.45 * len(grid.text):
            return features, samples
    return None
