"""Clinical columns as a layer: numbers, and a column of 0 and 1 for each category."""

from ..knowledge.genes import match_genes
from .kind import Kind

# It is made from columns that the user chooses, so no name hints at it. Nor is a column called AGE a gene.
CLINICAL = Kind(
    name="clinical",
    hint=r"(?!)",
    match=lambda names: match_genes([]),
    likely_scale=lambda found: "as-is",
    levels=False,
)
