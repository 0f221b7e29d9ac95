"""Gene sets: the shipped collections, KEGG, or a GMT file. Each comes as rows of `term, name, symbol`."""

from functools import cache
from pathlib import Path

import pandas as pd

from ..common.errors import InputError
from ..common.wording import listing
from ..io.files import read_text
from . import sources
from .genes import match_genes
from .tables import table

SHIPPED = ("GO Biological Process", "Reactome", "WikiPathways", "MSigDB Hallmark")
KEGG = "KEGG"


def collections() -> list[str]:
    """The names of those that are at hand."""
    return [*SHIPPED, KEGG] if sources.installed("kegg") else list(SHIPPED)


def find_gene_sets(name: str) -> pd.DataFrame:
    """A collection by a part of its name, or a GMT file by its path."""
    path = Path(name)
    return parse_gmt(read_text(path), path.name) if path.suffix or path.is_file() else gene_sets(name)


def gene_sets(collection: str) -> pd.DataFrame:
    """A collection by a part of its name."""
    known = next((name for name in (*SHIPPED, KEGG) if collection.strip().lower() in name.lower()), None)
    if known is None:
        raise InputError(f"There are no gene sets '{collection}'. There are {listing([*SHIPPED, KEGG])}.")
    return _by_symbol(sources.load("kegg")) if known == KEGG else _shipped(known)


def parse_gmt(text: str, file: str) -> pd.DataFrame:
    """A line is a set's name, a description and its genes, with tabs between them."""
    lines = [[cell.strip(' "') for cell in line.split("\t")] for line in text.splitlines()]
    rows = pd.DataFrame(
        [(cells[0], gene) for cells in lines for gene in cells[2:] if gene],
        columns=["term", "feature"],
        dtype="str",
    )
    rows = rows.merge(match_genes(rows["feature"].unique().tolist())[["feature", "symbol"]])
    if rows.empty:
        raise InputError(
            f"{file} names no known gene. A GMT line has a name, a description and genes, with tabs between."
        )
    return rows.assign(name=rows["term"])[["term", "name", "symbol"]].drop_duplicates().astype("category")


@cache
def _shipped(collection: str) -> pd.DataFrame:
    terms, members = table("gene_sets"), table("gene_set_members")
    terms = terms[terms["collection"] == collection]
    codes, names = pd.factorize(members["term_id"])
    places = pd.Index(terms["term_id"]).get_indexer(names)[codes]
    rows = terms[["term_id", "name"]].astype("category").iloc[places[places >= 0]]
    return _by_symbol(rows.assign(entrez=members["entrez"].to_numpy()[places >= 0]))


def _by_symbol(rows: pd.DataFrame) -> pd.DataFrame:
    symbols = table("genes").set_index("entrez")["symbol"].astype("category")
    rows = rows.rename(columns={"term_id": "term"}).assign(symbol=symbols.reindex(rows["entrez"]).array)
    return rows[["term", "name", "symbol"]].dropna().astype("category")
