"""CLCLSA (Zhao and others, 2024): Multimodal Dynamics, with layer completion and a contrastive loss.

Departure: one small network for each pair of layers completes embeddings, in place of an autoencoder.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

from torch import Tensor, nn

from ..modules import module_list
from .deep import Deep
from .mmdynamics import MmDynamicsNetwork
from .settings import DeepSettings

COMPLETION, CONTRAST, ENTROPY = 0.1, 0.01, 9.0


class ClclsaNetwork(MmDynamicsNetwork):
    def __init__(self, sizes: Sequence[int], classes: int, settings: DeepSettings) -> None:
        super().__init__(sizes, classes, settings)
        width, self.pairs = settings.width, list(permutations(range(len(sizes)), 2))
        self.translators = module_list(
            nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)) for _ in self.pairs
        )

    def classify(self, embeddings: Sequence[Tensor], present: Tensor) -> Tensor:
        return super().classify(self.complete(embeddings, present), present)

    def complete(self, embeddings: Sequence[Tensor], present: Tensor) -> list[Tensor]:
        """An absent layer's embedding is the mean of what the present ones predict for it."""
        completed, shares = list(embeddings), present / present.sum(dim=1, keepdim=True).clamp(min=1)
        for (source, target), translate in zip(self.pairs, self.translators, strict=True):
            share = shares[:, source] * ~present[:, target]
            completed[target] = completed[target] + translate(embeddings[source]) * share[:, None]
        return completed

    def mechanisms(self) -> dict[str, list[nn.Module]]:
        return super().mechanisms() | {"completion": list(self.translators)}

    def extra_loss(self, embeddings: Sequence[Tensor], present: Tensor) -> Tensor | float:
        total: Tensor | float = 0.0
        for (source, target), translate in zip(self.pairs, self.translators, strict=True):
            both, one, other = present[:, [source, target]].all(dim=1), embeddings[source], embeddings[target]
            total = (
                total + COMPLETION * ((translate(one) - other.detach()).square().mean(dim=1) * both).mean()
            )
            total = total + CONTRAST * contrast(one, other, both) / 2
        return total


def contrast(one: Tensor, other: Tensor, both: Tensor) -> Tensor:
    """Minus the mutual information of two softmaxed embeddings, less a multiple of their entropies."""
    joint = (one.softmax(dim=1) * both[:, None]).T @ other.softmax(dim=1) + 1e-9
    joint = (joint + joint.T) / (2 * joint.sum())
    margins = joint.sum(dim=0).log()
    return -(joint * (joint.log() - (1 + ENTROPY) * (margins + margins[:, None]))).sum()


@dataclass(kw_only=True, eq=False, repr=False)
class Clclsa(Deep):
    method = ClclsaNetwork
