"""Any other assay, such as metabolites. Its features may name genes, but have no edges."""

import pandas as pd

from .kind import LOWEST_LINEAR, Extent, Kind

# Values of this size are an instrument's intensities.
INTENSITY = 10_000


def _likely_scale(found: Extent) -> str:
    unlogged = found.low > INTENSITY or (found.low > LOWEST_LINEAR and _skewed(found))
    return "linear" if found.least >= 0 and unlogged else "as-is"


def _skewed(found: Extent) -> bool:
    table = pd.DataFrame(found.some)
    return bool(((table.mean() - table.median()) / table.std(ddof=0)).median() > 0.15)


OTHER = Kind(name="other", hint=r"metabol|lipid", likely_scale=_likely_scale)
