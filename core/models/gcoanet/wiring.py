"""The edges among GCOA-Net's nodes: from a table of names to relations, and to and from stored arrays."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
import torch

from ...cohort.graph import EDGE_KEY
from ...kinds import BOTH_WAYS
from ...knowledge.gene_links import GENE_RELATIONS
from ...knowledge.rewiring import rewire
from ..preprocessing import Scaler
from .relation import Relation

# What an edge's message is worth, against one that the training patients support.
UNSUPPORTED_WEIGHT = 0.1
STORED = "edges/"


def numbered(edges: pd.DataFrame, scaler: Scaler) -> Iterator[tuple[int, int, str, pd.DataFrame]]:
    """For each source layer, target layer and relation: the edges among the scaler's features.

    Their ends' column numbers are `source_node` and `target_node`, and the index holds their row numbers.
    """
    groups = edges.reset_index(drop=True).groupby(["source_layer", "target_layer", "relation"])
    for (source, target, relation), rows in groups:
        if source in scaler.layers and target in scaler.layers:
            rows = rows.assign(
                source_node=scaler.moments[source].index.get_indexer(rows["source"]),
                target_node=scaler.moments[target].index.get_indexer(rows["target"]),
            )
            if len(rows := rows[(rows["source_node"] >= 0) & (rows["target_node"] >= 0)]):
                yield scaler.layers.index(source), scaler.layers.index(target), relation, rows


def among(edges: pd.DataFrame, scaler: Scaler) -> pd.DataFrame:
    """The edges whose ends the scaler has."""
    kept = [rows.index for *_, rows in numbered(edges, scaler)]
    return edges.iloc[np.sort(np.concatenate([np.empty(0, dtype=int), *kept]))].reset_index(drop=True)


def relations(
    edges: pd.DataFrame, scaler: Scaler, rewiring_seed: int | None
) -> Iterator[tuple[Relation, np.ndarray]]:
    """Each of the network's relations, with its edges' row numbers."""
    for source, target, name, rows in numbered(edges, scaler):
        sources, targets, numbers = (
            rows["source_node"].to_numpy(),
            rows["target_node"].to_numpy(),
            rows.index.to_numpy(copy=True),
        )
        if rewiring_seed is not None:
            targets = rewire(sources, targets, rewiring_seed)
        weights = np.where(rows["supported"], 1, UNSUPPORTED_WEIGHT).astype(np.float32)
        if name in GENE_RELATIONS:  # These have no direction.
            sources, targets = np.r_[sources, targets], np.r_[targets, sources]
            weights, numbers = np.tile(weights, 2), np.tile(numbers, 2)
        starts, ends, strengths = torch.tensor(sources), torch.tensor(targets), torch.tensor(weights)
        sizes = scaler.sizes[source], scaler.sizes[target]
        yield Relation((source, target), sizes, starts, ends, strengths), numbers
        if name in BOTH_WAYS:
            yield Relation((target, source), sizes[::-1], ends, starts, strengths, penalised=False), numbers


def to_arrays(edges: pd.DataFrame, scaler: Scaler) -> dict[str, np.ndarray]:
    """For each relation, rows of its two ends' column numbers and whether the edge is supported."""
    return {
        f"{STORED}{source}/{target}/{name}": rows[["source_node", "target_node", "supported"]].to_numpy(
            np.int32
        )
        for source, target, name, rows in numbered(edges, scaler)
    }


def from_arrays(arrays: Mapping[str, np.ndarray], scaler: Scaler) -> pd.DataFrame:
    """Undo `to_arrays`."""
    parts = [pd.DataFrame(columns=EDGE_KEY, dtype="str").assign(supported=False)]
    for key, rows in sorted(arrays.items()):
        if key.startswith(STORED):
            *numbers, relation = key.removeprefix(STORED).split("/", 2)
            ends = {"relation": relation, "supported": rows[:, 2] > 0}
            for column, (end, number) in enumerate(zip(("source", "target"), numbers, strict=True)):
                layer = scaler.layers[int(number)]
                ends |= {f"{end}_layer": layer, end: scaler.moments[layer].index[rows[:, column]]}
            parts.append(pd.DataFrame(ends))
    return pd.concat(parts, ignore_index=True)
