"""Samples that are near copies of each other, such as one specimen under two ids."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..kinds import KINDS
from .cohort import Cohort, Layer

FEWEST_FEATURES, MOST_FEATURES = 20, 1000
# A copy's squared distance is under this share of the squared distance to the fifth nearest sample.
CLOSENESS, NEIGHBOUR = 0.1, 5
MOST_ALIKE = 0.5
BLOCK = 1000
COPIES = "near copies"


def standard_scores(layer: Layer, features: int = MOST_FEATURES) -> np.ndarray:
    """[samples, features] z-scores of the most variable among an even spread of features; a gap is zero."""
    values = layer.values.to_numpy()[:, :: 1 + layer.values.shape[1] // (4 * features)]
    measured = ~np.isnan(values)
    counts = measured.sum(axis=0).clip(min=1).astype(np.float32)
    centred = np.where(measured, values - np.nansum(values, axis=0) / counts, np.float32(0))
    spread = np.sqrt(np.square(centred).sum(axis=0) / counts)
    varying = np.flatnonzero(np.fmax.reduce(values) > np.fmin.reduce(values))
    kept = varying[np.argsort(-spread[varying], kind="stable")[:features]]
    return centred[:, kept] / spread[kept].clip(min=np.finfo(np.float32).tiny)


def near_copies(cohort: Cohort) -> pd.DataFrame:
    """Rows of `sample, other, layer`. No label is used."""
    rows = []
    for name, layer in cohort.layers.items():
        scores, ids = standard_scores(layer), layer.values.index
        if scores.shape[1] < FEWEST_FEATURES or len(scores) <= 2 * NEIGHBOUR:
            continue
        # Where most values are alike, as among mutations, strangers who share the few others look the same.
        if (
            not KINDS[layer.kind].levels
            or (scores[:, ::10] == np.median(scores[:, ::10], axis=0)).mean() > MOST_ALIKE
        ):
            continue
        lengths = np.square(scores).sum(axis=1)
        for start in range(0, len(scores), BLOCK):
            block = slice(start, start + BLOCK)
            distances = lengths[block, None] + lengths - 2 * scores[block] @ scores.T
            usual = np.partition(distances, NEIGHBOUR, axis=1)[:, [NEIGHBOUR]]
            # Many samples alike, such as tumours with no change in copy number, are biology.
            close = (distances < CLOSENESS * usual) & (usual > 1e-3 * scores.shape[1])
            rows += [(ids[start + a], ids[b], name) for a, b in np.argwhere(close) if start + a < b]
    return pd.DataFrame(rows, columns=["sample", "other", "layer"])


def keep_copies_together(cohort: Cohort) -> Cohort:
    """Count near copies as one patient, or a model would be tested on a sample that it had trained on."""
    copies, patients = near_copies(cohort), cohort.samples["patient"]
    if copies.empty:
        return cohort
    import networkx as nx  # It is slow to load, and most cohorts have no copies.

    pairs = nx.Graph(list(zip(patients[copies["sample"]], patients[copies["other"]], strict=True)))
    joined = {patient: min(group) for group in nx.connected_components(pairs) for patient in group}
    report = cohort.report.copy()
    names = [f"{a} and {b} ({layer})" for a, b, layer in copies.to_numpy() if patients[a] != patients[b]]
    report.count(
        "merged", COPIES, "pair(s) of samples [is|are] near copies, and will always share a fold", names
    )
    return replace(cohort, samples=cohort.samples.assign(patient=patients.replace(joined)), report=report)
