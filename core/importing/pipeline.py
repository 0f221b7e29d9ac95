"""From files to a cohort, step by step. Nothing here writes to the workspace."""

from collections.abc import Callable
from dataclasses import replace

from ..cohort.cohort import Cohort, make_cohort
from ..cohort.copies import keep_copies_together
from ..cohort.report import Report
from .grid import Grid
from .parsing.workbook import keeping_workbooks
from .proposals import spelt_out
from .reading import read_layer, read_sheets, same_table
from .request import ImportRequest, LayerRequest
from .steps.clinical_layer import add_clinical_layer
from .steps.graph import link_features
from .steps.layers import build_layers
from .steps.matching import Matched, match_samples
from .steps.measurements import measurements
from .steps.patients import find_patients
from .steps.sample_sheet import describe_samples
from .steps.samples import possible_ids
from .steps.wide import split_wide


def import_cohort(request: ImportRequest) -> Cohort:
    request = replace(request, layers=tuple(spelt_out(request.layers)))
    return finish(match_files(request), request)


@keeping_workbooks()
def match_files(request: ImportRequest, read: Callable[[LayerRequest], Grid] = read_layer) -> Matched:
    """The steps before any choice about the labels. `read` lets a caller keep parsed files between tries."""
    request.check()
    report = Report()
    matrices, sheets, others = {}, [], []
    for path in request.labels:
        own = [layer for layer in request.layers if same_table(path, request.labels_part, layer)]
        for layer in own:
            matrices[layer.name], sheet = split_wide(read(layer), layer, request, report)
        if own:
            sheets.append(sheet)
        else:
            others.append(path)
    sheets += read_sheets(others, request.labels_part, request.sample_column)
    known, wide = possible_ids(sheets), tuple(matrices)
    for layer in request.layers:
        if layer.name not in matrices:
            matrices[layer.name] = measurements(read(layer), layer, known, report)
    matrices = {layer.name: matrices[layer.name] for layer in request.layers}
    return replace(match_samples(matrices, sheets, known, request.keep_normals, report), wide=wide)


def finish(matched: Matched, request: ImportRequest) -> Cohort:
    """The other steps, which a page repeats as the user's choices change."""
    request.check()
    report = matched.report.copy()
    samples, roles, answers = describe_samples(matched, request, report)
    built = build_layers(matched, samples["label"], answers, request, report)
    layers = {name: each.layer for name, each in built.items()}
    samples["patient"] = find_patients(samples, roles, layers, request, report)
    graph = link_features(built, read_sheets(request.edges), request, report)
    cohort = keep_copies_together(make_cohort(layers, samples, report, graph, roles))
    return add_clinical_layer(cohort, request) if request.clinical else cohort
