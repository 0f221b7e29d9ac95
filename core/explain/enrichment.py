"""MOGOLA's section 4.2: gene sets that hold more of the markers than chance would give."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from scipy import stats
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from ..common.statistics import q_values

HIGHEST_P, FEWEST_GENES, LEAST_ENRICHMENT = 0.01, 3, 1.5
KAPPA = 0.3
MOST_TERMS = 1000


def enriched_by_direction(
    markers: Mapping[str, str], background: Collection[str], sets: pd.DataFrame
) -> pd.DataFrame:
    """The enriched sets of the markers of each direction. `q` allows for the tests of all directions."""
    groups = pd.Series(list(markers)).groupby(np.array(list(markers.values())))
    tests = pd.concat(
        over_representation(genes.tolist(), background, sets).assign(direction=direction, markers=len(genes))
        for direction, genes in groups
    )
    tests["q"] = q_values(tests["p"].to_numpy())
    parts = [enriched_clusters(rows, rows["markers"].iloc[0]) for _, rows in tests.groupby("direction")]
    terms = pd.concat(parts or [tests.assign(cluster=0)]).sort_values(["p", "term"], ignore_index=True)
    terms.insert(2, "direction", terms.pop("direction"))
    return terms.assign(cluster=terms.groupby(["direction", "cluster"], sort=False).ngroup() + 1)


def over_representation(
    markers: Collection[str], background: Collection[str], sets: pd.DataFrame
) -> pd.DataFrame:
    """Rows of `term, name, count, size, enrichment, p, q, genes` for every set that the background meets."""
    background = set(background)
    markers, symbols = background.intersection(markers), sets["symbol"].astype("category").cat
    inside, marked = (
        np.array([name in group for name in symbols.categories.tolist()], bool)[symbols.codes]
        for group in (background, markers)
    )
    table = (
        sets.assign(count=marked)[inside]
        .groupby("term")
        .agg(name=("name", "first"), count=("count", "sum"), size=("count", "size"))
    )
    # Many sets share a count and a size, and each p-value is slow.
    pairs, places = np.unique(table[["count", "size"]].to_numpy(dtype=int), axis=0, return_inverse=True)
    chances = stats.hypergeom.sf(pairs[:, 0] - 1, len(background), pairs[:, 1], len(markers))[places].clip(
        0, 1
    )
    genes: dict[str, list[str]] = {}
    for term, symbol in sorted(
        zip(sets["term"][marked].tolist(), sets["symbol"][marked].tolist(), strict=True)
    ):
        genes.setdefault(term, []).append(symbol)
    table = table.reset_index().astype({"term": "str", "name": "str"})
    return table.assign(
        enrichment=table["count"] * len(background) / (table["size"] * max(1, len(markers))),
        p=chances,
        q=q_values(chances),
        genes=[" ".join(genes.get(term, ())) for term in table["term"].tolist()],
    ).sort_values(["p", "term"], ignore_index=True)


def enriched_clusters(terms: pd.DataFrame, markers: int) -> pd.DataFrame:
    """The terms that pass the paper's filters, each with its `cluster`, counted from the most significant."""
    passing = (
        (terms["p"] < HIGHEST_P) & (terms["count"] >= FEWEST_GENES) & (terms["enrichment"] > LEAST_ENRICHMENT)
    )
    terms = terms[passing].head(MOST_TERMS).reset_index(drop=True)
    clusters = np.zeros(len(terms))
    if len(terms) > 1:
        distances = squareform((1 - kappas(terms, markers)).clip(min=0), checks=False)
        clusters = fcluster(linkage(distances, "average"), 1 - KAPPA, "distance")
    return terms.assign(cluster=pd.factorize(clusters)[0] + 1, markers=markers)


def kappas(terms: pd.DataFrame, markers: int) -> np.ndarray:
    """[terms, terms] Cohen's kappa of which of the markers they hold."""
    members = terms["genes"].str.get_dummies(" ").to_numpy(dtype=float)
    shares = members.sum(axis=1) / markers
    both = members @ members.T / markers
    expected = np.add.outer(shares, shares) - 2 * np.outer(shares, shares)
    return 1 - (np.add.outer(shares, shares) - 2 * both) / expected.clip(min=1e-12)
