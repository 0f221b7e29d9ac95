"""Gene expression, from sequencing or from arrays."""

import numpy as np

from .kind import HIGHEST_LOG, LOWEST_LINEAR, Extent, Kind

# In a smaller panel, a sample's total says more about its biology than about its depth.
FEWEST_FOR_DEPTH = 100


def _likely_scale(found: Extent) -> str | None:
    wide = found.values.shape[1] >= FEWEST_FOR_DEPTH
    if found.least >= 0 and found.high <= 1:
        fractions = wide and np.nanmedian(np.nansum(found.values, axis=1)) < 1.1
        return "counts" if fractions else "as-is"
    if found.high <= HIGHEST_LOG and not found.whole:
        return "log"
    if found.least >= 0 and found.low > HIGHEST_LOG and found.typical > LOWEST_LINEAR:
        return "counts" if found.whole and wide else "linear"
    return None


MRNA = Kind(
    name="mrna",
    hint="rna|expr|gex|transcript|tpm|fpkm|count|hiseq|array",
    likely_scale=_likely_scale,
    scales=("counts", "linear", "log", "as-is"),
    regulated=True,
    title="Gene",
)
