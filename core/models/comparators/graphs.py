"""What MOGONET, MOSGAT and SUPREME share: a patient graph for each layer, cut at a similarity."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.preprocessing import normalize
from torch import Tensor, nn

from ...cohort.cohort import Cohort
from ..geometric import GCNConv
from ..modules import module_list
from ..mogola.patient_graph import edges_from, nearest_patients
from ..preprocessing import Inputs
from .deep import Deep, Method, masked
from .settings import GraphSettings

MOST_LINKS = 10
# What a patient's nearest neighbour counts for, if their similarity is under the threshold.
FAINT_LINK = 0.2


class PatientGraph(nn.Module):
    """Links a patient to the training patients whose cosine similarity passes a threshold, and to herself.

    The threshold gives the training patients a mean `degree`. With `nearest`, her first link is kept,
    more faintly, below it too. As in MOGOLA, links run one way.
    """

    values: Tensor
    neighbours: Tensor
    weights: Tensor
    own_edges: Tensor
    own_weights: Tensor

    def __init__(self, values: np.ndarray, degree: int, *, nearest: bool = False) -> None:
        super().__init__()
        self.reference, self.threshold = values, -1.0
        self.least_shares = FAINT_LINK * (np.arange(MOST_LINKS) < nearest)
        self.shares = nn.Identity()  # The neighbours' weights pass through it, so that they can be zeroed.
        similarities = np.sort(self.links()[1].ravel())
        self.threshold = max(1e-6, similarities[-min(len(similarities), degree * values.any(axis=1).sum())])
        for name, array in zip(("values", "neighbours", "weights"), (values, *self.links()), strict=True):
            self.register_buffer(name, torch.tensor(array), persistent=False)
        # Kept for training, where picking the edges again would wait for the GPU in each step.
        for name, own in zip(("own_edges", "own_weights"), self._edges(), strict=True):
            self.register_buffer(name, own, persistent=False)

    def links(self, patients: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """[patients, links] row numbers and weights; with no patients, the training patients' own."""
        nearest = nearest_patients(self.reference, MOST_LINKS, patients)
        directions = normalize(self.reference.astype(np.float64))
        own = directions if patients is None else normalize(patients.astype(np.float64))
        weights = np.stack([(own * directions[column]).sum(axis=1) for column in nearest.T], axis=1).astype(
            np.float32
        )
        shares = np.where(weights >= self.threshold, 1, self.least_shares[: weights.shape[1]] * (weights > 0))
        return nearest, (weights * shares).astype(np.float32)

    def edges(self, *new: Tensor) -> tuple[Tensor, Tensor]:
        """The edge index, and weights that sum to one at each node. New patients come after the others."""
        return self._edges(*new) if new else (self.own_edges, self.own_weights)

    def _edges(self, *new: Tensor) -> tuple[Tensor, Tensor]:
        neighbours, weights = (
            torch.cat([own, *new[place::2]]) for place, own in enumerate((self.neighbours, self.weights))
        )
        own = torch.arange(len(neighbours), device=neighbours.device)[:, None]
        weights = nn.functional.normalize(
            nn.functional.pad(self.shares(weights), (1, 0), value=1), p=1
        ).flatten()
        return edges_from(torch.cat([own, neighbours], dim=1))[:, weights > 0], weights[weights > 0]


class Gcn(nn.Module):
    def __init__(self, features: int, depth: int, settings: GraphSettings) -> None:
        super().__init__()
        sizes = [features, *[settings.width] * (depth - 1)]
        self.convolutions = nn.ModuleList(GCNConv(size, settings.width, normalize=False) for size in sizes)
        self.dropout = nn.Dropout(settings.dropout / depth)

    def forward(self, values: Tensor, edges: Tensor, weights: Tensor) -> Tensor:
        for convolution in self.convolutions:
            values = self.dropout(nn.functional.leaky_relu(convolution(values, edges, weights), 0.25))
        return values


class GraphMethod(Method):
    """In training the patients are the graphs' own, and no `links` are given."""

    encoders: Sequence[nn.Module]

    def __init__(self, graphs: Sequence[PatientGraph]) -> None:
        super().__init__()
        self.graphs = module_list(graphs)
        self.sizes = [graph.reference.shape[1] for graph in graphs]

    def forward(self, values: Sequence[Tensor], present: Tensor, *links: Tensor) -> Tensor:
        return self.classify(self.embed(values, present, *links), values, present)

    @abstractmethod
    def classify(self, embeddings: Sequence[Tensor], values: Sequence[Tensor], present: Tensor) -> Tensor: ...

    def embed(self, values: Sequence[Tensor], present: Tensor, *links: Tensor) -> list[Tensor]:
        if links:
            values = [torch.cat([graph.values, own]) for graph, own in zip(self.graphs, values, strict=True)]
        embeddings = [
            encoder(nodes, *graph.edges(*links[2 * layer : 2 * layer + 2]))[-len(present) :]
            for layer, (encoder, graph, nodes) in enumerate(
                zip(self.encoders, self.graphs, self.node_values(values), strict=True)
            )
        ]
        return masked(embeddings, present)

    def mechanisms(self) -> dict[str, list[nn.Module]]:
        return {"neighbours": [graph.shares for graph in self.graphs]}

    def node_values(self, values: Sequence[Tensor]) -> Sequence[Tensor]:
        """The values that each layer's graph is given."""
        return values


@dataclass(kw_only=True, eq=False, repr=False)
class GraphDeep(GraphSettings, Deep):
    """The estimator of a `GraphMethod`."""

    def _make_network(self, training: Cohort) -> Method:
        self.graphs_ = [
            PatientGraph(values, self.degree, nearest=self.nearest)
            for values in self.scaler_.transform(training).values
        ]
        return self.method(self.graphs_, len(self.classes_), self)

    def _context(self, inputs: Inputs) -> tuple[np.ndarray, ...]:
        layers = zip(self.graphs_, inputs.values, strict=True)
        return inputs.present, *(part for graph, values in layers for part in graph.links(values))
