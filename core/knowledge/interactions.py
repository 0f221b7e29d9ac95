"""What is known to act on a set of genes: their proteins' partners, and drugs."""

from collections.abc import Collection
from functools import cache

import pandas as pd

from ..common.errors import InputError
from . import sources
from .genes import match_genes
from .tables import table

NETWORKS = {"scored": "", "full": "full, score >= 0.8", "physical": "physical, score >= 0.9"}
LOWEST_SCORE = 0.7


def networks() -> list[str]:
    """STRING with its scores comes first, once it is downloaded."""
    return [name for name in NETWORKS if name != "scored" or sources.installed("string")]


def protein_links(genes: Collection[str], network: str, threshold: float) -> pd.DataFrame:
    """Rows of `source, target` among these genes. Only the network `scored` heeds the threshold."""
    if network == "scored":
        links = _by_current_symbol(sources.load("string").query("score >= @threshold"))
    else:
        links = shipped_links(network)
    return links[
        links["source"].isin(genes) & links["target"].isin(genes) & (links["source"] != links["target"])
    ]


@cache
def shipped_links(network: str) -> pd.DataFrame:
    """All rows of `source, target` of a network that comes with Subtyper. Callers must not change them."""
    return _by_current_symbol(table("string_v12")[table("string_v12")["network"] == NETWORKS[network]])


def drugs_for(genes: Collection[str], *, approved: bool, antineoplastic: bool) -> pd.DataFrame:
    """DGIdb's rows for these genes, one for each gene and drug, the best supported first."""
    rows = sources.load("dgidb")
    for flag, wanted in ("approved", approved), ("antineoplastic", antineoplastic):
        if wanted and rows[flag].isna().all():
            raise InputError(
                f"This release of DGIdb does not say which drugs are {flag}. Turn that filter off, or get a "
                "newer one."
            )
        rows = rows[rows[flag].fillna(False)] if wanted else rows
    rows = rows.assign(gene=_current(rows["gene"]))
    rows = rows[rows["gene"].isin(genes)].sort_values(["score", "types"], ascending=False)
    return rows.drop_duplicates(["gene", "drug"], ignore_index=True)


def _by_current_symbol(links: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"source": _current(links["gene_a"]), "target": _current(links["gene_b"])})


def _current(symbols: pd.Series) -> pd.Series:
    codes, names = pd.factorize(symbols)
    current = match_genes(names.tolist()).set_index("feature")["symbol"].reindex(names)
    return pd.Series(current.array[codes], symbols.index)
