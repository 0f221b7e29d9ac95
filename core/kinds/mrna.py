"""Gene expression, from sequencing or from arrays."""

import numpy as np
from scipy.special import fdtrc

from .kind import HIGHEST_LOG, LOWEST_LINEAR, Extent, Kind

# In a smaller panel, a sample's total may say more about its biology than about its depth.
FEWEST_FOR_DEPTH, WHOLE_TRANSCRIPTOME = 100, 5000
# Estimated counts have fractions only where reads fit several genes. Rounding leaves far fewer whole numbers.
LEAST_WHOLE = 0.3
UNEVEN_DEPTH, UNLIKE_SLOPES, SIGNIFICANT = 1.5, 0.25, 1e-4


def _likely_scale(found: Extent) -> str | None:
    wide = found.values.shape[1] >= FEWEST_FOR_DEPTH
    if found.least >= 0 and found.high <= 1:
        fractions = wide and np.nanmedian(np.nansum(found.values, axis=1)) < 1.1
        return "counts" if fractions else "as-is"
    if found.high <= HIGHEST_LOG and found.whole < 1:
        return "log"
    if found.least >= 0 and found.low > HIGHEST_LOG and found.typical > LOWEST_LINEAR:
        counted = found.whole >= LEAST_WHOLE
        if (counted and wide) or ((counted or wide) and _depths_differ(found)):
            return "counts"
        return "linear"
    return None


def _depths_differ(found: Extent) -> bool:
    """Whether the samples' totals differ, and their features rise and fall with them beyond chance."""
    logs = np.log2(found.some[:, (found.some > 0).all(axis=0)])
    if min(logs.shape) < 3:
        return False
    logs -= logs.mean(axis=0)
    shifts = logs.mean(axis=1)
    totals = np.log2(np.nansum(found.values[:: 1 + len(found.values) // 200], axis=1))
    if min(np.ptp(np.quantile(levels, [0.1, 0.9])) for levels in (shifts, totals)) < np.log2(UNEVEN_DEPTH):
        return False
    samples, features = logs.shape
    # Depth moves every gene alike. A panel of markers moves the total too, but each by its own amount.
    slopes = shifts @ logs / (shifts @ shifts)
    noise = (logs - np.outer(shifts, slopes)).var() * samples / (samples - 2) / (shifts @ shifts)
    if found.values.shape[1] < WHOLE_TRANSCRIPTOME and slopes.var() - noise > UNLIKE_SLOPES**2:
        return False
    ratio = (features - 1) * shifts.var() / max((logs - shifts[:, None]).var(), 1e-12)
    return bool(fdtrc(samples - 1, (samples - 1) * (features - 1), ratio) < SIGNIFICANT)


MRNA = Kind(
    name="mrna",
    hint=r"(?<!mi)(?<!mi )(?<!micro)(?<!micro )rna(?![a-rt-z])|\bgex\b|transcriptom|tpm|fpkm|rpkm",
    vague_hint="expr|transcript|count|hiseq|array",
    likely_scale=_likely_scale,
    scales=("counts", "linear", "log", "as-is"),
    one_per_gene=True,
    regulated=True,
    title="Gene",
)
