"""What a kind of layer has to declare."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..knowledge.genes import match_genes

# log2 of an expression level hardly passes 25, and unlogged levels soon pass 50.
HIGHEST_LOG, LOWEST_LINEAR = 25, 50


@dataclass(frozen=True, eq=False)
class Extent:
    """What a layer's values look like. `low`, `typical` and `high` are of each sample's highest value."""

    values: np.ndarray
    least: float
    most: float
    low: float
    typical: float
    high: float
    whole: bool
    skewed: bool


@dataclass(frozen=True)
class Relation:
    """How a kind's features act on genes.

    `links(matches, genes, databases)` gives rows of `feature, entrez, database`, from the features' matches,
    the measured genes' Entrez ids, and the databases that the user chose.
    """

    name: str
    links: Callable[[pd.DataFrame, pd.Series, Collection[str]], pd.DataFrame]
    both_ways: bool = False


@dataclass(frozen=True, kw_only=True)
class Kind:
    """A kind of assay. Cohorts store its `name`, which therefore never changes."""

    name: str
    # How it is recognised: by names that only its features bear, or else by the layer's or the file's name.
    feature_names: re.Pattern[str] | None = None
    hint: str
    # `match` gives each recognised `feature` a row with its `identifier`.
    match: Callable[[Sequence[str]], pd.DataFrame] = match_genes
    identifier: str = "entrez"
    # The scale that values like these are on. If it is None, the user is asked to choose among `scales`.
    likely_scale: Callable[[Extent], str | None]
    scales: tuple[str, ...] = ()
    blanks_may_be_zero: bool = False
    # Whether features that are named as probes are gathered into clusters.
    probes: bool = False
    # Its place in the prior graph: it acts on genes, or is acted on and has one feature a gene, or neither.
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
