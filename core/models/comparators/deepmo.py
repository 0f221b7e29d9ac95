"""DeepMO (Lin and others, 2020): an encoder for each layer, joined at unit length, and a classifying network.

Departure: there is no batch normalisation.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from .deep import Deep, Encoders, Method
from .settings import DeepSettings


class DeepMoNetwork(Method):
    def __init__(self, sizes: Sequence[int], classes: int, settings: DeepSettings) -> None:
        super().__init__()
        width = settings.width
        self.encoders = Encoders(sizes, settings)
        self.classifier = nn.Sequential(
            nn.Linear(len(sizes) * width, width), nn.ReLU(), nn.Linear(width, classes)
        )

    def forward(self, values: Sequence[Tensor], present: Tensor) -> Tensor:
        return self.classifier(self.join(self.encoders(values, present)))

    @staticmethod
    def join(embeddings: Sequence[Tensor]) -> Tensor:
        """Every patient's joined embedding has a mean square of one, however many layers she has."""
        joined = torch.cat(list(embeddings), dim=1)
        return nn.functional.normalize(joined, dim=1) * joined.shape[1] ** 0.5


@dataclass(kw_only=True, eq=False, repr=False)
class DeepMo(Deep):
    method = DeepMoNetwork
