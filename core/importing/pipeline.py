"""From files to a cohort, step by step. Nothing here writes to the workspace."""

from collections.abc import Callable

from ..cohort.cohort import Cohort, make_cohort
from ..cohort.copies import keep_copies_together
from ..cohort.report import Report
from .grid import Grid
from .reading import read_layer, read_sheets
from .request import ImportRequest, LayerRequest
from .steps.graph import link_features
from .steps.layers import build_layers
from .steps.matching import Matched, match_samples
from .steps.orientation import orient
from .steps.sample_sheet import describe_samples
from .steps.samples import possible_ids


def import_cohort(request: ImportRequest) -> Cohort:
    return finish(match_files(request), request)


def match_files(request: ImportRequest, read: Callable[[LayerRequest], Grid] = read_layer) -> Matched:
    """The steps before any choice about the labels. `read` lets a caller keep parsed files between tries."""
    request.check()
    report = Report()
    sheets = read_sheets(request.labels, request.labels_part)
    known = possible_ids(sheets)
    matrices = {layer.name: orient(read(layer), layer, known, report) for layer in request.layers}
    return match_samples(matrices, sheets, known, request.keep_normals, report)


def finish(matched: Matched, request: ImportRequest) -> Cohort:
    """The other steps, which a page repeats as the user's choices change."""
    request.check()
    report = matched.report.copy()
    samples, roles, answers = describe_samples(matched, request, report)
    built = build_layers(matched, samples["label"], answers, request, report)
    graph = link_features(built, read_sheets(request.edges), request, report)
    layers = {name: each.layer for name, each in built.items()}
    return keep_copies_together(make_cohort(layers, samples, report, graph, roles))
