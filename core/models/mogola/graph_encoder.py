"""MOGOLA's equations 3 to 6: GCN, GAT and GCN over one layer's patient graph."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from ..geometric import GATConv, GCNConv
from ..training import drop_values
from .patient_graph import edges_from, nearest_patients
from .settings import MogolaSettings


class Edgeless(nn.Linear):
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

    def forward(self, values: Tensor, neighbours: Tensor, skip: bool = True) -> Tensor:
        """Embed new patients, given each one's nearest training patients."""
        joint = self._embed(
            torch.cat([self.reference, values]), torch.cat([self.neighbours, neighbours]), skip
        )
        return joint[len(self.reference) :]

    def ablated(self, patients: Tensor, neighbours: Tensor) -> Tensor:
        """[patients × features, width] embeddings, with each feature in turn at zero and these neighbours.

        Values enter only through linear maps, so each feature takes one term out of their images. The graph
        layers then run on those, with the identity as their first map.
        """

        def images(weight: Tensor) -> Tensor:
            whole = (patients @ weight.T)[:, None]
            return torch.addcmul(whole, patients[:, :, None], weight.T.contiguous(), value=-1).flatten(0, 1)

        first = "convolutions.0." + ("weight" if isinstance(self.convolutions[0], Edgeless) else "lin.weight")
        weight = self.get_parameter(first)
        swapped = {
            first: torch.eye(len(weight), device=weight.device),
            "reference": self.reference @ weight.T,
        }
        hidden = torch.func.functional_call(self, swapped, (images(weight), neighbours), {"skip": False})
        return hidden if self.skip is None else hidden.add_(images(self.skip.weight)).add_(self.skip.bias)

    def embed_reference(self) -> Tensor:
        """Embed the training patients."""
        return self._embed(self.reference, self.neighbours)

    def _embed(self, values: Tensor, neighbours: Tensor, skip: bool = True) -> Tensor:
        edges = torch.cat(
            [edges_from(neighbours), torch.arange(len(values), device=values.device).expand(2, -1)], dim=1
        )
        weights = values.new_full(edges.shape[1:], 1 + neighbours.shape[1]).pow(-0.5).square()
        values = drop_values(values, self.input_dropout * self.training)
        hidden = values
        for convolution in self.convolutions:
            hidden = self.dropout(
                convolution(hidden, edges, *[weights] * isinstance(convolution, GCNConv)).relu_()
            )
        return hidden + self.skip(values) if self.skip and skip else hidden
