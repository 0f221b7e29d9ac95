"""The GCOA-Net estimator: which nodes it keeps, and its loss."""

import math
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ...cohort.cohort import Cohort
from ...cohort.graph import EDGE_KEY
from ...cohort.support import edge_support
from ...kinds import REGULATED
from ...knowledge.gene_links import GENE_RELATIONS
from ..base import Report
from ..differentiable import MessagePassing
from ..preprocessing import Inputs, marker_strength
from ..training import Network, Patients, Schedule, class_weights, drop_layers, train
from . import wiring
from .ablation import ablated_logits
from .network import GcoaNetwork
from .settings import GcoaNetSettings

NO_EDGES = (
    "No edge links this cohort's features, so GCOA-Net passed no messages and has no subnetwork. Edges need "
    "a layer of mRNA or protein that names genes, and either a layer that acts on them or genes that vary "
    "together."
)
# Added to every marker's strength, so that no node starts with no attention.
WEAKEST_MARKER = 0.02
CPU_NUMBERS, GPU_BYTES_PER_NUMBER = 2_800_000, 100


@dataclass(kw_only=True, eq=False, repr=False)
class GcoaNet(GcoaNetSettings, Network[GcoaNetwork], MessagePassing[GcoaNetwork]):
    """GCOA-Net. After fitting, `edges_` holds the edges among the kept features, and
    `relation_edges_` gives, for each of the network's relations, its edges' row numbers in it.
    """

    def patients_per_pass(self) -> int:
        """On a GPU, what fits its free memory. On a CPU, few enough for the states to stay near the cache."""
        numbers = sum(self.scaler_.sizes) * self.width
        if self.device_.type == "cuda":
            return max(1, torch.cuda.mem_get_info()[0] // (GPU_BYTES_PER_NUMBER * (1 + self.depth) * numbers))
        return max(1, min(64, CPU_NUMBERS // numbers))

    def _choose_features(self, ranked: list[np.ndarray], training: Cohort) -> list[np.ndarray]:
        """Each layer's best features, and their genes' best regulators, the supported ones first."""
        kept = [
            order[: self.genes if training.layers[layer].kind in REGULATED else self.other_features]
            for layer, order in zip(self.scaler_.layers, ranked, strict=True)
        ]
        for source, target, relation, edges in wiring.numbered(self.edges_, self.scaler_):
            if relation not in GENE_RELATIONS:
                edges = edges[edges["target_node"].isin(kept[target])]
                edges = edges.assign(rank=np.argsort(ranked[source])[edges["source_node"]])
                edges = edges.sort_values(["supported", "rank"], ascending=[False, True])
                best = edges.groupby("target_node").head(self.regulators)
                kept[source] = np.union1d(kept[source], best["source_node"])
        return kept

    def _select(self, training: Cohort) -> None:
        if self.support:
            edges = edge_support(training)
            self.edges_ = edges[edges["supported"] | ~edges["relation"].isin(GENE_RELATIONS)]
        else:
            self.edges_ = training.graph.edges.assign(supported=True)
        super()._select(training)

    def _make_network(self, training: Cohort) -> GcoaNetwork:
        edges = self.edges_[[*EDGE_KEY, "supported"]]
        if self.edges not in ("all", "rewired"):
            edges = edges[edges["relation"].isin([self.edges, *GENE_RELATIONS])]
        self.edges_ = wiring.among(edges, self.scaler_)
        kinds = [training.layers[layer].kind for layer in self.scaler_.layers]
        self.gene_layers_ = [number for number, kind in enumerate(kinds) if kind in REGULATED]
        wired = list(
            wiring.relations(self.edges_, self.scaler_, self.seed if self.edges == "rewired" else None)
        )
        self.relation_edges_ = [rows for _, rows in wired]
        return GcoaNetwork(self.scaler_.sizes, [relation for relation, _ in wired], len(self.classes_), self)

    def _weights(self) -> dict[str, np.ndarray]:
        """Support was learnt from the training patients, so the edges are stored with the weights."""
        return super()._weights() | (wiring.to_arrays(self.edges_, self.scaler_) if self.support else {})

    def _restore(self, weights: dict[str, np.ndarray], training: Cohort) -> None:
        if self.support:
            self.edges_ = wiring.from_arrays(weights, self.scaler_)
        else:
            self.edges_ = training.graph.edges.assign(supported=True)
        super()._restore(
            {key: each for key, each in weights.items() if not key.startswith(wiring.STORED)}, training
        )

    @torch.no_grad()
    def ablated(self, inputs: Inputs, layer: int) -> np.ndarray:
        logits = []
        for rows in self.passes(np.arange(len(inputs.present)), copies=4 + len(self.edges_) // 5000):
            values, (present,) = self.tensors(inputs.rows(rows))
            logits.append(ablated_logits(self.network_, values, present, layer).transpose(0, 1))
        return torch.cat(logits).cpu().numpy()

    @torch.no_grad()
    def attention(self, inputs: Inputs) -> list[np.ndarray]:
        """[patients, nodes] for each layer, and then [patients, layers]."""
        parts = []
        for rows in self.passes(np.arange(len(inputs.present))):
            values, (present,) = self.tensors(inputs.rows(rows))
            found = self.network_.trace(values, present)
            parts.append([*found.node_attention, found.layer_attention])
        return [torch.cat(each, dim=1).T.cpu().numpy() for each in zip(*parts, strict=True)]

    def feature_attention(self, inputs: Inputs) -> list[np.ndarray]:
        return self.attention(inputs)[:-1]

    def layer_weights(self, inputs: Inputs) -> np.ndarray:
        return self.attention(inputs)[-1]

    def uses_prior(self) -> bool:
        return not self.edges_.empty and self.depth > 0 and self.edges != "rewired"

    def gated_logits(self, inputs: Inputs, gates: Tensor) -> Tensor:
        values, (present,) = self.tensors(inputs)
        return self.network_(values, present, [gates[edges] for edges in self.relation_edges_])

    def modules(self) -> dict[str, list[nn.Module]]:
        return {"messages": list(self.network_.relations) if self.depth else []}

    def _head(self) -> nn.Module:
        return self.network_.classifier

    def _train(self, training: Patients, validation: Patients | None, report: Report) -> None:
        network = self.network_
        if self.edges_.empty:
            self.notes_.append(NO_EDGES)
        for layer, (values, measured) in enumerate(zip(training.values, training.context[0].T, strict=True)):
            strength = WEAKEST_MARKER + marker_strength(
                values[measured].cpu().numpy(), training.truth[measured].cpu().numpy()
            )
            network.favour(
                layer,
                torch.tensor(strength ** (self.marker_prior / (1 if layer in self.gene_layers_ else 2))),
            )
        weights = class_weights(training.truth, len(self.classes_), self.class_balance)

        def loss(rows: Tensor) -> Tensor:
            present = drop_layers(training.context[0][rows], self.layer_masking)
            result = network.trace([layer[rows] for layer in training.values], present)
            total = cross_entropy(result.logits, training.truth[rows], weights)
            return (
                total + self.graph_penalty * network.roughness(result.states) if self.graph_penalty else total
            )

        def validation_loss(averaged: GcoaNetwork) -> Tensor:
            assert validation is not None
            parts = torch.arange(len(validation.truth), device=self.device_).split(self.patients_per_pass())
            logits = [
                averaged([layer[rows] for layer in validation.values], validation.context[0][rows])
                for rows in parts
            ]
            return cross_entropy(torch.cat(logits), validation.truth, weights)

        schedule = Schedule.of(self, patients_per_pass=self.patients_per_pass())
        if self.inner_folds:  # An epoch of a small cohort is a step or two, so it takes more of them.
            batches = math.ceil(len(training.truth) / self.batch_size)
            schedule = replace(schedule, epochs=min(self.epochs, math.ceil(self.effort / math.sqrt(batches))))
        train(
            network,
            loss,
            validation_loss if validation else None,
            patients=len(training.truth),
            schedule=schedule,
            report=report,
        )
