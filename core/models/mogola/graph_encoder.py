"""MOGOLA's equations 3 to 6: GCN, GAT and GCN over one layer's patient graph."""

import copy
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from ..geometric import GATConv, GCNConv
from ..training import drop_values
from .patient_graph import nearest_patients
from .settings import MogolaSettings


class Edgeless(nn.Linear):
    """A linear layer in a graph layer's place, for the ablation with no graph."""

    def forward(self, values: Tensor, *graph: Tensor) -> Tensor:
        return super().forward(values)


class WeightedGat(GATConv):
    """PyG's graph attention, with each edge's weight as its prior: α ∝ weight · exp(score).

    Every patient has as many neighbours, so `sources` and `weights` are tables of [patients, 1 + neighbours].
    """

    def forward(self, values: Tensor, sources: Tensor, weights: Tensor) -> Tensor:
        mapped = self.lin(values)
        scores = (mapped @ self.att_src.flatten())[sources] + mapped @ self.att_dst.view(-1, 1)
        attention = (nn.functional.leaky_relu(scores, self.negative_slope) + weights.log()).softmax(dim=1)
        return _weighted_sum(mapped, sources, attention) + self.bias


class WeightedGcn(GCNConv):
    """PyG's graph convolution, for the same tables."""

    def forward(self, values: Tensor, sources: Tensor, weights: Tensor) -> Tensor:
        return _weighted_sum(self.lin(values), sources, weights) + self.bias


def _weighted_sum(values: Tensor, sources: Tensor, weights: Tensor) -> Tensor:
    return nn.functional.embedding_bag(sources, values, per_sample_weights=weights, mode="sum")


LAYERS: dict[str, Callable[[int, int], nn.Module]] = {
    "gcn": WeightedGcn,
    "gat": WeightedGat,
    "linear": Edgeless,
}
# The leaky ReLU's slope below zero, and the size of the first layer's starting weights against the usual.
LEAK, SMALL_START = 0.25, 0.1


class GraphEncoder(nn.Module):
    """Z = GCN(GAT(GCN(X))), with the classifier of equation 20. With `skip`, X·W is added.

    It holds the [patients, features] values of the training patients who have the layer.
    """

    reference: Tensor
    neighbours: Tensor
    relevance: Tensor

    def __init__(self, reference: np.ndarray, classes: int, settings: MogolaSettings) -> None:
        super().__init__()
        features, width = reference.shape[1], settings.width
        self.register_buffer("reference", torch.tensor(reference), persistent=False)
        self.register_buffer(
            "neighbours", torch.tensor(nearest_patients(reference, settings.neighbours)), persistent=False
        )
        self.convolutions = nn.ModuleList(
            LAYERS[kind](width if place else features, width)
            for place, kind in enumerate(settings.graph_layers.split("-"))
        )
        self.register_buffer("relevance", torch.ones(features), persistent=bool(settings.marker_prior))
        links = self.neighbours.shape[1]
        self.own_weight = max(settings.own_weight, 1 / (1 + links)) if links else 1
        self.links = nn.Identity()  # The neighbours' weights pass through it, so that they can be zeroed.
        self.leak = LEAK if settings.activation == "leaky-relu" else 0
        if settings.identity_start:
            first, *later = map(_linear_map, self.convolutions)
            first.weight.data *= SMALL_START
            for each in later:
                nn.init.eye_(each.weight)
        self.skip = nn.Linear(features, width) if settings.skip else None
        self.input_dropout = settings.input_dropout
        self.dropout = settings.dropout
        self.classifier = nn.Linear(width, classes)

    def forward(self, values: Tensor, neighbours: Tensor) -> Tensor:
        """Embed new patients, given each one's nearest training patients."""
        joint = self._embed(torch.cat([self.reference, values]), torch.cat([self.neighbours, neighbours]))
        return joint[len(self.reference) :]

    def embed_reference(self) -> Tensor:
        """Embed the training patients."""
        return self._embed(self.reference, self.neighbours)

    def projected(self) -> Self:
        """A copy of the graph layers alone, for values that have been through the first linear map."""
        weight, twin = self._first_map().weight, copy.deepcopy(self)
        twin.reference, twin.skip = self.reference * self.relevance @ weight.T, None
        twin.relevance = weight.new_ones(len(weight))
        twin._first_map().weight = nn.Parameter(torch.eye(len(weight), device=weight.device))
        return twin

    def ablated(self, patients: Tensor, neighbours: Tensor, projected: Self) -> Tensor:
        """[patients × features, width] embeddings, with each feature in turn at zero and these neighbours.

        Values enter only through linear maps, so each feature takes one term out of their images.
        """

        def images(weight: Tensor) -> Tensor:
            weight = weight * self.relevance
            whole = (patients @ weight.T)[:, None]
            return torch.addcmul(whole, patients[:, :, None], weight.T.contiguous(), value=-1).flatten(0, 1)

        hidden = projected(images(self._first_map().weight), neighbours)
        return hidden if self.skip is None else hidden.add_(images(self.skip.weight)).add_(self.skip.bias)

    def _first_map(self) -> Any:
        return _linear_map(self.convolutions[0])

    def _embed(self, values: Tensor, neighbours: Tensor) -> Tensor:
        sources = torch.cat([torch.arange(len(values), device=values.device)[:, None], neighbours], dim=1)
        shares = self.links(
            values.new_full(neighbours.shape, (1 - self.own_weight) / max(1, neighbours.shape[1]))
        )
        weights = nn.functional.pad(shares, (1, 0), value=self.own_weight)
        if self.training:
            values = drop_values(values, self.input_dropout)
        hidden = values = values * self.relevance
        for convolution in self.convolutions:
            hidden = nn.functional.leaky_relu_(convolution(hidden, sources, weights), self.leak)
            hidden = drop_values(hidden, self.dropout) if self.training else hidden
        return hidden if self.skip is None else hidden + self.skip(values)


def _linear_map(layer: nn.Module) -> Any:
    return layer if isinstance(layer, Edgeless) else layer.lin
