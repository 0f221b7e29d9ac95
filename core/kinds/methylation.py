"""DNA methylation, by gene or by probe."""

import re

from .kind import HIGHEST_LOG, Extent, Kind, Relation, same_gene

PROBE = re.compile(r"cg\d{6,}(_\w+)?|ch\.\w+\.\w+|rs\d+", re.IGNORECASE)
CPG_GENE = "cpg-gene"


def _likely_scale(found: Extent) -> str | None:
    if found.least >= 0 and found.high <= 1.001:
        return "beta"
    if found.least >= 0 and found.low > HIGHEST_LOG and found.most <= 100:
        return "percent"
    if found.least < 0 and found.high <= HIGHEST_LOG:
        return "m-values" if found.least < -1 else "as-is"  # LinkedOmics gives beta less a half.
    return None


METHYLATION = Kind(
    name="methylation",
    feature_names=PROBE,
    hint=r"methyl|\bmeth(?!od)|cpg|450k|hm27|hm450|rrbs|dnam",
    possible=lambda found: found.typical <= 100,
    likely_scale=_likely_scale,
    scales=("beta", "percent", "m-values", "as-is"),
    probes=True,
    relation=Relation(
        CPG_GENE, same_gene, both_ways=True, sign=-1, title="Methylation represses", listed=True
    ),
    title="Methylation",
    shape="square",
    mark="CpG",
)
