"""MOSGAT (Wu and others, 2024): a GAT for each layer, weighed by confidence and joined by self-attention.

Departures: it trains in one stage, and the self-attention has a residual connection.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ..blocks import Confidence, SelfAttention
from ..geometric import GATConv
from ..modules import module_list
from .deep import layer_loss
from .graphs import GraphDeep, GraphMethod, PatientGraph
from .settings import GraphSettings

HEADS = 4


class Gat(nn.Module):
    def __init__(self, features: int, settings: GraphSettings) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            GATConv(size, settings.width, add_self_loops=False) for size in (features, settings.width)
        )
        self.dropout = nn.Dropout(settings.dropout / 2)

    def forward(self, values: Tensor, edges: Tensor, weights: Tensor) -> Tensor:
        for convolution in self.convolutions:
            values = self.dropout(nn.functional.elu(convolution(values, edges)))
        return values


class MosgatNetwork(GraphMethod):
    def __init__(self, graphs: Sequence[PatientGraph], classes: int, settings: GraphSettings) -> None:
        super().__init__(graphs)
        self.encoders = module_list(Gat(size, settings) for size in self.sizes)
        self.confidences = module_list(Confidence(settings.width, classes) for _ in graphs)
        self.attention = SelfAttention(settings.width, HEADS)
        self.classifier = nn.Linear(len(graphs) * settings.width, classes)

    def classify(self, embeddings: Sequence[Tensor], values: Sequence[Tensor], present: Tensor) -> Tensor:
        joined = torch.cat(
            [each.confidence(own) * own for each, own in zip(self.confidences, embeddings, strict=True)],
            dim=1,
        )
        return self.classifier(joined + self.attention(joined, present))

    def mechanisms(self) -> dict[str, list[nn.Module]]:
        return super().mechanisms() | {
            "confidence": [each.confidence for each in self.confidences],
            "attention": [self.attention],
        }

    def loss(self, values: Sequence[Tensor], present: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
        embeddings = self.embed(values, present)
        own = layer_loss(
            [each.loss(own, truth, weights) for each, own in zip(self.confidences, embeddings, strict=True)],
            present,
        )
        return own + cross_entropy(self.classify(embeddings, values, present), truth, weights)


@dataclass(kw_only=True, eq=False, repr=False)
class Mosgat(GraphDeep):
    method = MosgatNetwork
