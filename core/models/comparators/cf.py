"""CF, from MOGOLA's benchmark: the layers' final representations side by side, and one classifier."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from .deep import Deep, Encoders, Method
from .settings import DeepSettings


class CfNetwork(Method):
    def __init__(self, sizes: Sequence[int], classes: int, settings: DeepSettings) -> None:
        super().__init__()
        self.encoders = Encoders(sizes, settings)
        self.classifier = nn.Linear(len(sizes) * settings.width, classes)

    def forward(self, values: Sequence[Tensor], present: Tensor) -> Tensor:
        return self.classifier(torch.cat(self.encoders(values, present), dim=1))


@dataclass(kw_only=True, eq=False, repr=False)
class Cf(Deep):
    method = CfNetwork
