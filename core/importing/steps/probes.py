"""Probe-level methylation to CpG clusters with their genes (GCOA-Net's section 2.3)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...cohort.report import Report
from ...common.errors import InputError
from ...knowledge import sources
from ...knowledge.promoters import CLUSTER_GAP, cluster_probes, promoter_links, transcript_starts
from ..request import ImportRequest
from .features import listed_genes

MOST_MISSING = 0.1
BLOCK_VALUES = 2_000_000


@dataclass(frozen=True, eq=False)
class Probes:
    """`nodes` maps each kept probe to its feature: its cluster, or itself.

    `loci` has rows of `feature, entrez, database`.
    """

    nodes: pd.Series
    loci: pd.DataFrame

    @property
    def clusters(self) -> dict[str, list[str]]:
        """Each cluster's probes."""
        found: dict[str, list[str]] = {}
        for probe, node in zip(self.nodes.index.tolist(), self.nodes.tolist(), strict=True):
            if probe != node:
                found.setdefault(node, []).append(probe)
        return found


def group_probes(
    missing: pd.Series, genes: pd.Series | None, request: ImportRequest, layer: str, report: Report
) -> Probes:
    """`missing` is each probe's share of missing values, and `genes` the file's own word on its genes."""
    report.count(
        "dropped",
        layer,
        f"probe(s) [is|are] over {MOST_MISSING:.0%} missing",
        missing.index[missing > MOST_MISSING],
    )
    names = missing.index[missing <= MOST_MISSING]
    if names.empty:
        raise InputError(
            f"Every probe of '{layer}' is over {MOST_MISSING:.0%} missing. Remove the empty samples."
        )
    report.stage(layer, f"At most {MOST_MISSING:.0%} missing", len(names))
    nodes = names.to_series()
    if sources.installed("probes") or request.cluster == "always":
        places = sources.load("probes")
        places = pd.DataFrame(
            {"probe": names, "key": names.str.lower().str.replace(r"_\w+$", "", regex=True)}
        ).merge(places.assign(key=places.pop("probe").str.lower()))
        report.stage(layer, "With coordinates", len(places))
        nodes = _clustered(nodes, places, request.cluster, layer, report)
        links = promoter_links(places, transcript_starts(request.promoters))
        links = links.assign(database=f"promoter ({request.promoters})")
    else:
        links = listed_genes(pd.Series([], dtype="str") if genes is None else genes)
        links = links.rename(columns={"feature": "probe"}).assign(database="the file's annotation")
        source = "the genes that the file names" if len(links) else "no promoter"
        report.add(
            "kept",
            layer,
            f"Without probe coordinates, single probes were kept and linked to {source}. "
            f"{sources.how_to_get('probes')} Then import again",
        )
    loci = links.assign(feature=links["probe"].map(nodes).astype("str")).dropna(subset="feature")
    loci = loci[["feature", "entrez", "database"]].drop_duplicates(ignore_index=True)
    report.stage(layer, "Tied to a gene", loci["feature"].nunique(), len(loci))
    return Probes(nodes, loci)


def missing_shares(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For each column, among these rows, of which those with no value at all do not count."""
    rows = rows[~np.isnan(np.fmax.reduce(values, axis=1))[rows]]
    step = 1 + BLOCK_VALUES // len(values)
    blocks = (np.isnan(values[:, start : start + step])[rows] for start in range(0, values.shape[1], step))
    return np.concatenate([block.sum(axis=0) for block in blocks]) / max(1, len(rows))


def average(values: np.ndarray, columns: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """[samples, groups] means of the measured values. `groups` numbers these columns from 0, in order."""
    if len(groups) == groups[-1] + 1:
        return values[:, columns]
    starts = np.append(np.flatnonzero(np.diff(groups, prepend=-1)), len(groups))
    means, step = np.empty((len(starts) - 1, len(values)), np.float32), 1 + BLOCK_VALUES // (5 * len(values))
    for first in range(0, len(means), step):
        edges = starts[first : first + step + 1]
        block = values.T[columns[edges[0] : edges[-1]]]
        measured = ~np.isnan(block)
        sums, counts = (
            np.add.reduceat(part, edges[:-1] - edges[0], dtype=np.float32)
            for part in (np.where(measured, block, 0), measured)
        )
        means[first : first + step] = sums / np.where(counts > 0, counts, np.nan)
    return means.T


def _clustered(nodes: pd.Series, places: pd.DataFrame, choice: str, layer: str, report: Report) -> pd.Series:
    if choice == "never":
        return nodes
    clusters = cluster_probes(places)
    if clusters.empty or (choice != "always" and len(clusters) < max(len(places) / 2, len(nodes) / 4)):
        share = len(clusters) / len(nodes)
        report.add(
            "kept", layer, f"Single probes were kept, because clusters would hold only {share:.0%} of them"
        )
        return nodes
    unplaced = nodes.index.difference(places["probe"])
    report.count("dropped", layer, "probe(s) [has|have] no coordinates", unplaced)
    lone = places.loc[~places["probe"].isin(clusters.index), "probe"]
    report.count("dropped", layer, f"probe(s) [has|have] no neighbour within {CLUSTER_GAP} bp", lone)
    report.add(
        "merged", layer, f"{len(clusters):,} probes were averaged into {clusters.nunique():,} clusters"
    )
    report.stage(layer, "Clusters of two or more", clusters.nunique())
    return clusters
