"""GCOA-Net's equations 7 to 10: attention over a layer's nodes, and over the layers."""

import torch
from torch import Tensor, nn


class AttentionPool(nn.Module):
    """Σ α(v)·h(v), with α = softmax(aᵀ tanh(W h(v))) over the items v.

    Takes [items, patients, width] and an optional [items, patients] mask of the items that count.
    Returns the [patients, width] pool and the [items, patients] weights.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, width)
        self.score = nn.Linear(width, 1, bias=False)

    def forward(self, items: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        scores = self.score(torch.tanh(self.project(items))).squeeze(-1)
        if mask is not None:
            scores = scores.masked_fill(~mask, torch.finfo(scores.dtype).min)
        weights = scores.softmax(dim=0)
        return (weights.unsqueeze(-1) * items).sum(dim=0), weights
