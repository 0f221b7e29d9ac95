"""Turn a grid so that samples are rows, and name its samples and features."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...cohort.report import Report
from ...common.errors import AmbiguityError
from ...kinds import KINDS
from ...kinds.methylation import PROBE
from ...knowledge.genes import match_genes
from ..grid import Grid
from ..request import AUTO, FEATURES_IN_ROWS, SAMPLES_IN_ROWS, LayerRequest
from .ids import parse_id, trimmed

_ENTREZ = re.compile(r"(entrez|ncbi)[ _.]?(gene)?[ _.]?(id)?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Matrix:
    """[samples, features] values. Names may repeat. `genes` is what the file says each probe belongs to."""

    file: str
    samples: list[str]
    features: list[str]
    values: np.ndarray
    orientation: str
    genes: pd.Series | None = None


def some(names: Sequence[str], most: int = 300) -> list[str]:
    """An even sample of names, which is enough to tell what they are."""
    return list(names[:: 1 + len(names) // most])


def share_of(pattern: re.Pattern[str], names: Sequence[str]) -> float:
    """The share of the names that fit the pattern."""
    return float(np.mean([bool(pattern.fullmatch(name)) for name in some(names)]))


def kind_by_names(names: Sequence[str]) -> str:
    """The kind of layer that alone has features with such names, or a blank."""
    kinds = (
        kind for kind in KINDS.values() if kind.feature_names and share_of(kind.feature_names, names) > 0.5
    )
    return next((kind.name for kind in kinds), "")


def share_of_genes(names: Sequence[str]) -> float:
    return len(match_genes(some(names))) / len(some(names))


def orient(grid: Grid, request: LayerRequest, known: Collection[str], report: Report) -> Matrix:
    """`known` holds the stems of whatever could be a sample id in the labels."""
    text = {name: grid.text[name].tolist() for name in grid.text}
    if chosen := [name for name in text if name.casefold() == request.id_column.strip().casefold()]:
        candidates = {chosen[0]: text[chosen[0]]}
    else:
        candidates = {name: cells for name, cells in text.items() if any(cells)} or text
    # Plain row numbers name nothing if another column does.
    named = {name: cells for name, cells in candidates.items() if not _counts_rows(cells)} or candidates
    shared = {name: _known_count(cells, known) for name, cells in (named | candidates).items()}
    samples_column = max(shared, key=lambda name: (shared[name] > 0 and name in named, shared[name]))
    orientation = request.orientation
    if orientation == AUTO:
        evidence = shared[samples_column], _known_count(grid.columns, known)
        orientation = _orientation(grid, request.name, text[samples_column], *evidence)

    if orientation == SAMPLES_IN_ROWS:
        used = [samples_column]
        matrix = Matrix(grid.name, text[samples_column], grid.columns, grid.numbers, orientation)
    else:
        used, features, genes = _features(named)
        matrix = Matrix(grid.name, grid.columns, features, grid.numbers.T, orientation, genes)
    size = f"{len(matrix.samples):,} samples × {len(matrix.features):,} features"
    report.add(
        "read", request.name, f"{grid.name} has {size}, with {orientation.replace('-', ' ')} named by", used
    )
    for note in grid.notes:
        report.add("read", request.name, note)
    unused = [name for name, cells in text.items() if name not in used and any(cells)]
    report.count(
        "dropped", request.name, "column(s) [is an annotation|are annotations], not measurements", unused
    )
    return matrix


def _counts_rows(cells: list[str]) -> bool:
    return any(cells[:50] == [str(first + row) for row in range(len(cells[:50]))] for first in (0, 1))


def _known_count(names: list[str], known: Collection[str]) -> float:
    sample = some(names, 3000)
    return trimmed(sample, known)[1] * len(names) / len(sample)


def _orientation(grid: Grid, layer: str, rows: list[str], in_rows: float, in_columns: float) -> str:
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
    return (barcodes - (len(words) * _recognised(words) if words else 0)) / len(some(names))


def _recognised(names: list[str]) -> float:
    by_pattern = max(share_of(kind.feature_names, names) for kind in KINDS.values() if kind.feature_names)
    return by_pattern if by_pattern > 0.5 else share_of_genes(names)


def _features(columns: dict[str, list[str]]) -> tuple[list[str], list[str], pd.Series | None]:
    """The columns that name the features, the names, and each probe's genes if the file gives them."""
    if len(columns) == 1:
        return list(columns), *columns.values(), None  # type: ignore[return-value]
    entrez = next(filter(_ENTREZ.fullmatch, columns), None)
    scores = {name: _recognised(cells) for name, cells in columns.items() if name != entrez}
    if probes := next((name for name in scores if share_of(PROBE, columns[name]) > 0.5), None):
        first = {
            name: [re.split("[;,]", cell)[0] for cell in some(columns[name])]
            for name in scores
            if name != probes
        }
        genes = next((name for name, cells in first.items() if _symbols(cells)), None)
        return (
            [probes, *filter(None, [genes])],
            columns[probes],
            pd.Series(columns[genes], columns[probes]) if genes else None,
        )
    best = next(name for name, score in scores.items() if score >= 0.8 * max(scores.values()))
    if entrez is None:
        return [best], columns[best], None
    pairs = zip(columns[best], (cell.removesuffix(".0") for cell in columns[entrez]), strict=True)
    names = [
        f"{name or '?'}|{number}" if number.isdecimal() and int(number) else name for name, number in pairs
    ]
    return [best, entrez], names, None


def _symbols(cells: list[str]) -> bool:
    words = [cell for cell in cells if cell and not cell.isdecimal() and not cell.startswith("ENST")]
    return len(words) > len(cells) / 4 and share_of_genes(words) > 0.5
