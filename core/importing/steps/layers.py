"""From an oriented matrix to a finished layer."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...cohort.cohort import Layer
from ...cohort.label_like import label_like
from ...cohort.report import Report
from ...common.errors import AmbiguityError, InputError
from ...common.wording import listing
from ...kinds import KINDS
from ...kinds.methylation import PROBE
from ..request import ASK, AUTO, ImportRequest, LayerRequest
from . import scales
from .feature_names import share_of
from .features import choose_features, stated_loci
from .matching import Matched
from .matrix import Matrix
from .odd_samples import settle_odd_samples
from .probes import Probes, average, group_probes, missing_shares

WHOLE_ARRAY = 100_000


@dataclass(frozen=True, eq=False)
class Built:
    """A finished layer and, if its file named probes, how they were grouped.

    `loci` has rows of `feature, entrez, database`, where the features' names do not tell their genes.
    """

    layer: Layer
    probes: Probes | None
    loci: pd.DataFrame | None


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
        layer = _build_layer(matrix, rows, answers, asked, request, report)
        built[asked.name] = _without_label_like(layer, labels, asked.name, request, report)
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
    kind = (
        scales.find_kind(matrix, name, scales.measure_extent(values, samples))
        if asked.kind == AUTO
        else asked.kind
    )
    report.stage(name, "In the file", len(matrix.features))
    by_gene = KINDS[kind].one_per_gene and matrix.genes is None
    features, columns = choose_features(matrix.features, values, kind, answers, name, report, by_gene=by_gene)
    if features.empty:
        raise InputError(f"{matrix.file} has no named feature with values. Check that it is the right file.")
    report.stage(name, "With values, one for each identifier", len(features))
    by_probe = KINDS[kind].probes and share_of(PROBE, features) > 0.5
    # Totals would mislead the choice of scale. A whole array of probes has none, and is slow to copy.
    if len(columns) < values.shape[1] and not (by_probe and len(columns) > WHOLE_ARRAY):
        values, columns = values[:, columns], np.arange(len(columns))

    values = settle_odd_samples(values, samples, kind, asked, matrix.file, report)
    values, recipe = _on_scale(matrix, values, samples, kind, asked, report)
    if (
        recipe["zeros"] == "missing"
        and not by_probe
        and not (detected := ~np.isnan(values).all(axis=0)).all()
    ):
        report.count("dropped", name, "feature(s) [was|were] detected in no sample", features[~detected])
        values, features, columns = values[:, detected], features[detected], np.arange(detected.sum())

    rows, probes = np.array(sorted(samples, key=samples.__getitem__)), None
    loci = None if matrix.genes is None else stated_loci(matrix.genes, features)
    if by_probe:
        missing = pd.Series(missing_shares(values, rows)[columns], features)
        probes = group_probes(missing, matrix.genes, request, name, report)
        columns = columns[features.get_indexer(probes.nodes.index)]
        groups, features = pd.factorize(probes.nodes)
        values, recipe["clusters"] = average(values, columns, groups), probes.clusters
        loci = probes.loci
    if not np.array_equal(rows, np.arange(len(values))):
        values = _take_rows(values, rows)
    table = pd.DataFrame(values, [samples[row] for row in rows.tolist()], features, copy=False)
    return Built(Layer(kind, table, recipe), probes, loci)


def _on_scale(
    matrix: Matrix, values: np.ndarray, rows: Collection[int], kind: str, asked: LayerRequest, report: Report
) -> tuple[np.ndarray, dict[str, Any]]:
    """The values as models take them, and the recipe that new patients' values will follow."""
    name, scale = asked.name, asked.scale
    if scale == AUTO:
        scale = scales.stated_scale(matrix) or scales.find_scale(
            scales.measure_extent(values, rows), kind, matrix.file, name
        )
    said = [
        f"{what} ({'worked out' if given == AUTO else 'as asked'})"
        for what, given in ((kind, asked.kind), (scale, asked.scale))
    ]
    report.add("read", name, f"Its kind is {said[0]} and its scale is {said[1]}")
    filled = scales.blanks_are_zeros(values, kind, scale) if asked.blanks == AUTO else asked.blanks == "zero"
    gaps = (
        scales.zeros_are_gaps(values, kind, scale) and not filled
        if asked.zeros == AUTO
        else asked.zeros == "missing"
    )
    recipe: dict[str, Any] = {
        "orientation": matrix.orientation,
        "scale": scale,
        "blanks": "zero" if filled else "missing",
        "zeros": "missing" if gaps else "measured",
        "numbered": matrix.numbered,
    }
    return scales.follow_recipe(matrix, values, kind, recipe, name, report), recipe


def _without_label_like(
    built: Built, labels: pd.Series, name: str, request: ImportRequest, report: Report
) -> Built:
    """A feature that restates the label would make any model look right, so the user must say what it is."""
    if not (found := label_like(built.layer.values, labels)):
        return built
    if request.label_like == ASK:
        question = (
            f"In the layer '{name}', {listing(found)} all but equals the label. If it was made from the "
            "label, or the label from it, a model would learn nothing else. Should it be dropped, or kept as "
            "a true measurement?"
        )
        raise AmbiguityError(question, "label_like", ["drop", "keep"])
    dropped = request.label_like == "drop"
    report.count("dropped" if dropped else "kept", name, "feature(s) all but [equals|equal] the label", found)
    if not dropped:
        return built
    if len(found) == built.layer.values.shape[1]:
        raise InputError(f"The layer '{name}' has no feature but {listing(found)}. Leave the layer out.")
    layer = replace(built.layer, values=built.layer.values.drop(columns=found))
    return replace(
        built,
        layer=layer,
        loci=None if built.loci is None else built.loci[~built.loci["feature"].isin(found)],
    )


def _take_rows(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`values[rows]`, a band of columns at a time: a transposed table is slow to walk row by row."""
    if values.flags.c_contiguous:
        return values[rows]
    taken = np.empty((len(rows), values.shape[1]), np.float32)
    for start in range(0, values.shape[1], 256):
        taken[:, start : start + 256] = values[:, start : start + 256][rows]
    return taken
