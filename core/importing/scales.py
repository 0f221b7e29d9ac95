"""What a layer measures, what scale it is on, and the one transform that follows."""

import re
import warnings

import numpy as np

from ..cohort.report import Report
from ..errors import AmbiguityError, InputError, counted
from .matrix import MIRNA, PROBE, Matrix, share_of, share_of_genes

# log2 of an expression level hardly passes 25, and unlogged levels soon pass 50.
HIGHEST_LOG, LOWEST_LINEAR = 25, 50
# In a smaller panel, a sample's total says more about its biology than about its depth.
FEWEST_FOR_DEPTH = 100
TRANSFORMS = {
    "counts": "Counts became log2(counts per million + 1)",
    "linear": "Unlogged values became log2(x + 1)",
    "percent": "Percentages became beta values",
    "m-values": "M-values became beta values",
}
_HINTS = {
    "methylation": "meth|cpg|450k|hm27|hm450|rrbs|dnam",
    "other": "prot|rppa|cnv|cna|copy|gistic|mutat|metabol|lipid",
    "mirna": "mir|micro[-_ ]?rna",
    "mrna": "rna|expr|gex|transcript|tpm|fpkm|count|hiseq|array",
}


def find_kind(matrix: Matrix, layer: str) -> str:
    """From the features' names; then from the layer's name, the file's name and the values."""
    if share_of(PROBE, matrix.features) > 0.5:
        return "methylation"
    if share_of(MIRNA, matrix.features) > 0.5:
        return "mirna"
    for name in layer, matrix.file:
        for kind, hint in _HINTS.items():
            if re.search(hint, name, re.IGNORECASE):
                return kind
    if share_of_genes(matrix.features) < 0.3:
        return "other"
    values = _some(matrix.values)
    if np.nanmin(values) >= 0 and np.nanmax(values) <= 1:
        question = (
            f"{matrix.file} names genes and runs from 0 to 1, so it may be methylation. What does it measure?"
        )
        raise AmbiguityError(question, "kind", ["methylation", "mrna", "other"], layer)
    return "mrna"


def find_scale(all_values: np.ndarray, kind: str, file: str, layer: str) -> str:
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
    if kind == "other":
        return "linear" if least >= 0 and low > LOWEST_LINEAR and skewed else "as-is"
    if kind == "methylation":
        if least >= 0 and (high <= 1.001 or (low > HIGHEST_LOG and most <= 100)):
            return "beta" if high <= 1.001 else "percent"
        if least < 0 and high <= HIGHEST_LOG:
            return "m-values" if least < -1 else "as-is"  # LinkedOmics gives beta less a half.
        choices = ["beta", "percent", "m-values", "as-is"]
    else:
        if least >= 0 and high <= 1:
            fractions = (
                all_values.shape[1] >= FEWEST_FOR_DEPTH and np.nanmedian(np.nansum(all_values, axis=1)) < 1.1
            )
            return "counts" if fractions else "as-is"
        if high <= HIGHEST_LOG and not whole:
            return "log"
        if least >= 0 and low > HIGHEST_LOG and typical > LOWEST_LINEAR:
            return "counts" if whole and all_values.shape[1] >= FEWEST_FOR_DEPTH else "linear"
        choices = ["counts", "linear", "log", "as-is"]
    question = (
        f"The values of {file} start at {least:.3g}, and most samples' highest lies between {low:.3g} and "
        f"{high:.3g}. That fits no one scale, or mixes two. What are they?"
    )
    raise AmbiguityError(question, "scale", choices, layer)


def blanks_are_zeros(values: np.ndarray, kind: str, scale: str) -> bool:
    """Xena leaves a miRNA that was not detected blank: such a table has many blanks and no zero."""
    if kind != "mirna" or scale not in ("counts", "linear", "log"):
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
