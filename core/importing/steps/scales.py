"""What a layer measures, what scale it is on, and the one transform that follows."""

import re
import warnings

import numpy as np

from ...cohort.report import Report
from ...common.errors import AmbiguityError, InputError
from ...common.wording import counted
from ...kinds import KINDS
from ...kinds.kind import Extent
from ...kinds.methylation import METHYLATION
from ...kinds.mrna import MRNA
from ...kinds.other import OTHER
from .orientation import Matrix, kind_by_names, share_of_genes

TRANSFORMS = {
    "counts": "Counts became log2(counts per million + 1)",
    "linear": "Unlogged values became log2(x + 1)",
    "percent": "Percentages became beta values",
    "m-values": "M-values became beta values",
}


def find_kind(matrix: Matrix, layer: str) -> str:
    """From the features' names; then from the layer's name, the file's name and the values."""
    if kind := kind_by_names(matrix.features):
        return kind
    for name in layer, matrix.file:
        for each in KINDS.values():
            if re.search(each.hint, name, re.IGNORECASE):
                return each.name
    if share_of_genes(matrix.features) < 0.3:
        return OTHER.name
    values = _some(matrix.values)
    if np.nanmin(values) >= 0 and np.nanmax(values) <= 1:
        question = (
            f"{matrix.file} names genes and runs from 0 to 1, so it may be methylation. What does it measure?"
        )
        raise AmbiguityError(question, "kind", [METHYLATION.name, MRNA.name, OTHER.name], layer)
    return MRNA.name


def find_scale(all_values: np.ndarray, kind: str, file: str, layer: str) -> str:
    """The scale that the values are on. Where they fit none, the user is asked."""
    values = _some(all_values)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Some rows or columns are blank.
        least, most = np.nanmin(values), np.nanmax(values)
        # Each sample's highest value: one stray cell or sample does not move their quantiles.
        low, typical, high = np.nanquantile(np.fmax.reduce(all_values, axis=1), [0.1, 0.5, 0.9])
        means, spreads = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        skewed = np.nanmedian((means - np.nanmedian(values, axis=0)) / spreads) > 0.15
    whole = not np.nansum(values % 1)
    if least < 0 and np.nanmedian(np.abs(means)) < 0.3 and 0.8 < np.nanmedian(spreads) < 1.2 and not whole:
        return "z-scores"
    if scale := KINDS[kind].likely_scale(Extent(all_values, least, most, low, typical, high, whole, skewed)):
        return scale
    question = (
        f"The values of {file} start at {least:.3g}, and most samples' highest lies between {low:.3g} and "
        f"{high:.3g}. That fits no one scale, or mixes two. What are they?"
    )
    raise AmbiguityError(question, "scale", KINDS[kind].scales, layer)


def blanks_are_zeros(values: np.ndarray, kind: str, scale: str) -> bool:
    """A table that leaves blank what was not detected has many blanks and no zero."""
    if not KINDS[kind].blanks_may_be_zero or scale not in ("counts", "linear", "log"):
        return False
    return bool(np.isnan(values).mean() > 0.05 and 0 < np.nanmin(values) < 1)


def fill_blanks(values: np.ndarray, layer: str, report: Report) -> np.ndarray:
    """A sample with no value at all stays blank: it lacks the layer."""
    blank = np.isnan(values)
    report.add(
        "transformed",
        layer,
        f"{counted(int(blank.sum()), 'blank cell(s) [was|were]')} read as not detected, so zero",
    )
    return np.where(blank & ~blank.all(axis=1, keepdims=True), np.float32(0), values)


def transform(values: np.ndarray, scale: str, file: str) -> np.ndarray:
    """Each sample is transformed by itself, so nothing passes from one patient to another."""
    if scale in ("counts", "linear", "beta", "percent") and (least := np.nanmin(values)) < 0:
        raise InputError(
            f"{file} holds {least:.3g}, and no value on the scale '{scale}' is negative. Choose another."
        )
    match scale:
        case "counts":
            totals = np.nansum(values, axis=1, keepdims=True, dtype=np.float64)
            return np.log2(values * (1e6 / np.where(totals > 0, totals, np.nan)).astype(np.float32) + 1)
        case "linear":
            return np.log2(values + 1)
        case "percent":
            return values / 100
        case "m-values":
            beta = values.clip(-60, 60) * -1
            np.exp2(beta, out=beta)
            return np.reciprocal(np.add(beta, 1, out=beta), out=beta)
        case _:
            return values


def _some(values: np.ndarray) -> np.ndarray:
    sample = values[:: 1 + len(values) // 200, :: 1 + values.shape[1] // 1000]
    return values if np.isnan(sample).all() else sample
