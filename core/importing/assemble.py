"""The steps of an import, in order. Nothing here writes to the workspace."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pandas as pd

from ..cohort.cohort import Cohort, make_cohort
from ..cohort.copies import keep_copies_together
from ..cohort.report import Report
from ..errors import InputError, listing
from ..knowledge.graph import PriorGraph, build_graph
from . import labels
from .edges import with_own_edges
from .grid import Grid, unique_names
from .ids import SampleId, parse_id
from .layers import Built, build_layer
from .matrix import Matrix, orient
from .mogonet import without_test_labels
from .reading import read_layer, read_sheet
from .request import ImportRequest, LayerRequest
from .samples import Joined, choose_samples, join_sheets, patient_column, possible_ids


@dataclass(frozen=True, eq=False)
class Matched:
    """The files read and lined up, before any choice about the labels.

    `rows` gives each layer's kept rows their sample keys, which index `ids`, `names` and `sheet`.
    """

    matrices: dict[str, Matrix]
    rows: dict[str, dict[int, str]]
    ids: dict[str, SampleId]
    names: pd.Series
    sheet: Joined
    report: Report


def import_cohort(request: ImportRequest) -> Cohort:
    return finish(match_files(request), request)


def match_files(request: ImportRequest, read: Callable[[LayerRequest], Grid] = read_layer) -> Matched:
    """`read` lets a caller keep the parsed files between tries."""
    request.check()
    report = Report()
    sheets = [read_sheet(path, request.labels_part) for path in without_test_labels(request.labels)]
    known = possible_ids(sheets)
    matrices = {layer.name: orient(read(layer), layer, known, report) for layer in request.layers}
    rows: dict[str, dict[int, str]] = {}
    ids: dict[str, SampleId] = {}
    names: dict[str, str] = {}
    for layer, matrix in matrices.items():
        kept = choose_samples(matrix, known, request.keep_normals, layer, report)
        rows[layer] = {row: sample.key for row, (sample, _) in kept.items()}
        for sample, name in kept.values():
            if sample.key not in ids or sample.tissue > ids[sample.key].tissue:
                ids[sample.key] = sample
                names[sample.key] = "-".join(filter(None, sample[:2])) if sample.barcode else name
    shown = "; ".join(f"{matrix.file} has {listing(matrix.samples, 3)}" for matrix in matrices.values())
    sheet = join_sheets(sheets, ids, shown, report)
    barcodes = pd.Series({key: sample.barcode for key, sample in ids.items()})
    spellings = sheet.spellings.mask(barcodes).fillna(pd.Series(names))
    return Matched(matrices, rows, ids, spellings, sheet, report)


def finish(matched: Matched, request: ImportRequest) -> Cohort:
    request.check()
    report = matched.report.copy()
    samples, roles, answers = _samples(matched, request, report)
    built = {}
    for asked in request.layers:
        matrix, keys = matched.matrices[asked.name], matched.rows[asked.name]
        rows = dict(zip(keys, matched.names[list(keys.values())], strict=True))
        if samples.loc[list(rows.values()), "label"].isna().all():
            raise InputError(
                f"{matrix.file} shares no sample with the labelled ones. It has "
                f"{listing(matrix.samples, 3)}, and the labels have "
                f"{listing(samples['label'].dropna().index, 3)}. Use the same ids in both."
            )
        built[asked.name] = build_layer(matrix, rows, answers, asked, request, report)
    graph = _graph(built, request, report)
    layers = {name: each.layer for name, each in built.items()}
    return keep_copies_together(make_cohort(layers, samples, report, graph, roles))


def annotations(matched: Matched, keep: str = "") -> pd.DataFrame:
    """The sheets' columns, less the features of a table that was also given as the labels."""
    cells = matched.sheet.cells
    shared = cells.columns.intersection(
        [name for matrix in matched.matrices.values() for name in matrix.features]
    )
    if len(shared) <= len(cells.columns) / 2:
        return cells
    return cells.drop(columns=[name for name in shared if not labels.may_be_label(name, keep)])


def _samples(
    matched: Matched, request: ImportRequest, report: Report
) -> tuple[pd.DataFrame, dict[str, str], list[str]]:
    """The sheet of samples, the roles of its columns, and the files' names for the columns in use."""
    cells = annotations(matched, request.label_column).copy()
    label = labels.label_column(cells, request.label_column)
    if conflicts := matched.sheet.conflicts.get(label):
        names = listing(matched.names.get(key, key) for key in conflicts)
        files = listing(path.name for path in request.labels)
        raise InputError(
            f"In {files}, {names} is repeated with more than one '{label}'. Keep one row for each."
        )
    report.add("read", "labels", "The classes come from the column", [label])
    roles = labels.find_roles(cells, label, request, report)
    answers = [label, *roles.values()]
    classes = labels.tidy_classes(cells[label], request, report)

    barcodes = pd.Series(
        {key: sample.stem for key, sample in matched.ids.items() if sample.barcode}, dtype="str"
    )
    patients = barcodes.reindex(cells.index)
    column = labels.find_column(cells, request.patient_column) if request.patient_column else ""
    if column or (patients.isna().any() and (column := patient_column(cells.drop(columns=label)))):
        stated = (
            cells[column]
            .groupby(cells[column].map(lambda name: parse_id(name).stem, "ignore"))
            .transform("min")
        )
        patients = stated.fillna(patients) if request.patient_column else patients.fillna(stated)
        report.add("read", "labels", "Patients come from the column", [column])
    together = matched.names[patients.notna() & patients.duplicated(keep=False)]
    report.count(
        "kept",
        "labels",
        "sample(s) [shares|share] a patient with another, and always [shares|share] its fold",
        together,
    )

    if "time" in roles:
        cells[roles["time"]], cells[roles["event"]] = labels.survival(
            cells[roles["time"]], cells[roles["event"]]
        )
    if "batch" not in roles and len(barcodes) == len(cells) and "site" not in cells:
        cells["site"], roles["batch"] = barcodes.str[5:7], "site"
        report.add("read", "labels", "The site comes from the barcodes")
    for role, name in roles.items():
        report.add(
            "read", "labels", f"The {role if role == 'batch' else 'survival ' + role} is the column", [name]
        )
    cells = cells.drop(columns=[] if label in roles.values() else label).dropna(axis=1, how="all")
    renamed = dict(
        zip(cells.columns, unique_names(["label", "patient", "sample", *cells.columns])[3:], strict=True)
    )
    sheet = pd.concat(
        [classes.rename("label"), patients.rename("patient"), cells.rename(columns=renamed)], axis=1
    )
    roles = {role: renamed[name] for role, name in roles.items() if name in renamed}
    return sheet.set_axis(matched.names[sheet.index]), roles, answers


def _graph(built: Mapping[str, Built], request: ImportRequest, report: Report) -> PriorGraph:
    probes = {name: each.probes for name, each in built.items() if each.probes}
    graph = build_graph(
        {name: (each.layer.kind, each.layer.values.columns.tolist()) for name, each in built.items()},
        {name: found.loci for name, found in probes.items()},
        request.targets,
    )
    sheets = [read_sheet(path) for path in request.edges]
    graph = with_own_edges(graph, sheets, {name: found.nodes for name, found in probes.items()}, report)
    for row in graph.report().itertuples():
        if row.layer not in probes:
            report.stage(row.layer, "With a known identifier", row.matched)
        report.stage(row.layer, "With an edge in this cohort", row.linked, row.edges)
    if graph.edges.empty:
        report.add(
            "unmatched", "graph", "No known edge links these features, so GCOA-Net will pass no messages"
        )
    return graph
