"""GCOA-Net's equations 7 to 10: attention over a layer's nodes, and over the layers."""

from torch import Tensor, nn

from .tanh import tanh


class AttentionPool(nn.Module):
    """Σ α(v)·h(v), with α = softmax(aᵀ tanh(W h(v)) + offset(v)) over the items v.

    Takes [items, patients, width] and [items, patients or 1] offsets, which can favour or exclude an item.
    Returns the [patients, width] pool and the [items, patients] weights.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, width)
        self.score = nn.Linear(width, 1, bias=False)

    def forward(self, items: Tensor, offsets: Tensor) -> tuple[Tensor, Tensor]:
        weights = self.scores(items, offsets).softmax(dim=0)
        return (weights.unsqueeze(-1) * items).sum(dim=0), weights

    def scores(self, items: Tensor, offsets: Tensor) -> Tensor:
        return self.score(tanh((items @ self.project.weight.T).add_(self.project.bias))).squeeze(-1) + offsets
