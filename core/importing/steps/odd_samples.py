"""A few samples on another scale than the rest, such as unlogged ones that were pasted among logged."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...cohort.report import Report
from ...common.errors import AmbiguityError
from ...common.wording import counted, listing
from ...kinds import KINDS
from ...kinds.kind import HIGHEST_LOG_INTENSITY, LOWEST_LINEAR
from ..request import ASK, LayerRequest
from .scales import transform

FEWEST_FEATURES, FEWEST_FOR_BASE = 3, 15
# Beyond this share, it is not clear which scale is the odd one, and the scale itself is asked for.
MOST_ODD = 0.45
# What log2 is multiplied by in other bases, and the reverse. A sample must lie `NEAR` one of them.
OTHER_BASES = np.array([np.log(2), np.log10(2), 1 / np.log(2), 1 / np.log10(2)])
NEAR = 0.07


def settle_odd_samples(
    values: np.ndarray,
    samples: Mapping[int, str],
    kind: str,
    request: LayerRequest,
    file: str,
    report: Report,
) -> np.ndarray:
    """The values, with such samples converted or blanked as asked. `samples` names the rows in use."""
    if request.scale == "as-is" or not KINDS[kind].levels or values.shape[1] < FEWEST_FEATURES:
        return values
    rows = np.array(list(samples))
    levels = _levels(values)[rows]
    if np.isnan(levels).all():
        return values
    usual, factors = float(np.nanmedian(levels)), np.ones(len(rows))
    if usual <= 1.001:
        odd = (levels > 1.5) & (not np.nanmedian(np.fmin.reduce(values[rows, :1000], axis=1)) < 0)
    elif usual <= HIGHEST_LOG_INTENSITY:
        factors = _other_bases(values[:, :: 1 + values.shape[1] // 500][rows])
        # A few very abundant features press the others down too, but then the highest values stay high.
        factors[np.abs(levels / (factors * usual) - 1) > 2 * NEAR] = 1
        odd = (levels > max(LOWEST_LINEAR, 5 * usual)) | (factors != 1)
    else:
        odd = (levels > 0) & (levels <= min(HIGHEST_LOG_INTENSITY, usual / 10))
        odd[odd] = (values[rows[odd]] % 1 > 0).any(axis=1)  # A shallow library's counts are small, but whole.
    # Unless the rest agree among themselves, the layer mixes two scales.
    astray = ~odd & ((levels > HIGHEST_LOG_INTENSITY) != (usual > HIGHEST_LOG_INTENSITY))
    if not odd.any() or (odd | astray).sum() > MOST_ODD * len(rows):
        return values

    names = [samples[row] for row in rows[odd]]
    if request.odd_samples == ASK:
        question = (
            f"In {file}, {counted(len(names), 'sample(s) [is|are]')} on another scale than the rest: "
            f"{listing(names)}. Their values reach about {np.median(levels[odd]):,.1f}, and the others' "
            f"{usual:,.1f}. Should they be converted to the others' scale, dropped from this layer, or kept "
            "as they are?"
        )
        raise AmbiguityError(question, "odd_samples", ["convert", "drop", "keep"], request.name)
    if request.odd_samples == "keep":
        report.count(
            "kept", request.name, "sample(s) [is|are] on another scale than the rest, as asked", names
        )
        return values
    values = values.copy()
    if request.odd_samples == "drop":
        report.count("dropped", request.name, "sample(s) [was|were] on another scale than the rest", names)
        values[rows[odd]] = np.nan
        return values
    if (rebased := factors != 1).any():
        values[rows[rebased]] /= factors[rebased, None]
        report.count(
            "transformed",
            request.name,
            "sample(s) had logs to another base, and [was|were] converted",
            (samples[row] for row in rows[rebased].tolist()),
        )
    if (odd := odd & ~rebased).any():
        names = [samples[row] for row in rows[odd]]
        values[rows[odd]], how = _converted(values[rows[odd]], usual, file)
        report.count(
            "transformed", request.name, f"sample(s) on another scale [was|were] converted, {how}", names
        )
    return values


def _levels(values: np.ndarray) -> np.ndarray:
    """The size of each sample's high values. One stray cell does not move it."""
    sizes = np.sort(np.abs(values[:, :: 1 + values.shape[1] // 500]), axis=1)
    counts = np.isfinite(sizes).sum(axis=1)
    return sizes[np.arange(len(sizes)), (0.99 * (counts - 1)).astype(int).clip(min=0)]


def _other_bases(values: np.ndarray) -> np.ndarray:
    """For each sample of logs, its factor against the others' base, which is 1 for most."""
    typical = pd.DataFrame(values[:: 1 + len(values) // 50]).median().fillna(0).to_numpy()
    gains = np.nansum(values * typical, axis=1) / (~np.isnan(values) @ typical**2).clip(min=1e-12)
    gains /= max(1e-12, np.median(gains))
    nearest = OTHER_BASES[np.abs(gains[:, None] / OTHER_BASES - 1).argmin(axis=1)]
    # Another base changes the spread of a sample's values as much as their size. A shift does not.
    spreads = pd.DataFrame(values).std(axis=1).fillna(0).to_numpy()
    scaled = np.abs(spreads - nearest * np.median(spreads)) < np.abs(spreads - np.median(spreads))
    other = (np.abs(gains / nearest - 1) < NEAR) & scaled
    # A few markers that rise and fall together move the gain too, and so do centred values.
    steady = (
        values.shape[1] >= FEWEST_FOR_BASE
        and (np.abs(gains[~other] - 1) < 1.5 * NEAR).sum() > 0.9 * (~other).sum()
    )
    return np.where(other & steady, nearest, 1)


def _converted(values: np.ndarray, usual: float, file: str) -> tuple[np.ndarray, str]:
    if usual <= 1.001:
        scale = "m-values" if np.nanmin(values) < 0 else "percent"
        return transform(values, scale, file), f"from {scale} to beta values"
    if usual <= HIGHEST_LOG_INTENSITY:
        return transform(values, "linear", file), "to log2(x + 1)"
    if usual <= 100 and np.nanmax(values) <= 1:
        return values * 100, "to percentages"
    return (np.exp2(values.clip(max=100)) - 1).clip(min=0), "from log2(x + 1)"
