"""What a kind of layer has to declare."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..knowledge.genes import match_genes

# log2 of an expression level hardly passes 25, and of an intensity 45. Unlogged levels soon pass 50.
HIGHEST_LOG, HIGHEST_LOG_INTENSITY, LOWEST_LINEAR = 25, 45, 50


@dataclass(frozen=True, eq=False)
class Extent:
    """What a layer's values look like. `low`, `typical` and `high` are of each sample's highest value.

    `some` is an even sample of `values`, and `whole` the share of it, zeros aside, that is whole numbers.
    """

    values: np.ndarray
    some: np.ndarray
    least: float
    most: float
    low: float
    typical: float
    high: float
    whole: float


@dataclass(frozen=True)
class Relation:
    """How a kind's features act on genes.

    `links(matches, genes, databases)` gives rows of `feature, entrez, database`, from the features' matches,
    the measured genes' Entrez ids, and the databases that the user chose.
    """

    name: str
    links: Callable[[pd.DataFrame, pd.Series, Collection[str]], pd.DataFrame]
    both_ways: bool = False
    # The sign of the correlation with the gene that it implies, or 0 if it may have either.
    sign: int = 0
    title: str = ""
    # Whether the user's own list of edges may stand in for it.
    listed: bool = False


def same_gene(matches: pd.DataFrame, genes: pd.Series, databases: Collection[str]) -> pd.DataFrame:
    """The links of features that act on the gene that they lie at."""
    return matches


@dataclass(frozen=True, kw_only=True)
class Kind:
    """A kind of assay. Cohorts store its `name`, which therefore never changes."""

    name: str
    # How it is recognised: by names that only its features bear, or else by the layer's or the file's name.
    feature_names: re.Pattern[str] | None = None
    # Hints are searched for in the name's lower-case words, and count only if the values are `possible`.
    hint: str
    vague_hint: str = ""
    possible: Callable[[Extent], bool] = lambda found: True
    # Whether such values of genes show the kind, where no name does.
    telling: Callable[[Extent], bool] = lambda found: False
    # `match` gives each recognised `feature` a row with its `identifier`.
    match: Callable[[Sequence[str]], pd.DataFrame] = match_genes
    identifier: str = "entrez"
    # The scale that values like these are on. If it is None, the user is asked to choose among `scales`.
    likely_scale: Callable[[Extent], str | None]
    scales: tuple[str, ...] = ()
    blanks_may_be_zero: bool = False
    # Whether a zero among intensities means that the feature was not detected.
    undetected: bool = False
    # Whether values are levels, which differ from sample to sample, and not events that most samples lack.
    levels: bool = True
    # Models divide by a feature's spread, or by this if it is larger.
    least_spread: float = 0
    # Whether features that are named as probes are gathered into clusters.
    probes: bool = False
    one_per_gene: bool = False
    # Its place in the prior graph: it acts on genes, is acted on, both or neither.
    relation: Relation | None = None
    regulated: bool = False
    # In a subnetwork: its name in the key, its nodes' shape, and the mark that tells them from their genes.
    title: str = ""
    shape: str = "circle"
    mark: str = ""

    @property
    def in_graph(self) -> bool:
        return self.regulated or self.relation is not None

    @property
    def names_genes(self) -> bool:
        return self.identifier == "entrez"
