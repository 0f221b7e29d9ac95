"""miRNA expression, by precursor or by mature miRNA."""

import re
from collections.abc import Collection

import pandas as pd

from ..knowledge.mirnas import match_mirnas
from ..knowledge.targets import mirna_targets
from .kind import Kind, Relation
from .mrna import MRNA

MIRNA_GENE = "mirna-gene"


def _targets(mirnas: pd.DataFrame, genes: pd.Series, databases: Collection[str]) -> pd.DataFrame:
    """One row per feature and gene, with every database that has the pair."""
    known = mirna_targets(databases)
    known = known[known["entrez"].isin(genes)]
    pairs = mirnas.merge(known, on="mature_acc")[["feature", "entrez", "source"]].drop_duplicates()
    pairs = pairs.assign(database=pairs["source"] + ", ").sort_values("database")
    joined = pairs.groupby(["feature", "entrez"], as_index=False).agg(database=("database", "sum"))
    return joined.assign(database=joined["database"].astype("str").str.removesuffix(", "))


MIRNA = Kind(
    name="mirna",
    feature_names=re.compile(
        r"(hsa[-_.])?(mir|let)[-_.].*|hsa[-_.]?(mir|let).*|MI(MAT)?\d{7}", re.IGNORECASE
    ),
    hint=r"mi ?rna|\bmir(s|seq|nome)?\b|micro ?rna",
    match=match_mirnas,
    identifier="mature_acc",
    likely_scale=MRNA.likely_scale,
    scales=MRNA.scales,
    blanks_may_be_zero=True,  # Xena leaves a miRNA that was not detected blank.
    relation=Relation(MIRNA_GENE, _targets, sign=-1, title="miRNA represses", listed=True),
    title="miRNA",
    shape="diamond",
)
