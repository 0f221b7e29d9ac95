"""MOGOLA's equations 3 to 6: GCN, GAT and GCN over one layer's patient graph."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from ..geometric import GATConv, GCNConv
from ..training import drop_values
from .patient_graph import edges_from, nearest_patients
from .settings import MogolaSettings


class Edgeless(nn.Linear):
    """A linear layer in a graph layer's place, for the ablation with no graph."""

    def forward(self, values: Tensor, edges: Tensor | None = None) -> Tensor:
        return super().forward(values)


# The graph comes with its loops and weights: PyG would work them out in each pass, and wait for the GPU.
LAYERS: dict[str, Callable[[int, int], nn.Module]] = {
    "gcn": partial(GCNConv, normalize=False),
    "gat": partial(GATConv, add_self_loops=False),
    "linear": Edgeless,
}


class GraphEncoder(nn.Module):
    """Z = GCN(GAT(GCN(X))), plus X·W when `skip` is set, with the classifier of equation 20.

    It holds the [patients, features] values of the training patients who have the layer.
    """

    reference: Tensor
    neighbours: Tensor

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
        self.skip = nn.Linear(features, width) if settings.skip else None
        self.input_dropout = settings.input_dropout
        self.dropout = nn.Dropout(settings.dropout)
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
        twin.reference, twin.skip = self.reference @ weight.T, None
        twin._first_map().weight = nn.Parameter(torch.eye(len(weight), device=weight.device))
        return twin

    def ablated(self, patients: Tensor, neighbours: Tensor, projected: Self) -> Tensor:
        """[patients × features, width] embeddings, with each feature in turn at zero and these neighbours.

        Values enter only through linear maps, so each feature takes one term out of their images.
        """

        def images(weight: Tensor) -> Tensor:
            whole = (patients @ weight.T)[:, None]
            return torch.addcmul(whole, patients[:, :, None], weight.T.contiguous(), value=-1).flatten(0, 1)

        hidden = projected(images(self._first_map().weight), neighbours)
        return hidden if self.skip is None else hidden.add_(images(self.skip.weight)).add_(self.skip.bias)

    def _first_map(self) -> Any:
        first = self.convolutions[0]
        return first if isinstance(first, Edgeless) else first.lin

    def _embed(self, values: Tensor, neighbours: Tensor) -> Tensor:
        edges = torch.cat(
            [edges_from(neighbours), torch.arange(len(values), device=values.device).expand(2, -1)], dim=1
        )
        weights = values.new_full(edges.shape[1:], 1 + neighbours.shape[1]).pow(-0.5).square()
        if self.training:
            values = drop_values(values, self.input_dropout)
        hidden = values
        for convolution in self.convolutions:
            graph = (edges, weights) if isinstance(convolution, GCNConv) else (edges,)
            hidden = self.dropout(convolution(hidden, *graph).relu_())
        return hidden if self.skip is None else hidden + self.skip(values)
