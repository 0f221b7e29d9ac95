"""GCOA-Net from node values to logits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ..modules import module_list
from .attention import AttentionPool
from .relation import Relation
from .relational_conv import RelationalConv
from .settings import GcoaNetSettings
from .tanh import tanh

# The scaled readout sums about √n embeddings, so small ones keep the first logits small. They also leave
# little of the random start in the attributions.
EMBEDDING_SCALE = 0.001


@dataclass(frozen=True, eq=False)
class Pass:
    """What one forward pass found. Attention is [nodes, patients] per layer, and [layers, patients]."""

    logits: Tensor
    states: list[Tensor]
    node_attention: list[Tensor]
    layer_attention: Tensor


class GcoaNetwork(nn.Module):
    """Embed each node's value, pass messages, pool each layer's nodes, pool the layers, classify."""

    def __init__(
        self, sizes: Sequence[int], relations: Sequence[Relation], classes: int, settings: GcoaNetSettings
    ) -> None:
        super().__init__()
        width = settings.width
        self.relations = module_list(relations)
        self.embeddings = nn.ParameterList(
            torch.randn(size, 1, width) * EMBEDDING_SCALE
            if settings.node_identity
            else torch.randn(1, 1, width)
            for size in sizes
        )
        self.convolutions = module_list(
            RelationalConv(width, len(relations), identity_start=settings.scaled_readout, bias=settings.bias)
            for _ in range(settings.depth)
        )
        self.activation: Callable[[Tensor], Tensor] = tanh if settings.activation == "tanh" else torch.relu
        self.readouts = module_list(AttentionPool(width) for _ in sizes)
        self.salience = nn.ParameterList(torch.zeros(size, 1) for size in sizes)
        self.salience_scale = 1 if settings.node_identity else 0
        self.scales = [size**0.5 if settings.scaled_readout else 1.0 for size in sizes]
        self.fusion = AttentionPool(width)
        self.classifier = nn.Sequential(nn.Dropout(settings.dropout), nn.Linear(width, classes))
        self.input_dropout = nn.Dropout(settings.input_dropout)

    def forward(
        self, values: Sequence[Tensor], present: Tensor, gates: Sequence[Tensor] | None = None
    ) -> Tensor:
        return self.trace(values, present, gates).logits

    def trace(self, values: Sequence[Tensor], present: Tensor, gates: Sequence[Tensor] | None = None) -> Pass:
        """An absent layer's values are zero and it is left out of the attention over layers."""
        states = list(self.embeddings) if self.convolutions else self.embed(values, present)
        for done, convolution in enumerate(self.convolutions):
            sums = convolution(
                states, self.relations, gates, None if done else self._by_node(values, present)
            )
            states = list(map(self.activation, sums))
        pools = [self.readouts[layer](state, self.offsets(layer)) for layer, state in enumerate(states)]
        logits, layer_attention = self.classify([pool for pool, _ in pools], present)
        return Pass(logits, states, [weights for _, weights in pools], layer_attention)

    def roughness(self, states: Sequence[Tensor]) -> Tensor | float:
        """Equation 12. A gene–CpG edge passes messages both ways but is penalised once."""
        once = [each for each in self.relations if each.penalised]
        return sum(each.roughness(states[each.source_layer], states[each.target_layer]) for each in once)

    def embed(self, values: Sequence[Tensor], present: Tensor) -> list[Tensor]:
        """[nodes, patients, width] for each layer: a node's embedding times the patient's value."""
        return list(map(torch.mul, self._by_node(values, present), self.embeddings, strict=True))

    def _by_node(self, values: Sequence[Tensor], present: Tensor) -> list[Tensor]:
        return [
            (self.input_dropout(layer) * shown[:, None]).T.contiguous().unsqueeze(-1)
            for layer, shown in zip(values, present.T, strict=True)
        ]

    def offsets(self, layer: int) -> Tensor:
        """What is added to the attention scores of a layer's nodes."""
        return self.salience[layer] * self.salience_scale

    def classify(self, pools: Sequence[Tensor], present: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, and the attention over layers."""
        layers = torch.stack([pool * scale for pool, scale in zip(pools, self.scales, strict=True)])
        fused, attention = self.fusion(layers, ~present.T * torch.finfo(layers.dtype).min)
        return self.classifier(fused), attention

    @torch.no_grad()
    def favour(self, layer: int, odds: Tensor) -> None:
        """Start the attention over a layer's nodes in proportion to these positive numbers."""
        self.salience[layer].copy_((odds.log() - odds.log().mean())[:, None])
