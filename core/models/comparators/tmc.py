"""Trusted multi-view classification (Han and others, 2021): Dirichlet evidence, joined by Dempster's rule.

Departure: the penalty on evidence for wrong classes has one small weight, and is not annealed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import torch
from torch import Tensor, nn
from torch.distributions import Dirichlet, kl_divergence

from ..modules import module_list
from .deep import Deep, Encoders, Method, layer_loss, masked
from .settings import DeepSettings

WRONG_EVIDENCE = 0.05


class TmcNetwork(Method):
    def __init__(self, sizes: Sequence[int], classes: int, settings: DeepSettings) -> None:
        super().__init__()
        self.encoders = Encoders(sizes, settings)
        self.heads = module_list(
            nn.Sequential(nn.Linear(settings.width, classes), nn.Softplus()) for _ in sizes
        )

    def forward(self, values: Sequence[Tensor], present: Tensor) -> Tensor:
        return torch.log1p(reduce(combine, self.evidence(values, present)))

    def evidence(self, values: Sequence[Tensor], present: Tensor) -> list[Tensor]:
        """An absent layer has none, which is total uncertainty."""
        return masked(
            [head(own) for head, own in zip(self.heads, self.encoders(values, present), strict=True)], present
        )

    def loss(self, values: Sequence[Tensor], present: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
        layers = self.evidence(values, present)
        own = layer_loss([_loss(each, truth) * weights[truth] for each in layers], present)
        return own + (_loss(reduce(combine, layers), truth) * weights[truth]).mean()


def combine(one: Tensor, other: Tensor) -> Tensor:
    """Dempster's rule for beliefs e/S and uncertainties K/S, where S = Σe + K, comes to this in evidence."""
    return one + other + one * other / one.shape[1]


def _loss(evidence: Tensor, truth: Tensor) -> Tensor:
    right = nn.functional.one_hot(truth, evidence.shape[1])
    expected = torch.digamma((evidence + 1).sum(dim=1)) - torch.digamma((evidence * right).sum(dim=1) + 1)
    wrong, flat = (
        Dirichlet(each, validate_args=False)
        for each in (evidence * (1 - right) + 1, torch.ones_like(evidence))
    )
    return expected + WRONG_EVIDENCE * kl_divergence(wrong, flat)


@dataclass(kw_only=True, eq=False, repr=False)
class Tmc(Deep):
    method = TmcNetwork
