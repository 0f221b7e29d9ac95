"""What a layer measures, what scale it is on, and the one transform that follows."""

import warnings
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...cohort.report import Report
from ...common.errors import AmbiguityError, InputError
from ...common.wording import counted
from ...kinds import KINDS, hinted_kinds
from ...kinds.kind import Extent
from ...kinds.methylation import METHYLATION
from ...kinds.mrna import MRNA
from ...kinds.mutation import MUTATION
from ...kinds.other import OTHER
from .feature_names import kind_by_names, share_of_genes
from .matrix import Matrix

# The geometric mean that each sample's control probes are brought to. It is fixed, so that a sample's
# values do not depend on the others', and near what NanoString's instruments give.
CONTROL_MEAN = 1000
LOWEST_INTENSITY = 10
TRANSFORMS = {
    "counts": "Counts became log2(counts per million + 1)",
    "linear": "Unlogged values became log2(x + 1)",
    "ln": "Natural logarithms became log2",
    "log10": "Logarithms to base 10 became log2",
    "controls": f"Counts were scaled so that each sample's controls average {CONTROL_MEAN:,}, and became "
    "log2(x + 1)",
    "percent": "Percentages became beta values",
    "m-values": "M-values became beta values",
}


def measure_extent(values: np.ndarray, rows: Collection[int] = ()) -> Extent:
    """What the values look like, in these rows or in all. Some must be measured."""
    used = np.array(sorted(rows)) if rows else np.arange(len(values))
    sample = values[:, :: 1 + values.shape[1] // 1000][used[:: 1 + len(used) // 200]]
    sample = values if np.isnan(sample).all() else sample
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Some rows or columns are blank.
        # Each sample's highest value: one stray cell or sample does not move their quantiles.
        tops = np.fmax.reduce(values, axis=1)[used]
        low, typical, high = np.nanquantile(tops, [0.1, 0.5, 0.9])
    given = sample[np.abs(sample) > 0]
    whole = np.mean(given % 1 == 0) if given.size else 1
    return Extent(values, sample, np.nanmin(sample), np.nanmax(sample), low, typical, high, whole)


def find_kind(matrix: Matrix, layer: str, found: Extent) -> str:
    """From the format or the features' names; then from the layer's name, the file's name and the values."""
    if kind := matrix.stated.kind or kind_by_names(matrix.features):
        return kind
    if layer.casefold() in KINDS:
        return layer.casefold()
    for name in layer, matrix.file:
        kinds = [kind for kind in hinted_kinds(name) if KINDS[kind].possible(found)]
        if len(kinds) == 1:
            return kinds[0]
        if kinds:
            question = f"The name '{name}' speaks of more than one assay. What does {matrix.file} measure?"
            raise AmbiguityError(question, "kind", kinds, layer)
    if matrix.controls is None and (matrix.numbered or share_of_genes(matrix.features) < 0.3):
        return OTHER.name
    if told := [kind.name for kind in KINDS.values() if kind.telling(found)]:
        return told[0]
    if found.least >= 0 and found.most <= 1:
        question = (
            f"{matrix.file} names genes and runs from 0 to 1, so it may be methylation. What does it measure?"
        )
        raise AmbiguityError(
            question, "kind", [METHYLATION.name, MRNA.name, MUTATION.name, OTHER.name], layer
        )
    return MRNA.name


def stated_scale(matrix: Matrix) -> str:
    """The scale that the file's format vouches for, or a blank."""
    return "controls" if matrix.controls is not None else matrix.stated.scale


def find_scale(found: Extent, kind: str, file: str, layer: str) -> str:
    """The scale that the values are on. Where they fit none, the user is asked."""
    if found.least < 0 and found.whole < 1 and KINDS[kind].levels:
        table = pd.DataFrame(found.some)
        if table.mean().abs().median() < 0.3 and 0.8 < table.std(ddof=0).median() < 1.2:
            return "z-scores"
    if scale := KINDS[kind].likely_scale(found):
        return scale
    question = (
        f"The values of {file} start at {found.least:.3g}, and most samples' highest lies between "
        f"{found.low:.3g} and {found.high:.3g}. That fits no one scale, or mixes two. What are they?"
    )
    raise AmbiguityError(question, "scale", KINDS[kind].scales, layer)


def zeros_are_gaps(values: np.ndarray, kind: str, scale: str) -> bool:
    """Intensities, logged or not, lie far above zero. Counts of spectra and ratios do not."""
    if not KINDS[kind].undetected or scale not in ("linear", "log", "ln", "log10"):
        return False
    sample = values[:: 1 + len(values) // 200, :: 1 + values.shape[1] // 1000]
    given = sample[np.abs(sample) > 0]
    return bool(given.size and np.quantile(given, 0.05) > (LOWEST_INTENSITY if scale == "linear" else 3))


def blank_zeros(values: np.ndarray, layer: str, report: Report) -> np.ndarray:
    if not (zeros := values == 0).any():
        return values
    report.add(
        "transformed",
        layer,
        f"{counted(int(zeros.sum()), 'zero(s) [was|were]')} read as not detected, so missing",
    )
    return np.where(zeros, np.float32(np.nan), values)


def blanks_are_zeros(values: np.ndarray, kind: str, scale: str) -> bool:
    """A table that leaves blank what was not detected has many blanks and no zero."""
    if KINDS[kind].blanks_may_be_zero and not KINDS[kind].levels:
        return bool(np.isnan(values).any() and np.nanmin(values) > 0)
    if not KINDS[kind].blanks_may_be_zero or scale not in ("counts", "linear", "log"):
        return False
    return bool(np.isnan(values).mean() > 0.05 and 0 < np.nanmin(values) < 1)


def fill_blanks(values: np.ndarray, kind: str, layer: str, report: Report) -> np.ndarray:
    """A sample with no level at all stays blank: it lacks the layer."""
    if not (blank := np.isnan(values)).any():
        return values
    report.add(
        "transformed",
        layer,
        f"{counted(int(blank.sum()), 'blank cell(s) [was|were]')} read as not detected, so zero",
    )
    lacking = blank.all(axis=1, keepdims=True) & KINDS[kind].levels
    return np.where(blank & ~lacking, np.float32(0), values)


def follow_recipe(
    matrix: Matrix, values: np.ndarray, kind: str, recipe: Mapping[str, Any], layer: str, report: Report
) -> np.ndarray:
    """Treat the zeros and blanks among these values of the matrix as the recipe says, and transform them."""
    if recipe.get("zeros") == "missing":
        values = blank_zeros(values, layer, report)
    if recipe.get("blanks") == "zero":
        values = fill_blanks(values, kind, layer, report)
    if (scale := recipe["scale"]) in TRANSFORMS:
        report.add("transformed", layer, TRANSFORMS[scale])
    return transform(values, scale, matrix.file, matrix.controls)


def transform(values: np.ndarray, scale: str, file: str, controls: np.ndarray | None = None) -> np.ndarray:
    """Each sample is transformed by itself, so nothing passes from one patient to another."""
    if scale in ("counts", "linear", "controls", "beta", "percent") and (least := np.nanmin(values)) < 0:
        raise InputError(
            f"{file} holds {least:.3g}, and no value on the scale '{scale}' is negative. Choose another."
        )
    match scale:
        case "counts":
            totals = np.nansum(values, axis=1, keepdims=True, dtype=np.float64)
            return np.log2(values * (1e6 / np.where(totals > 0, totals, np.nan)).astype(np.float32) + 1)
        case "linear":
            return np.log2(values + 1)
        case "ln" | "log10":
            return values * np.float32(np.log2(np.e if scale == "ln" else 10))
        case "controls":
            if controls is None:
                raise InputError(
                    f"{file} has no NanoString controls to scale its counts by. Give the RCC files or "
                    "nSolver's export, with its column of code classes, or name another scale with --scale."
                )
            return np.log2(values * (CONTROL_MEAN / controls[:, None]).astype(np.float32) + 1)
        case "percent":
            return values / 100
        case "m-values":
            beta = values.clip(-60, 60) * -1
            np.exp2(beta, out=beta)
            return np.reciprocal(np.add(beta, 1, out=beta), out=beta)
        case _:
            return values
