"""MOGOLA from layers to logits."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ..blocks import SelfAttention, Vcdn
from ..modules import module_list
from .gating import ConfidenceGate
from .graph_encoder import GraphEncoder
from .linked_attention import OmicsLinkedAttention
from .settings import MogolaSettings


class Fusion(nn.Module):
    """What the second stage trains: a gate per layer, the attention across them, and the classifier.

    Every encoder fits its training patients, so they cannot show which layer to trust. `merits` say that.
    """

    merits: Tensor

    def __init__(self, layers: int, classes: int, settings: MogolaSettings) -> None:
        super().__init__()
        width = settings.width
        self.gates = module_list(ConfidenceGate(width, classes) for _ in range(layers))
        self.gated, self.residual = settings.gate, settings.attention_residual
        self.register_buffer("merits", torch.ones(layers), persistent=bool(settings.marker_prior))
        self.attention: nn.Module | None = None
        if settings.fusion == "ola":
            self.attention = OmicsLinkedAttention(layers * width, settings.heads, settings.memory_units)
        elif settings.fusion == "self-attention":
            self.attention = SelfAttention(width, settings.heads)
        self.classifier = (
            LabelSpaceFusion(layers, classes, width)
            if settings.fusion == "vcdn"
            else nn.Linear(layers * width, classes)
        )
        if settings.identity_start and isinstance(self.classifier, nn.Linear):
            # The attention starts nearly alike for all patients, and random weights would drown what differs.
            nn.init.zeros_(self.classifier.weight)
            nn.init.zeros_(self.classifier.bias)

    def forward(self, embeddings: Sequence[Tensor], present: Tensor) -> Tensor:
        return self.classify(self.join(embeddings, present), present)

    def classify(self, joined: Tensor, present: Tensor) -> Tensor:
        if self.attention is not None:
            attended = self.attention(joined, present)
            joined = attended + joined if self.residual else attended
        return self.classifier(joined)

    def join(self, embeddings: Sequence[Tensor], present: Tensor) -> Tensor:
        """Equation 10."""
        return torch.cat([self.weigh(layer, own, present) for layer, own in enumerate(embeddings)], dim=1)

    def weigh(self, layer: int, embedding: Tensor, present: Tensor) -> Tensor:
        """One layer's gated embedding, by its merit against her best layer's; zeros if she lacks it."""
        merits = self.merits * present
        share = merits[:, layer, None] / merits.amax(dim=1, keepdim=True).clamp(min=1e-30)
        return (self.gates[layer](embedding) if self.gated else embedding) * share

    def remember(self, embeddings: Sequence[Tensor], present: Tensor) -> None:
        """Give the attention the training patients, whose column sums it stores."""
        if isinstance(self.attention, OmicsLinkedAttention):
            self.attention.remember(self.join(embeddings, present))


class LabelSpaceFusion(nn.Module):
    """The ablation that classifies each layer by itself and joins the results with VCDN."""

    def __init__(self, layers: int, classes: int, width: int) -> None:
        super().__init__()
        self.heads = module_list(nn.Linear(width, classes, bias=False) for _ in range(layers))
        self.vcdn = Vcdn(layers, classes, width)

    def forward(self, joined: Tensor) -> Tensor:
        # With no bias, the zeros of an absent layer already give uniform probabilities.
        logits = [
            head(own) for head, own in zip(self.heads, joined.chunk(len(self.heads), dim=1), strict=True)
        ]
        return self.vcdn(logits, joined.new_ones(len(joined), len(logits)))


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
