"""The gated multimodal unit (Arevalo and others, 2017).

Departure: the gates are a softmax over the layers present, which for two layers is the paper's z and 1 − z.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from .deep import Deep, Encoders, Method
from .settings import DeepSettings


class GmuNetwork(Method):
    def __init__(self, sizes: Sequence[int], classes: int, settings: DeepSettings) -> None:
        super().__init__()
        self.encoders = Encoders(sizes, settings, nn.Tanh)
        self.gates = nn.Linear(sum(sizes), len(sizes) * settings.width)
        self.classifier = nn.Linear(settings.width, classes)

    def forward(self, values: Sequence[Tensor], present: Tensor) -> Tensor:
        embeddings = torch.stack(self.encoders(values, present), dim=1)
        return self.classifier(
            self.mix(embeddings, self.gates(torch.cat(list(values), dim=1)).view_as(embeddings), present)
        )

    def mechanisms(self) -> dict[str, list[nn.Module]]:
        return {"gate": [self.gates]}

    @staticmethod
    def mix(embeddings: Tensor, gates: Tensor, present: Tensor) -> Tensor:
        """From [patients, layers, width] embeddings and gates."""
        return (gates.masked_fill(~present[:, :, None], -1e9).softmax(dim=1) * embeddings).sum(dim=1)


@dataclass(kw_only=True, eq=False, repr=False)
class Gmu(Deep):
    method = GmuNetwork
