"""moBRCA-net (Choi and Chae, 2023): an embedding for each feature, and attention within each layer.

Departure: each pool is scaled by the root of its size, as in our GCOA-Net.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ..gcoanet.attention import AttentionPool
from ..modules import module_list
from .deep import Deep, Method
from .settings import DeepSettings, MobrcaSettings


class MobrcaNetNetwork(Method):
    def __init__(self, sizes: Sequence[int], classes: int, settings: DeepSettings) -> None:
        super().__init__()
        width = settings.width
        self.embeddings = nn.ParameterList(0.01 * torch.randn(size, 1, width) for size in sizes)
        self.pools = module_list(AttentionPool(width) for _ in sizes)
        self.classifier = nn.Sequential(
            nn.Linear(len(sizes) * width, 4 * width), nn.ReLU(), nn.Linear(4 * width, classes)
        )

    def forward(self, values: Sequence[Tensor], present: Tensor) -> Tensor:
        return self.classifier(torch.cat(self.embed(values), dim=1))

    def mechanisms(self) -> dict[str, list[nn.Module]]:
        return {"attention": [pool.score for pool in self.pools]}

    def embed(self, values: Sequence[Tensor]) -> list[Tensor]:
        layers = zip(self.pools, self.embeddings, values, strict=True)
        return [
            pool(own.T[:, :, None] * vectors, own.new_zeros(1))[0] * len(vectors) ** 0.5
            for pool, vectors, own in layers
        ]


@dataclass(kw_only=True, eq=False, repr=False)
class MobrcaNet(MobrcaSettings, Deep):
    method = MobrcaNetNetwork
    batch_size = 64

    def patients_per_pass(self) -> int:
        return 128
