"""MOGOLA from layers to logits."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ..modules import module_list
from .gating import ConfidenceGate
from .graph_encoder import GraphEncoder
from .linked_attention import OmicsLinkedAttention
from .settings import MogolaSettings


class Fusion(nn.Module):
    """What the second stage trains: a gate per layer, the attention across them, and the classifier."""

    def __init__(self, layers: int, classes: int, settings: MogolaSettings) -> None:
        super().__init__()
        self.gates = module_list(ConfidenceGate(settings.width, classes) for _ in range(layers))
        self.attention = OmicsLinkedAttention(layers * settings.width, settings.heads, settings.memory_units)
        self.residual = settings.attention_residual
        self.classifier = nn.Linear(layers * settings.width, classes)

    def forward(self, embeddings: Sequence[Tensor], present: Tensor) -> Tensor:
        joined = self.join(embeddings, present)
        attended = self.attention(joined)
        return self.classifier(attended + joined if self.residual else attended)

    def join(self, embeddings: Sequence[Tensor], present: Tensor) -> Tensor:
        """Equation 10, with zeros for a layer that the patient lacks."""
        layers = zip(self.gates, embeddings, present.T, strict=True)
        return torch.cat([gate(embedding) * shown[:, None] for gate, embedding, shown in layers], dim=1)


class MogolaNetwork(nn.Module):
    """An encoder for each layer's training patients, and their fusion."""

    def __init__(self, references: Sequence[np.ndarray], classes: int, settings: MogolaSettings) -> None:
        super().__init__()
        self.encoders = module_list(GraphEncoder(reference, classes, settings) for reference in references)
        self.fusion = Fusion(len(references), classes, settings)

    def forward(self, values: Sequence[Tensor], present: Tensor, *neighbours: Tensor) -> Tensor:
        return self.fusion(self.embed(values, neighbours), present)

    def embed(self, values: Sequence[Tensor], neighbours: Sequence[Tensor]) -> list[Tensor]:
        return [encoder(*layer) for encoder, *layer in zip(self.encoders, values, neighbours, strict=True)]
