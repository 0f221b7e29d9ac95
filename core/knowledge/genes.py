"""Match feature names to NCBI genes."""

import re
from collections.abc import Sequence
from functools import cache

import pandas as pd

from .tables import table

_SYMBOL_AND_NUMBER = re.compile(r"(?P<symbol>.*)(?P<joint>[|_.])(?P<entrez>\d+)")
_ENSEMBL = re.compile(r"(?:.*[|_])?(ENSG\d+)(\.\d+)?([|_].*)?")


def match_genes(features: Sequence[str]) -> pd.DataFrame:
    """The `entrez`, current `symbol` and `name` of each feature that names exactly one gene.

    A feature may be a symbol, an old symbol, an Entrez or Ensembl id, or `SYMBOL|Entrez`.
    """
    found = [(feature, entrez) for feature in features if (entrez := _entrez(feature))]
    matches = pd.DataFrame(found, columns=["feature", "entrez"])
    matches = matches.astype({"feature": "str", "entrez": "int64"})
    return matches.merge(table("genes")[["entrez", "symbol", "name"]], on="entrez")


def _entrez(feature: str) -> int | None:
    names = _names()
    # The septins' old symbols are also listed as aliases of their relatives.
    text = re.sub(r"^SEPT(?=\d+$)", "SEPTIN", feature.strip().upper())
    if ensembl := _ENSEMBL.fullmatch(text):
        return names.get(ensembl[1])
    if text not in names and (flattened := re.sub(r"^X(?=\d+$)", "", re.sub("[._]", "-", text))) in names:
        return names[flattened]  # R writes HLA-A as HLA.A, and 2064 as X2064.
    if text not in names and (pair := _SYMBOL_AND_NUMBER.fullmatch(text)):
        by_number = names.get(pair["entrez"])
        if pair["joint"] == "|":
            return by_number or names.get(pair["symbol"])
        # Here the number may only count copies, as in TP53_2, which is not gene 2.
        symbol = re.sub("[._]", "-", pair["symbol"])
        return by_number if symbol == "X-" or by_number in _meanings().get(symbol, ()) else names.get(symbol)
    return names.get(text)


@cache
def _meanings() -> dict[str, set[int]]:
    """Every gene that a symbol, an alias or an Ensembl id has stood for."""
    meanings: dict[str, set[int]] = {}
    for source, column in ("genes", "symbol"), ("gene_aliases", "alias"), ("gene_ensembl", "ensembl_gene"):
        rows = table(source)
        for name, entrez in zip(rows[column].str.upper().tolist(), rows["entrez"].tolist(), strict=True):
            meanings.setdefault(name, set()).add(entrez)
    return meanings


@cache
def _names() -> dict[str, int]:
    """Unambiguous upper-case names. A current symbol outranks another gene's alias."""
    genes = table("genes")
    current = genes.assign(symbol=genes["symbol"].str.upper()).drop_duplicates("symbol", keep=False)
    return {
        **{name: min(numbers) for name, numbers in _meanings().items() if len(numbers) == 1},
        **{str(entrez): entrez for entrez in genes["entrez"].tolist()},
        **dict(zip(current["symbol"].tolist(), current["entrez"].tolist(), strict=True)),
    }
