"""GCOA-Net on made-up data with as many patients, nodes and edges as its paper has."""

import copy
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch_geometric.nn import RGCNConv

from core.cohort.cohort import Cohort, Layer, make_cohort
from core.cohort.graph import PriorGraph
from core.kinds.methylation import CPG_GENE
from core.kinds.mirna import MIRNA_GENE
from core.models.base import Epoch
from core.models.gcoanet.model import GcoaNet
from core.models.gcoanet.network import GcoaNetwork
from core.models.gcoanet.relation import Relation

from .shared import fresh_processes, median_seconds, peak_gigabytes, seconds

SIZES: dict[str, int] = {"mrna": 20_400, "methylation": 19_977, "mirna": 1_597}
EDGES: dict[str, tuple[str, int]] = {"methylation": (CPG_GENE, 34_228), "mirna": (MIRNA_GENE, 348_387)}


def paper_cohort(patients: int) -> Cohort:
    """One feature in a hundred is shifted in each class."""
    random, ids = np.random.default_rng(0), pd.Index([f"P{number:04}" for number in range(patients)])
    truth, layers, edges = np.arange(patients) % 5, {}, []
    for kind, size in SIZES.items():
        shifts = (0.22 * (random.random((5, size)) < 0.01)).astype(np.float32)
        values = random.standard_normal((patients, size), np.float32) + shifts[truth]
        layers[str(kind)] = Layer(kind, pd.DataFrame(values, ids, np.arange(size).astype(str), copy=False))
    for kind, (relation, count) in EDGES.items():
        sources, targets = divmod(
            random.choice(SIZES[kind] * SIZES["mrna"], count, replace=False), SIZES["mrna"]
        )
        ends = {
            "source_layer": kind,
            "source": sources.astype(str),
            "target_layer": "mrna",
            "target": targets.astype(str),
        }
        edges.append(pd.DataFrame({"relation": relation, **ends}))
    nodes = pd.DataFrame({"layer": [], "kind": [], "feature": [], "matched": pd.Series(dtype=bool)})
    return make_cohort(
        layers,
        pd.DataFrame({"label": truth}, ids),
        graph=PriorGraph(nodes, pd.concat(edges, ignore_index=True)),
    )


class BatchedRgcn(nn.Module):
    """PyG's layer on a copy of the graph for each patient, in the place of ours."""

    def __init__(self, width: int, relations: Sequence[Relation], sizes: list[int], patients: int) -> None:
        super().__init__()
        self.convolution = RGCNConv(width, width, len(relations))
        self.sizes = sizes
        starts = np.cumsum([0, *sizes])
        pairs = [
            torch.stack([each.sources + starts[each.source_layer], each.targets + starts[each.target_layer]])
            for each in relations
        ]
        self.edges = torch.cat(
            [torch.cat(pairs, dim=1) + patient * starts[-1] for patient in range(patients)], dim=1
        )
        self.kinds = torch.cat(
            [torch.full_like(each[0], number) for number, each in enumerate(pairs)]
        ).repeat(patients)

    def forward(
        self, states: Sequence[Tensor], relations: object, gates: None, values: Sequence[Tensor] | None
    ) -> Sequence[Tensor]:
        states = list(map(torch.mul, values, states, strict=True)) if values else states
        nodes = torch.cat(list(states)).transpose(0, 1)
        return (
            self.convolution(nodes.flatten(0, 1), self.edges, self.kinds)
            .view_as(nodes)
            .transpose(0, 1)
            .split(self.sizes)
        )


def step() -> Iterator[dict[str, str]]:
    cohort = paper_cohort(20)
    model = GcoaNet(genes=10**6, other_features=10**6, epochs=1, device="cpu").fit(cohort)
    network, patients = model.network_.train(), model.patients_per_pass()
    values, (present,) = model.tensors(model.inputs(cohort.take(cohort.ids[:patients])))

    def batched_roughness(states: Sequence[Tensor]) -> Tensor | float:
        pairs = (
            (states[each.source_layer][each.sources], states[each.target_layer][each.targets])
            for each in list(network.relations)[1:]
        )
        return sum((one - other).square().sum(dim=2).mean() for one, other in pairs)

    def once(network: GcoaNetwork, roughness: Callable[[Sequence[Tensor]], Tensor | float]) -> None:
        found = network.trace(values, present)
        (found.logits.square().mean() + roughness(found.states)).backward()

    batched, sizes = copy.deepcopy(network), model.scaler_.sizes
    layers = (BatchedRgcn(model.width, network.relations, sizes, patients) for _ in range(model.depth))
    batched.add_module("convolutions", nn.ModuleList(layers))
    # In turns, so that a busy spell of the machine slows both.
    turns = [
        (median_seconds(7, once, network, network.roughness), seconds(once, batched, batched_roughness))
        for _ in range(7)
    ]
    ours, theirs = np.median(turns, axis=0) / patients * 1000
    yield {"Ours": f"{ours:.1f} ms", "`RGCNConv`": f"{theirs:.0f} ms", "Ratio": f"{theirs / ours:.1f}×"}


def whole_fit() -> Iterator[dict[str, str]]:
    with fresh_processes() as fresh:
        yield fresh.submit(_fit).result()


def _fit() -> dict[str, str]:
    cohort, epochs = paper_cohort(1059), list[Epoch]()
    model = GcoaNet(genes=10**6, other_features=10**6)
    taken = seconds(model.fit, cohort, epochs.append)
    return {
        "Device": model.device_.type,
        "Time": f"{taken / 60:.1f} min",
        "Epochs": f"{len(epochs)} of at most {model.epochs}",
        "Each": f"{taken / len(epochs):.1f} s",
        "Peak memory": f"{peak_gigabytes():.1f} GB",
    }
