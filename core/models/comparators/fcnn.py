"""A fully connected network with two hidden layers, on the joined layers."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from .deep import Deep, Method
from .settings import DeepSettings


class FcnnNetwork(Method):
    def __init__(self, sizes: Sequence[int], classes: int, settings: DeepSettings) -> None:
        super().__init__()
        width, dropout = settings.width, nn.Dropout(settings.dropout)
        self.layers = nn.Sequential(
            nn.Linear(sum(sizes), 2 * width),
            nn.ReLU(),
            dropout,
            nn.Linear(2 * width, width),
            nn.ReLU(),
            nn.Linear(width, classes),
        )

    def forward(self, values: Sequence[Tensor], present: Tensor) -> Tensor:
        return self.layers(torch.cat(list(values), dim=1))


@dataclass(kw_only=True, eq=False, repr=False)
class Fcnn(Deep):
    method = FcnnNetwork
