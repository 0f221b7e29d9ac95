"""Turn a grid so that samples are rows, and name its samples and features."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np

from ...cohort.report import Report
from ...common.errors import AmbiguityError, InputError
from ...common.wording import counted, listing
from ...knowledge.genes import is_symbol
from ..grid import Grid, unique_names
from ..parsing.cells import number_cells
from ..request import AUTO, FEATURES_IN_ROWS, SAMPLES_IN_ROWS, LayerRequest, names_in
from ..vocabulary import CLINICAL, ROW_NUMBER, name_shape
from .feature_names import name_features, recognised
from .id_column import Standing, candidates, choose_ids, could_be_ids, likeliest, standing
from .ids import parse_id, some
from .matrix import Matrix
from .sample_columns import choose_columns, headings, known_count

ROW = "row"
# A column with no more names than this, each on several rows, holds categories.
FEW_NAMES = 3


def orient(grid: Grid, request: LayerRequest, known: Collection[str], report: Report) -> Matrix:
    """`known` holds the stems of whatever could be a sample id in the labels."""
    grid = without_row_numbers(grid, request)
    if not grid.text.shape[1]:
        raise InputError(
            f"{grid.name} starts with numbers, and no column names its rows. Add a first column of names, or "
            "say which column holds them with --id-column. A table that holds its own labels needs none."
        )
    asked = next((name for name in grid.text if name.casefold() == request.id_column.strip().casefold()), "")
    columns = {name: grid.text[name].tolist() for name in ([asked] if asked else grid.text)}
    columns = {name: cells for name, cells in columns.items() if any(cells)} or columns
    orientation = request.orientation if request.orientation != AUTO else grid.stated.orientation
    orientation = orientation or _orientation(grid, request.name, columns, known)

    if orientation == SAMPLES_IN_ROWS:
        ask = partial(_which_column, request.name)
        used = [asked or choose_ids(candidates(columns, known), grid.name, ask).name]
        about = grid.text.drop(columns=used).to_dict("list")
        matrix = Matrix(grid.name, columns[used[0]], grid.columns, grid.numbers, orientation, used[0], about)
    else:
        grid = choose_columns(grid, request, known, report)
        used, features, genes = name_features(grid, asked)
        if 2 * len(distinct := set(features)) <= min(len(features), 2 * FEW_NAMES):
            raise InputError(
                f"No column of {grid.name} names its features: '{used[0]}' has only "
                f"{listing(sorted(distinct))}. Add a column of names, or say which holds them with "
                "--id-column."
            )
        matrix = Matrix(
            grid.name,
            grid.columns,
            features,
            grid.numbers.T,
            orientation,
            used[0],
            grid.described,
            grid.text,
            genes=genes,
        )
    size = f"{len(matrix.samples):,} samples × {len(matrix.features):,} features"
    report.add(
        "read", request.name, f"{grid.name} has {size}, with {orientation.replace('-', ' ')} named by", used
    )
    for note in grid.notes:
        report.add("read", request.name, note)
    unused = [name for name in grid.text if name not in used and grid.text[name].any()]
    report.count(
        "dropped", request.name, "column(s) [is an annotation|are annotations], not measurements", unused
    )
    return replace(matrix, stated=grid.stated)


def without_row_numbers(grid: Grid, request: LayerRequest) -> Grid:
    """Columns that count the rows, or are headed as if they did, become text."""
    rows = len(grid.numbers)
    suspects = {place for place, name in enumerate(grid.columns[:5]) if ROW_NUMBER.fullmatch(name)}
    if rows > 4:
        suspects.update(np.flatnonzero(grid.numbers[-1] - grid.numbers[0] == rows - 1).tolist())
    measured, counters = names_in(request.measurements), []
    for place in sorted(suspects):
        name, values = grid.columns[place], grid.numbers[:, place]
        counts = values[0] in (0, 1) and (np.diff(values) == 1).all()
        headed = ROW_NUMBER.fullmatch(name) and not (values % 1).any() and len(set(values)) == rows
        if (counts or headed) and name.casefold() not in measured:
            counters.append(place)
    grid = _as_text(grid, counters)
    if not grid.text.shape[1] or any(
        standing(name, cells[:5000].tolist(), first=True) > Standing.COUNTER
        for name, cells in grid.text.items()
    ):
        return grid
    # Nothing but row numbers names the rows, so whole numbers beside them may be the ids.
    first, values = grid.columns[0], grid.numbers[:, 0]
    alike = list(map(name_shape, grid.columns[:20])).count(name_shape(first)) > 1
    if alike or is_symbol(first) or first.casefold() in measured or (values % 1).any():
        return grid
    return _as_text(grid, [0]) if could_be_ids(first, number_cells(values)) else grid


def _as_text(grid: Grid, places: list[int]) -> Grid:
    if not places or len(places) == len(grid.columns):
        return grid
    grid = grid.with_text([(grid.columns[place], number_cells(grid.numbers[:, place])) for place in places])
    return grid.take_columns([place for place in range(len(grid.columns)) if place not in places])


def with_ids(grid: Grid, request: LayerRequest) -> tuple[Grid, LayerRequest]:
    """For a table of samples in rows whose ids need match nothing. If it has none, the rows are numbered."""
    grid, request = without_row_numbers(grid, request), replace(request, orientation=SAMPLES_IN_ROWS)
    if request.id_column:
        return grid, request
    apart = names_in(request.annotations)
    found = candidates(
        {name: grid.text[name].tolist() for name in grid.text if name.casefold() not in apart}, ()
    )
    # Repeats in a column of samples are a mistake to be told of, and in one of patients they are replicates.
    named = [
        each
        for each in found
        if each.standing == Standing.NAMED
        or (each.distinct and (each.headed_as_ids or not _is_remark(each.name, each.ids)))
    ]
    if named:
        return grid, replace(request, id_column=likeliest(named).name)
    # A row of units, such as [ng/L], is all blanks by now.
    filled = ~np.isnan(grid.numbers).all(axis=1)
    grid = (
        grid
        if filled.all() or not filled.any()
        else grid.take_rows(filled).noting(
            f"{counted(int((~filled).sum()), 'row(s) with no values [was|were]')} skipped"
        )
    )
    name = unique_names([*grid.text.columns, ROW])[-1]
    digits = len(str(len(grid.numbers)))
    grid = grid.with_text([(name, [f"{ROW} {row + 1:0{digits}}" for row in range(len(grid.numbers))])])
    return grid.noting("No column names the samples, so they were numbered by their rows"), replace(
        request, id_column=name
    )


def _is_remark(name: str, cells: list[str]) -> bool:
    sentences = sum(cell.count(" ") > 2 for cell in cells) > len(cells) / 2
    return not all(cells) or sentences or name.startswith("_") or bool(CLINICAL.search(name))


def _which_column(layer: str, question: str, choices: list[str]) -> AmbiguityError:
    return AmbiguityError(question, "id_column", choices, layer)


def _orientation(grid: Grid, layer: str, columns: dict[str, list[str]], known: Collection[str]) -> str:
    in_columns = max(known_count(names, known) for names in headings(grid).values())
    # Row numbers match numbered samples whatever a row is, so they count only where nothing else does.
    telling = {
        name: cells
        for place, (name, cells) in enumerate(columns.items())
        if standing(name, cells[:5000], first=not place) > Standing.COUNTER
    }
    counts = {name: known_count(cells, known) for name, cells in (telling or columns).items()}
    if not (in_columns or any(counts.values())):
        counts = {name: known_count(cells, known) for name, cells in (telling | columns).items()}
    best = max(counts, key=counts.__getitem__)
    rows, in_rows = columns[best], counts[best]
    if max(in_rows, in_columns) > 3 * min(in_rows, in_columns) and max(in_rows, in_columns) > 1:
        return SAMPLES_IN_ROWS if in_rows > in_columns else FEATURES_IN_ROWS
    lead = _sample_likeness(rows) - _sample_likeness(grid.columns)
    # With no shared id either way the import ends anyway, and showing the ids helps more than a question.
    if abs(lead) > 0.3 or not (in_rows or in_columns):
        return SAMPLES_IN_ROWS if (lead or len(grid.columns) - len(rows)) > 0 else FEATURES_IN_ROWS
    question = f"In {grid.name} both the rows and the columns bear ids from the labels. What is a row?"
    raise AmbiguityError(question, "orientation", [FEATURES_IN_ROWS, SAMPLES_IN_ROWS], layer)


def _sample_likeness(names: list[str]) -> float:
    words = [name for name in some(names) if not name.isdecimal()]  # A number could be either.
    barcodes = sum(parse_id(name).barcode for name in words)
    return (barcodes - (len(words) * recognised(words) if words else 0)) / len(some(names))
