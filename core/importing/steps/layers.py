"""From an oriented matrix to a finished layer."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...cohort.cohort import Layer
from ...cohort.report import Report
from ...common.errors import InputError
from ...common.wording import listing
from ...kinds import KINDS
from ...kinds.methylation import PROBE
from ..request import AUTO, ImportRequest, LayerRequest
from . import scales
from .features import choose_features
from .matching import Matched
from .orientation import Matrix, share_of
from .probes import Probes, average, group_probes, missing_shares


@dataclass(frozen=True, eq=False)
class Built:
    """A finished layer and, if its file named probes, how they were grouped."""

    layer: Layer
    probes: Probes | None


def build_layers(
    matched: Matched, labels: pd.Series, answers: Collection[str], request: ImportRequest, report: Report
) -> dict[str, Built]:
    """`labels` are by sample name, and `answers` are columns of the labels that are no features."""
    built = {}
    for asked in request.layers:
        matrix, keys = matched.matrices[asked.name], matched.rows[asked.name]
        rows = dict(zip(keys, matched.names[list(keys.values())], strict=True))
        if labels[list(rows.values())].isna().all():
            raise InputError(
                f"{matrix.file} shares no sample with the labelled ones. It has "
                f"{listing(matrix.samples, 3)}, and the labels have {listing(labels.dropna().index, 3)}. Use "
                "the same ids in both."
            )
        built[asked.name] = _build_layer(matrix, rows, answers, asked, request, report)
    return built


def _build_layer(
    matrix: Matrix,
    samples: Mapping[int, str],
    answers: Collection[str],
    asked: LayerRequest,
    request: ImportRequest,
    report: Report,
) -> Built:
    """`samples` names the rows to keep, and `answers` are columns of the labels that are no features.

    The matrix is never changed, and a large one is not copied whole.
    """
    name, values = asked.name, matrix.values
    if np.isnan(np.fmax.reduce(values, axis=None)):
        raise InputError(
            f"{matrix.file} has no values: every cell is blank. Check that it is the right file."
        )
    kind = scales.find_kind(matrix, name) if asked.kind == AUTO else asked.kind
    report.stage(name, "In the file", len(matrix.features))
    features, columns = choose_features(matrix.features, values, kind, answers, name, report)
    if features.empty:
        raise InputError(f"{matrix.file} has no named feature with values. Check that it is the right file.")
    report.stage(name, "With values, one for each identifier", len(features))
    by_probe = KINDS[kind].probes and share_of(PROBE, features) > 0.5
    if not by_probe and len(columns) < values.shape[1]:  # Totals would mislead the choice of scale.
        values, columns = values[:, columns], np.arange(len(columns))

    scale = scales.find_scale(values, kind, matrix.file, name) if asked.scale == AUTO else asked.scale
    said = [
        f"{what} ({'worked out' if given == AUTO else 'as asked'})"
        for what, given in ((kind, asked.kind), (scale, asked.scale))
    ]
    report.add("read", name, f"Its kind is {said[0]} and its scale is {said[1]}")
    zeros = scales.blanks_are_zeros(values, kind, scale) if asked.blanks == AUTO else asked.blanks == "zero"
    if zeros:
        values = scales.fill_blanks(values, name, report)
    values = scales.transform(values, scale, matrix.file)
    if scale in scales.TRANSFORMS:
        report.add("transformed", name, scales.TRANSFORMS[scale])

    rows, probes = np.array(sorted(samples, key=samples.__getitem__)), None
    recipe: dict[str, Any] = {
        "orientation": matrix.orientation,
        "scale": scale,
        "blanks": "zero" if zeros else "missing",
    }
    if by_probe:
        missing = pd.Series(missing_shares(values, rows)[columns], features)
        probes = group_probes(missing, matrix.genes, request, name, report)
        columns = columns[features.get_indexer(probes.nodes.index)]
        groups, features = pd.factorize(probes.nodes)
        values, recipe["clusters"] = average(values, columns, groups), probes.clusters
    if not np.array_equal(rows, np.arange(len(values))):
        values = _take_rows(values, rows)
    table = pd.DataFrame(values, [samples[row] for row in rows.tolist()], features, copy=False)
    return Built(Layer(kind, table, recipe), probes)


def _take_rows(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`values[rows]`, a band of columns at a time: a transposed table is slow to walk row by row."""
    if values.flags.c_contiguous:
        return values[rows]
    taken = np.empty((len(rows), values.shape[1]), np.float32)
    for start in range(0, values.shape[1], 256):
        taken[:, start : start + 256] = values[:, start : start + 256][rows]
    return taken
