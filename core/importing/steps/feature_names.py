"""Which column names a table's features, and what those names are."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...cohort.report import Report
from ...common.errors import AmbiguityError
from ...common.wording import listing
from ...kinds import KINDS
from ...kinds.methylation import PROBE
from ...kinds.protein import PROTEIN_GROUP
from ...knowledge.genes import chance_of_entrez, match_genes
from ..grid import Grid
from ..request import AUTO, LayerRequest
from ..vocabulary import ROW_NUMBER
from .id_column import counts_rows
from .ids import some
from .matrix import Matrix

ENTREZ, PROBES = "entrez", "probes"
_ENTREZ_HEADING = re.compile(r"(entrez|ncbi)[ _.]?(gene)?[ _.]?(id)?", re.IGNORECASE)
_NUMBER = re.compile(r"X?(\d{1,10})")
# With this many different names a column is no mere category, however long the table.
MANY_NAMES = 200
SIGNIFICANT, NEARLY_ALL = 0.001, 0.9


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


def recognised(names: Sequence[str]) -> float:
    """The share of the names that are of genes, probes, miRNAs or proteins. Chance numbers are none."""
    if numbers_are(names, "") == PROBES:
        return 0
    by_pattern = max(share_of(kind.feature_names, names) for kind in KINDS.values() if kind.feature_names)
    return by_pattern if by_pattern > 0.5 else share_of_genes(names)


def numbers_are(names: Sequence[str], heading: str) -> str:
    """`entrez` or `probes` for names that are mostly numbers, `auto` if too few to tell, and else a blank."""
    if share_of(_NUMBER, names) <= 0.5:
        return ""
    if _ENTREZ_HEADING.fullmatch(heading):
        return ENTREZ
    share, chance = chance_of_entrez(
        [int(found[1]) for found in map(_NUMBER.fullmatch, some(names, 2000)) if found]
    )
    if chance < SIGNIFICANT and share > 0.5:
        return ENTREZ
    if share < NEARLY_ALL or counts_rows(list(names[:50])) or re.search("(?i)probe|id_ref", heading):
        return PROBES
    return ENTREZ if "gene" in heading.lower() else AUTO


def judge_numbers(matrix: Matrix, request: LayerRequest, report: Report) -> Matrix:
    """Features that are named by numbers are genes only if that is too good for chance."""
    heading = matrix.named_by if matrix.about_features.size else ""
    if matrix.genes is not None or not (meaning := numbers_are(matrix.features, heading)):
        return matrix
    meaning = meaning if request.numbered == AUTO else request.numbered
    if meaning == AUTO:
        question = (
            f"The features of {matrix.file} are numbers, such as {listing(matrix.features, 3)}, and too few "
            "to tell whether they are genes' Entrez ids. What are they?"
        )
        raise AmbiguityError(question, "numbered", [ENTREZ, PROBES], request.name)
    if meaning == ENTREZ:
        report.add("read", request.name, "Its features' numbers were read as Entrez gene ids")
        return matrix
    reason = (
        "as asked" if request.numbered == PROBES else "since no more of them are Entrez ids than by chance"
    )
    report.add(
        "unmatched", request.name, f"Its features' numbers were read as probes and tied to no gene, {reason}"
    )
    return replace(matrix, numbered=True, genes=pd.Series("", matrix.features))


def name_features(grid: Grid, asked: str) -> tuple[list[str], list[str], pd.Series | None]:
    """The columns that name the features, the names, and each one's genes if the file gives them apart."""
    columns = {name: grid.text[name].tolist() for name in grid.text}
    if chosen := asked or grid.stated.features:
        genes = grid.stated.genes if grid.stated.genes not in ("", chosen) else _gene_column(columns, chosen)
        return _with_genes(columns, chosen, genes)
    if len(columns) == 1:
        return _with_genes(columns, next(iter(columns)), "")
    sizes = {name: len(set(some(cells, 2000)) - {""}) for name, cells in columns.items()}
    # Calls such as P and A, and chromosomes, are genes' names too, but they do not tell the rows apart.
    telling = [name for name, size in sizes.items() if size >= min(MANY_NAMES, max(sizes.values()) / 2)]
    telling = [name for name in telling if not counts_rows(columns[name])] or telling
    if own := next((name for name in telling if _has_own_ids(columns[name])), ""):
        return _with_genes(columns, own, _gene_column(columns, own))
    entrez = next(filter(_ENTREZ_HEADING.fullmatch, columns), None)
    scores = {name: _merit(name, columns[name]) for name in telling if name != entrez} or {telling[0]: 0}
    best = next(name for name, score in scores.items() if score >= 0.8 * max(scores.values()))
    if entrez in (None, best):
        return [best], columns[best], None
    pairs = zip(columns[best], (cell.removesuffix(".0") for cell in columns[entrez]), strict=True)
    names = [
        f"{name or '?'}|{number}" if number.isdecimal() and int(number) else name for name, number in pairs
    ]
    return [best, entrez], names, None


def _merit(heading: str, cells: list[str]) -> float:
    """Of columns that name few genes or none, the first is taken that is not a program's row numbers."""
    if share_of(_NUMBER, cells) > 0.5 and numbers_are(cells, heading) != ENTREZ:
        return 0 if ROW_NUMBER.fullmatch(heading) else 0.1
    words = (
        cells
        if share_of(_NUMBER, cells) > 0.5
        else [cell if re.search("[A-Za-z]", cell) else "" for cell in some(cells)]
    )
    return share if (share := recognised(words)) > 0.2 else 0.1


def _has_own_ids(cells: list[str]) -> bool:
    """Probes and proteins keep their own names, since a gene may have several."""
    return any(share_of(pattern, cells) > 0.5 for pattern in (PROBE, PROTEIN_GROUP))


def _gene_column(columns: dict[str, list[str]], features: str) -> str:
    if not _has_own_ids(columns[features]):
        return ""
    for name, cells in columns.items():
        first = [re.split("[;, ]", cell)[0] for cell in some(cells)]
        words = [
            cell for cell in first if len(cell) > 1 and not cell.isdecimal() and not cell.startswith("ENST")
        ]
        if name != features and len(words) > len(first) / 4 and share_of_genes(words) > 0.5:
            return name
    return ""


def _with_genes(
    columns: dict[str, list[str]], features: str, genes: str
) -> tuple[list[str], list[str], pd.Series | None]:
    if not genes:
        return [features], columns[features], None
    return [features, genes], columns[features], pd.Series(columns[genes], columns[features])
