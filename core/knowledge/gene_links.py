"""Pairs of genes whose proteins interact, or that lie side by side on a chromosome."""

from functools import cache

import numpy as np
import pandas as pd

from .interactions import shipped_links
from .tables import table

INTERACTION, LOCUS = "interaction", "locus"
GENE_RELATIONS = INTERACTION, LOCUS
LOCUS_BASES = 500_000


def gene_links(symbols: pd.Series) -> pd.DataFrame:
    """Rows of `relation, source, target, database` among genes given by symbol. Each pair comes once.

    Neighbours are gained and lost together, so a pair that is also said to interact counts as a locus.
    """
    pairs = pd.concat([_neighbours(symbols), _interactions(symbols)], ignore_index=True)
    swapped = pairs["source"] > pairs["target"]
    pairs = pairs.assign(
        source=pairs["source"].mask(swapped, pairs["target"]),
        target=pairs["target"].mask(swapped, pairs["source"]),
    )
    return pairs[pairs["source"] != pairs["target"]].drop_duplicates(["source", "target"])


def _interactions(symbols: pd.Series) -> pd.DataFrame:
    links = pd.concat(
        shipped_links(network).assign(database=f"STRING, {network}") for network in ("physical", "full")
    )
    known = pd.Index(symbols.unique())
    inside = (known.get_indexer(links["source"]) >= 0) & (known.get_indexer(links["target"]) >= 0)
    return links[inside].assign(relation=INTERACTION)


def _neighbours(symbols: pd.Series) -> pd.DataFrame:
    genes = _places()[pd.Index(symbols.unique()).get_indexer(_places()["symbol"]) >= 0]
    places = genes["place"].to_numpy()
    counts = places.searchsorted(places + LOCUS_BASES, "right") - np.arange(1, len(places) + 1)
    first = np.repeat(np.arange(len(places)), counts)
    second = first + 1 + np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return pd.DataFrame(
        {
            "source": genes["symbol"].array[first],
            "target": genes["symbol"].array[second],
            "database": "UCSC, within 500 kb",
            "relation": LOCUS,
        }
    )


@cache
def _places() -> pd.DataFrame:
    """Rows of `symbol, place`, in order along a line on which the chromosomes lie far apart."""
    starts = table("tss_hg38").drop_duplicates("entrez").merge(table("genes")[["entrez", "symbol"]])
    place = pd.factorize(starts["chrom"])[0].astype(np.int64) * 2**32 + starts["tss"]
    return starts[["symbol"]].assign(place=place).sort_values("place", kind="stable")
