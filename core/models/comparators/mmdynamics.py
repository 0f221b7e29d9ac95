"""Multimodal Dynamics (Han and others, 2022): sparse gates on features, and a confidence for each layer."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ..blocks import Confidence
from ..modules import module_list
from .deep import Deep, Encoders, Method, layer_loss
from .settings import DeepSettings


class MmDynamicsNetwork(Method):
    def __init__(self, sizes: Sequence[int], classes: int, settings: DeepSettings) -> None:
        super().__init__()
        self.gates = module_list(nn.Sequential(nn.Linear(size, size), nn.Sigmoid()) for size in sizes)
        self.encoders = Encoders(sizes, settings)
        self.confidences = module_list(Confidence(settings.width, classes) for _ in sizes)
        self.classifier = nn.Linear(len(sizes) * settings.width, classes)

    def forward(self, values: Sequence[Tensor], present: Tensor) -> Tensor:
        return self.classify(self.embed(values, present)[0], present)

    def embed(self, values: Sequence[Tensor], present: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """Each layer's embedding, and its gates."""
        gates = [gate(own) for gate, own in zip(self.gates, values, strict=True)]
        return self.encoders([own * gate for own, gate in zip(values, gates, strict=True)], present), gates

    def classify(self, embeddings: Sequence[Tensor], present: Tensor) -> Tensor:
        pairs = zip(self.confidences, embeddings, strict=True)
        return self.classifier(torch.cat([each.confidence(own) * own for each, own in pairs], dim=1))

    def mechanisms(self) -> dict[str, list[nn.Module]]:
        return {"gate": list(self.gates), "confidence": [each.confidence for each in self.confidences]}

    def extra_loss(self, embeddings: Sequence[Tensor], present: Tensor) -> Tensor | float:
        return 0.0

    def loss(self, values: Sequence[Tensor], present: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
        embeddings, gates = self.embed(values, present)
        layers = zip(self.confidences, embeddings, gates, strict=True)
        own = layer_loss(
            [each.loss(embedding, truth, weights) + gate.mean(dim=1) for each, embedding, gate in layers],
            present,
        )
        return (
            own
            + cross_entropy(self.classify(embeddings, present), truth, weights)
            + self.extra_loss(embeddings, present)
        )


@dataclass(kw_only=True, eq=False, repr=False)
class MmDynamics(Deep):
    method = MmDynamicsNetwork
