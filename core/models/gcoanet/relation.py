"""One relation of the graph that every patient shares."""

from typing import Any

import torch
from torch import Tensor, nn


class Neighbours(nn.Module):
    """Each node's neighbours, and a weight for each: a sparse matrix, row by row."""

    starts: Tensor
    nodes: Tensor
    weights: Tensor
    degree: Tensor

    def __init__(self, size: int, owners: Tensor, nodes: Tensor, weights: Tensor) -> None:
        super().__init__()
        degree = torch.bincount(owners, minlength=size)
        order = torch.argsort(owners * (nodes.max() + 1) + nodes)
        buffers = {
            "starts": (degree.cumsum(0) - degree).int(),
            "nodes": nodes[order].int(),
            "weights": weights[order],
            "degree": degree,
        }
        for name, buffer in buffers.items():
            self.register_buffer(name, buffer, persistent=False)

    def forward(self, states: Tensor, *, weighted: bool = True) -> Tensor:
        """Each node's sum over its neighbours. As bags of rows this is several times faster than `@`."""
        sums = nn.functional.embedding_bag(
            self.nodes,
            states.detach().contiguous().flatten(1),
            self.starts,
            mode="sum",
            per_sample_weights=self.weights if weighted else None,
        )
        return sums.unflatten(1, states.shape[1:])


class Relation(nn.Module):
    """Edges from the nodes of one layer to those of another, given as node numbers within each.

    Activations are [nodes, patients, width]. Read as [nodes, patients × width], one sparse product
    passes the messages of a whole batch, and in training no tensor has a row per edge and patient.
    """

    sources: Tensor
    targets: Tensor
    shares: Tensor

    def __init__(
        self,
        layers: tuple[int, int],
        sizes: tuple[int, int],
        sources: Tensor,
        targets: Tensor,
        weights: Tensor | None = None,
        *,
        penalised: bool = True,
    ) -> None:
        """With `weights` up to one the mean is a weighted one, and is fainter where they add up to less."""
        super().__init__()
        self.source_layer, self.target_layer = layers
        self.penalised = penalised
        self.register_buffer("sources", sources, persistent=False)
        self.register_buffer("targets", targets, persistent=False)
        weights = torch.ones(len(sources)) if weights is None else weights
        shares = weights / torch.bincount(targets, weights).clamp(min=1)[targets]
        self.register_buffer("shares", shares, persistent=False)
        self.incoming = Neighbours(sizes[1], targets, sources, shares)
        self.outgoing = Neighbours(sizes[0], sources, targets, shares)

    def forward(self, source: Tensor, gates: Tensor | None = None) -> Tensor:
        """Each target's mean over its neighbours. [edges, patients] `gates` scale the messages."""
        if gates is None:
            return _NeighbourMean.apply(source, self)
        messages = source.index_select(0, self.sources) * (gates * self.shares[:, None])[:, :, None]
        sums = source.new_zeros(len(self.incoming.degree), *source.shape[1:])
        return sums.index_add_(0, self.targets, messages)

    def roughness(self, source: Tensor, target: Tensor) -> Tensor:
        """Equation 12: the mean of ‖h(u) − h(v)‖² over edges and patients.

        The sum is ⟨h, Lh⟩ for the Laplacian L. Its gradient is 2Lh, so Lh serves the backward pass too.
        """
        total = source.new_zeros(())
        for own, other, neighbours in (source, target, self.outgoing), (target, source, self.incoming):
            degree = neighbours.degree.to(own.dtype)[:, None, None]
            pull = neighbours(other, weighted=False).addcmul_(own.detach(), degree, value=-1)
            total = total - own.flatten() @ pull.flatten()
        return (2 * total - total.detach()) / (len(self.sources) * source.shape[1])


class _NeighbourMean(torch.autograd.Function):
    """The sparse product, with a stored transpose: torch would build one in every backward pass."""

    @staticmethod
    def forward(ctx: Any, source: Tensor, relation: Relation) -> Tensor:
        ctx.relation = relation
        return relation.incoming(source)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return ctx.relation.outgoing(gradient), None
