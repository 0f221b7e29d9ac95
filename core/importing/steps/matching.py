"""Line the layers' rows and the sheets' rows up by sample."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ...cohort.report import Report
from ...common.wording import listing
from ..grid import Sheet
from .ids import SampleId
from .matrix import Matrix
from .samples import Joined, choose_samples, join_sheets, short_names


@dataclass(frozen=True, eq=False)
class Matched:
    """The files read and lined up, before any choice about the labels.

    `rows` gives each layer's kept rows their sample keys, which index `ids`, `names` and `sheet`. `wide` are
    the layers whose tables are also the labels.
    """

    matrices: dict[str, Matrix]
    rows: dict[str, dict[int, str]]
    ids: dict[str, SampleId]
    names: pd.Series
    sheet: Joined
    report: Report
    wide: tuple[str, ...] = ()


def match_samples(
    matrices: dict[str, Matrix], sheets: Sequence[Sheet], known: set[str], keep_normals: bool, report: Report
) -> Matched:
    """Choose each layer's rows, and join the sheets to them. `known` is what could be an id in the sheets."""
    rows: dict[str, dict[int, str]] = {}
    ids: dict[str, SampleId] = {}
    names: dict[str, str] = {}
    for layer, short in short_names(matrices, known).items():
        kept = choose_samples(matrices[layer], short, keep_normals, layer, report)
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
