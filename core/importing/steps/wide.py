"""One table that holds the labels, the clinical columns and the measurements."""

from dataclasses import replace

import pandas as pd

from ...cohort.report import Report
from ..grid import Grid, Sheet, unique_names
from ..request import AUTO, FEATURES_IN_ROWS, SAMPLES_IN_ROWS, ImportRequest, LayerRequest
from ..vocabulary import flat, names_classes
from .feature_names import recognised
from .matrix import Matrix
from .measurements import measurements
from .orientation import with_ids


def split_wide(
    grid: Grid, layer: LayerRequest, request: ImportRequest, report: Report
) -> tuple[Matrix, Sheet]:
    """The table's measurements, and all else in it as a sheet of samples."""
    wanted = set(map(flat, request.role_columns()))
    first = grid.text.iloc[:, 0].tolist() if grid.text.shape[1] else []
    roles = [name for name in (*grid.columns, *first) if flat(name) in wanted] if wanted else []
    orientation = layer.orientation if layer.orientation != AUTO else grid.stated.orientation
    if (orientation or _orientation(grid, first, request.label_column)) == SAMPLES_IN_ROWS:
        grid, layer = with_ids(grid, replace(layer, id_column=layer.id_column or request.sample_column))
    else:
        layer = replace(layer, orientation=FEATURES_IN_ROWS)
    matrix = measurements(grid, layer, (), report, roles=roles)
    about = {name: cells for name, cells in matrix.about_samples.items() if name != "heading"}
    report.count("kept", layer.name, "annotation(s) [stays|stay] with the samples, beside the labels", about)
    header = unique_names([matrix.named_by if layer.orientation == SAMPLES_IN_ROWS else "sample", *about])
    cells = pd.DataFrame(dict(enumerate([matrix.samples, *about.values()])), dtype="str")
    return matrix, Sheet(grid.name, header, cells, ids=0)


def _orientation(grid: Grid, first: list[str], label: str) -> str:
    """The samples run along the column or the row that holds their classes."""
    sides = {
        SAMPLES_IN_ROWS: [*grid.text.columns, *grid.columns],
        FEATURES_IN_ROWS: [*grid.described, *first],
    }
    asked = [side for side, names in sides.items() if flat(label) in map(flat, names)] if label else []
    if len(asked) == 1:
        return asked[0]
    if names_classes(grid.text.columns) and not names_classes(grid.described):
        return SAMPLES_IN_ROWS
    numeric_row = names_classes(first[:50] + first[-50:])
    repeats = grid.text.iloc[:, 1:].nunique().between(2, len(grid.text) / 2).any()
    if repeats and not (grid.described or numeric_row):
        return SAMPLES_IN_ROWS
    lead = recognised(grid.columns) - (recognised(first) if first else 0)
    if abs(lead) > 0.3:
        return SAMPLES_IN_ROWS if lead > 0 else FEATURES_IN_ROWS
    if grid.described or (numeric_row and not names_classes(grid.columns)):
        return FEATURES_IN_ROWS
    return SAMPLES_IN_ROWS
