"""Match feature names to NCBI genes."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
import pandas as pd
from scipy.special import bdtrc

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


def genes_called(name: str) -> list[str]:
    """The present symbols that a name may stand for: its one gene, or all that have had it as an alias."""
    if len(sure := match_genes([name])):
        return sure["symbol"].tolist()
    meant = _meanings()[_meanings()["name"] == name.strip().upper()]
    return meant.merge(table("genes")[["entrez", "symbol"]])["symbol"].tolist()


def is_symbol(name: str) -> bool:
    """Whether a name is a gene's present symbol. Many words, such as RACE and PID, are old ones."""
    return name in _symbols()


def chance_of_entrez(numbers: Sequence[int]) -> tuple[float, float]:
    """The share of these numbers that are Entrez ids, and the chance that so many would be by accident.

    Most small numbers are some gene's id, so each is compared with the numbers around it.
    """
    known = table("genes")["entrez"].to_numpy()
    given = np.unique(np.array(numbers, dtype=np.int64))
    hits = np.isin(given, known).sum()
    around = np.isin(given[:, None] + np.delete(np.arange(-10, 11), 10), known).mean()
    return hits / len(given), float(bdtrc(hits - 1, len(given), around))


@cache
def _symbols() -> frozenset[str]:
    return frozenset(table("genes")["symbol"].tolist())


@lru_cache(2**17)  # An import matches a layer's names several times over.
def _entrez(feature: str) -> int | None:
    names, text = _names(), feature.strip().upper()
    if text in names:
        return names[text]
    if ensembl := _ENSEMBL.fullmatch(text):
        return names.get(ensembl[1])
    # R writes HLA-A as HLA.A, and 2064 as X2064. A septin's old symbol is also an alias of its relatives.
    mended = re.sub(r"^SEPT(?=\d+$)", "SEPTIN", re.sub(r"^X(?=\d+$)", "", re.sub("[._]", "-", text)))
    if mended not in names and (pair := _SYMBOL_AND_NUMBER.fullmatch(text)):
        by_number = names.get(pair["entrez"])
        if pair["joint"] == "|":
            return by_number or names.get(pair["symbol"])
        # Here the number may only count copies, as in TP53_2, which is not gene 2.
        symbol = re.sub("[._]", "-", pair["symbol"])
        return by_number if symbol == "X-" or (symbol, by_number) in _pairs() else names.get(symbol)
    return names.get(mended)


@cache
def _meanings() -> pd.DataFrame:
    """Rows of `name, entrez` for every gene that a symbol, an alias or an Ensembl id has stood for."""
    columns = {"genes": "symbol", "gene_aliases": "alias", "gene_ensembl": "ensembl_gene"}
    rows = [
        {"name": table(name)[column].str.upper(), "entrez": table(name)["entrez"]}
        for name, column in columns.items()
    ]
    return pd.concat(map(pd.DataFrame, rows), ignore_index=True)


@cache
def _pairs() -> set[tuple[str, int]]:
    return set(zip(_meanings()["name"].tolist(), _meanings()["entrez"].tolist(), strict=True))


@cache
def _names() -> dict[str, int]:
    """Unambiguous upper-case names. A current symbol outranks an alias, and a protein's any other."""
    current = _meanings()[: len(table("genes"))]
    rows = pd.concat(
        [
            _meanings().drop_duplicates().drop_duplicates("name", keep=False),
            current.assign(name=current["entrez"].astype("str")),
            current.drop_duplicates("name", keep=False),
            current[table("genes")["gene_type"] == "protein-coding"].drop_duplicates("name", keep=False),
        ]
    )
    return dict(zip(rows["name"].to_numpy().tolist(), rows["entrez"].tolist(), strict=True))
