"""From a grid to a matrix that holds measurements and nothing else."""

from collections.abc import Collection

from ...cohort.report import Report
from ...common.errors import InputError
from ..grid import Grid
from ..request import LayerRequest, names_in
from .clinical import set_apart
from .controls import without_controls
from .feature_names import judge_numbers
from .matrix import Matrix
from .orientation import orient
from .transcripts import sum_transcripts


def measurements(
    grid: Grid,
    request: LayerRequest,
    known: Collection[str],
    report: Report,
    *,
    roles: Collection[str] = (),
    trained_on: Collection[str] = (),
) -> Matrix:
    """`known` holds the stems of what could be a sample id, and `roles` the columns that the labels need.

    The features that a model was `trained_on` stay as they are, whatever they look like.
    """
    matrix = orient(grid, request, known, report)
    familiar = set(trained_on).intersection(matrix.features) if trained_on else set()
    measured = {*names_in(request.measurements), *map(str.casefold, familiar)}
    matrix = without_controls(matrix, measured, request.name, report)
    if not matrix.features:
        raise InputError(
            f"{matrix.file} holds only decoys, contaminants and controls. Check that it is the right file."
        )
    matrix = set_apart(matrix, request, list(map(str.casefold, roles)), measured, report)
    if 2 * len(familiar) > min(len(matrix.features), len(trained_on)):
        return matrix
    return judge_numbers(sum_transcripts(matrix, grid.gene_maps, request, report), request, report)
