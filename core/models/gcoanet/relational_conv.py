"""GCOA-Net's equation 6: relation-aware message passing."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from .relation import Relation


class RelationalConv(nn.Module):
    """h'(v) = h(v)·W₀ + b + Σ over relations r of the mean of h(u)·Wᵣ over v's neighbours u.

    This is PyG's `RGCNConv`, with its parameter names, for a graph that all patients share.
    It takes and returns one [nodes, patients, width] tensor per layer.
    """

    def __init__(self, width: int, relations: int, *, identity_start: bool, bias: bool = True) -> None:
        super().__init__()
        bound = (3 / width) ** 0.5
        self.root = nn.Parameter(torch.empty(width, width).uniform_(-bound, bound))
        self.weight = nn.Parameter(torch.empty(relations, width, width).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(width)) if bias else None
        if identity_start:
            # A node starts by keeping its own value, which random mixing would bury.
            nn.init.eye_(self.root)

    def forward(
        self,
        states: Sequence[Tensor],
        relations: Sequence[Relation],
        gates: Sequence[Tensor] | None = None,
        values: Sequence[Tensor] | None = None,
    ) -> list[Tensor]:
        """With [nodes, patients, 1] `values`, h is those times [nodes, 1, width] `states`.

        That is the first round's form, in which the weights act once for all patients.
        """

        def times(layer: int, weight: Tensor) -> Tensor:
            return states[layer] @ weight if values is None else values[layer] * (states[layer] @ weight)

        updated = [times(layer, self.root) for layer in range(len(states))]
        if self.bias is not None:
            updated = [each.add_(self.bias) for each in updated]
        for number, (relation, weight) in enumerate(zip(relations, self.weight, strict=True)):
            source, target = relation.source_layer, relation.target_layer
            gate = None if gates is None else gates[number]
            # The mean and Wᵣ commute, so Wᵣ goes on the cheaper side.
            if values is not None or len(states[source]) < len(states[target]):
                updated[target] += relation(times(source, weight), gate)
            else:
                updated[target] += relation(states[source], gate) @ weight
        return updated
