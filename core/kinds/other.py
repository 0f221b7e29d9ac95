"""Any other assay, such as protein or copy number. Its features may name genes, but have no edges."""

from .kind import LOWEST_LINEAR, Extent, Kind


def _likely_scale(found: Extent) -> str:
    return "linear" if found.least >= 0 and found.low > LOWEST_LINEAR and found.skewed else "as-is"


OTHER = Kind(
    name="other", hint="prot|rppa|cnv|cna|copy|gistic|mutat|metabol|lipid", likely_scale=_likely_scale
)
