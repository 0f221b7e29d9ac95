"""Which edges the data bear out. GCOA-Net weights its messages by this, and subnetworks draw by it.

Two markers of one class always correlate, and so do two features that follow a tumour's purity. An edge is
therefore judged on what is left of its ends once the classes and the leading components are taken out.
"""

from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.linalg import eigh, orth
from scipy.special import stdtr, stdtrit

from ..common.statistics import q_values
from ..kinds import REGULATED, RELATIONS
from ..knowledge.gene_links import gene_links
from .batches import within_classes
from .cohort import Cohort
from .graph import EDGE_KEY, PriorGraph

FALSE_DISCOVERIES, LEAST_CORRELATION = 0.05, 0.2
# A component is taken out for this many patients and this many genes. More would take the signal with them.
MOST_COMPONENTS, PATIENTS_PER_COMPONENT, GENES_PER_COMPONENT = 30, 10, 50
# A value is held within this many standard deviations, so that one patient cannot make an edge.
FARTHEST = 3
FEWEST_DEGREES, MOST_PATIENTS, REWIRED_EDGES = 5, 1500, 20_000
TAIL = 0.001
_UNTESTED = {"partial_correlation": np.nan, "q": 1.0, "supported": False, "chance": 0.0}


class Residuals:
    """The layers of some samples, less the classes and the leading components of the `target` layer."""

    def __init__(self, cohort: Cohort, ids: pd.Index, target: str) -> None:
        samples = (
            cohort.samples.loc[ids].sort_index().drop_duplicates("patient")
        )  # Replicates are no evidence.
        samples = samples.iloc[:: 1 + len(samples) // (MOST_PATIENTS + 1)]
        self.cohort, self.ids = cohort, samples.index
        self._classes = pd.get_dummies(samples["label"]).to_numpy(dtype=np.float32)
        genes = _standardised(cohort.layers[target].values.loc[self.ids], self._classes)
        patients, explaining = len(genes), [self._classes]
        count = min(
            MOST_COMPONENTS, patients // PATIENTS_PER_COMPONENT, genes.shape[1] // GENES_PER_COMPONENT
        )
        if count:
            explaining.append(eigh(genes @ genes.T, subset_by_index=(patients - count, patients - 1))[1])
        self._basis = orth(np.hstack(explaining))
        self.degrees = patients - self._basis.shape[1] - 1
        self._layers = {target: self._remainder(genes)}

    def of(self, layer: str) -> np.ndarray:
        """[features, patients]. A row has length one, or is zero if nothing is left of it."""
        if layer not in self._layers:
            values = self.cohort.layers[layer].values.loc[self.ids]
            self._layers[layer] = self._remainder(_standardised(values, self._classes))
        return self._layers[layer]

    def _remainder(self, values: np.ndarray) -> np.ndarray:
        rows = np.ascontiguousarray(values.T - values.T @ self._basis @ self._basis.T)
        return rows / np.sqrt(np.vecdot(rows, rows))[:, None].clip(min=1e-3)


@lru_cache(2)
def candidate_edges(graph: PriorGraph) -> pd.DataFrame:
    """The prior's edges, and the links among the genes of each layer of mRNA or protein."""
    parts = [graph.edges]
    for layer, nodes in graph.nodes[graph.nodes["matched"] & graph.nodes["kind"].isin(REGULATED)].groupby(
        "layer"
    ):
        links = gene_links(nodes["symbol"])
        for end in "source", "target":
            features = nodes[["symbol", "feature"]].rename(columns={"symbol": end})
            links = links.merge(features).drop(columns=end).rename(columns={"feature": end})
        parts.append(links.assign(source_layer=layer, target_layer=layer))
    return pd.concat(parts, ignore_index=True).reindex(columns=[*EDGE_KEY, "database"])


def edge_support(cohort: Cohort) -> pd.DataFrame:
    """The candidate edges among the cohort's features, with `partial_correlation, q, supported, chance`.

    `q` is a false discovery rate within the relation, for a correlation of the sign that it implies.
    `chance` is how often a rewired edge of the relation is as strong as the supported ones.
    """
    edges, parts, known = candidate_edges(cohort.graph), [], dict[tuple[str, ...], Residuals]()
    for (source, target, relation), rows in edges.groupby(["source_layer", "target_layer", "relation"]):
        if source in cohort.layers and target in cohort.layers:
            if (ids := having_both(cohort, source, target)).empty:
                parts.append(rows.assign(**_UNTESTED))
                continue
            if (key := (target, *ids)) not in known:
                known[key] = Residuals(cohort, ids, target)
            parts.append(_tested(rows, known[key], source, target, sign_of(relation)))
    return pd.concat(parts or [edges.iloc[:0].assign(**_UNTESTED)], ignore_index=True)


def having_both(cohort: Cohort, source: str, target: str) -> pd.Index:
    """The labelled samples that were measured in both layers."""
    return cohort.ids[cohort.presence()[[source, target]].all(axis=1) & cohort.labels.notna()]


def sign_of(relation: str) -> int:
    """The sign of the correlation that a relation implies, or 0 if it may have either."""
    return RELATIONS[relation].sign if relation in RELATIONS else 1


def _standardised(values: pd.DataFrame, classes: np.ndarray) -> np.ndarray:
    """Each value's distance from its class's mean, in standard deviations. A gap is at that mean."""
    array = within_classes(values.to_numpy(dtype=np.float32), classes)
    spread = np.sqrt(np.einsum("ij,ij->j", array, array) / max(1, len(array)))
    # What rounding leaves of a constant is no variation.
    array *= np.where(spread > 1e-4, 1 / spread.clip(min=1e-4), 0)
    return array.clip(-FARTHEST, FARTHEST, out=array)


def _tested(edges: pd.DataFrame, left: Residuals, source: str, target: str, sign: int) -> pd.DataFrame:
    sources = left.cohort.layers[source].values.columns.get_indexer(edges["source"])
    targets = left.cohort.layers[target].values.columns.get_indexer(edges["target"])
    measured = (sources >= 0) & (targets >= 0)
    edges, sources, targets = edges[measured], sources[measured], targets[measured]
    if edges.empty or left.degrees < FEWEST_DEGREES:
        return edges.assign(**_UNTESTED)
    pairs = np.hstack([[sources, targets], _rewired(sources, targets, same_layer=source == target)])
    blocks = np.array_split(pairs, 1 + pairs.shape[1] // 128, axis=1)  # Small enough for the cache.
    found = np.concatenate(
        [np.vecdot(left.of(source)[one], left.of(target)[other]) for one, other in blocks], dtype=float
    )
    real, rewired = np.split(sign * found if sign else np.abs(found), [len(edges)])
    q = q_values(_p_values(real, np.sort(rewired), left.degrees, sides=1 if sign else 2))
    supported = (q < FALSE_DISCOVERIES) & (real >= LEAST_CORRELATION)
    chance = (1 + (rewired >= real[supported].min(initial=1)).sum()) / (1 + len(rewired))
    return edges.assign(partial_correlation=found[: len(edges)], q=q, supported=supported, chance=chance)


def _p_values(real: np.ndarray, rewired: np.ndarray, degrees: int, sides: int) -> np.ndarray:
    """The share of the sorted rewired correlations that are as strong.

    Beyond the strongest it would be zero, so a t distribution as wide as their tail sets a floor.
    """

    def t_of(r: np.ndarray) -> np.ndarray:
        return r * np.sqrt(degrees / (1 - r**2).clip(min=1e-9))

    if not len(rewired):
        return (sides * stdtr(degrees, -t_of(real))).clip(max=1)
    width = max(1, t_of(np.quantile(rewired, 1 - TAIL)) / -stdtrit(degrees, TAIL / sides))
    floor = (sides * stdtr(degrees, -t_of(real) / width)).clip(max=1)
    return np.maximum(1 - rewired.searchsorted(real) / len(rewired), floor)


def _rewired(sources: np.ndarray, targets: np.ndarray, *, same_layer: bool) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of one edge's source and another's target that are not edges themselves."""
    random, size = np.random.default_rng(0), max(sources.max(), targets.max()) + 1
    count = max(REWIRED_EDGES, len(sources))
    pairs = np.unique(random.choice(sources, count) * size + random.choice(targets, count))
    real = sources * size + targets
    if same_layer:
        real = np.r_[real, targets * size + sources, np.arange(size) * (size + 1)]
    return np.divmod(pairs[~np.isin(pairs, real)], size)
