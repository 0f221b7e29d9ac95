"""Whether each gene is mutated."""

from .kind import Extent, Kind, Relation, same_gene


def _possible(found: Extent) -> bool:
    """Marks, counts or allele fractions, of which many are zero."""
    return found.least >= 0 and found.high <= 100 and not (found.some > 0).mean() > 0.8


MUTATION = Kind(
    name="mutation",
    hint=r"mutat|\bmuts?\b|\bmaf\b|\bsnvs?\b",
    possible=_possible,
    telling=lambda found: found.whole == 1 and found.least >= 0 and found.most == 1,
    likely_scale=lambda found: "as-is",
    blanks_may_be_zero=True,  # A sheet that is kept by hand marks only the mutations.
    levels=False,
    # The spread of a gene that is mutated in half of the samples. By its own, a rare one would outweigh that.
    least_spread=0.5,
    relation=Relation("mutation-gene", same_gene, title="Its mutation"),
    title="Mutation",
    shape="triangle-up",
    mark="mutation",
)
