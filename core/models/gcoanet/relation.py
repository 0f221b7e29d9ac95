"""One relation of the graph that every patient shares, as a sparse matrix."""

import warnings
from typing import Any

import torch
from torch import Tensor, nn


class Relation(nn.Module):
    """Edges from the nodes of one layer to those of another, given as node numbers within each.

    Activations are [nodes, patients, width]. Read as [nodes, patients × width], one CSR product
    passes the messages of a whole batch, and in training no tensor has a row per edge and patient.
    """

    mean: Tensor
    mean_transposed: Tensor
    sources: Tensor
    targets: Tensor
    source_degree: Tensor
    target_degree: Tensor

    def __init__(
        self, layers: tuple[int, int], sizes: tuple[int, int], sources: Tensor, targets: Tensor
    ) -> None:
        super().__init__()
        self.source_layer, self.target_layer = layers
        self.edges = len(sources)
        source_degree = torch.bincount(sources, minlength=sizes[0])
        target_degree = torch.bincount(targets, minlength=sizes[1])
        by_target = torch.argsort(targets * sizes[0] + sources)
        by_source = torch.argsort(sources * sizes[1] + targets)
        share = 1 / target_degree[targets]
        buffers = {
            "mean": _csr(_starts(target_degree), sources[by_target], share[by_target], (sizes[1], sizes[0])),
            "mean_transposed": _csr(_starts(source_degree), targets[by_source], share[by_source], sizes),
            "sources": sources,
            "targets": targets,
            "source_degree": source_degree.float(),
            "target_degree": target_degree.float(),
        }
        for name, buffer in buffers.items():
            self.register_buffer(name, buffer, persistent=False)

    def forward(self, source: Tensor, gates: Tensor | None = None) -> Tensor:
        """Each target's mean over its neighbours. [edges, patients] `gates` scale the messages."""
        if gates is None:
            return _NeighbourMean.apply(source.flatten(1), self).unflatten(1, source.shape[1:])
        messages = (
            source.index_select(0, self.sources)
            * (gates / self.target_degree[self.targets, None])[:, :, None]
        )
        return source.new_zeros(len(self.target_degree), *source.shape[1:]).index_add_(
            0, self.targets, messages
        )

    def roughness(self, source: Tensor, target: Tensor) -> Tensor:
        """Equation 12: the mean of ‖h(u) − h(v)‖² over edges and patients, as Σ deg·‖h‖² − 2⟨h, Ah⟩."""
        total = self.source_degree @ source.square().sum((1, 2))
        total = total + self.target_degree @ (target * torch.sub(target, self(source), alpha=2)).sum((1, 2))
        return total / (self.edges * source.shape[1])


class _NeighbourMean(torch.autograd.Function):
    """The sparse product, with a stored transpose: torch would build one in every backward pass."""

    @staticmethod
    def forward(ctx: Any, source: Tensor, relation: Relation) -> Tensor:
        ctx.relation = relation
        return _product(relation.mean, source.detach())

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _product(ctx.relation.mean_transposed, gradient.contiguous()), None


def _product(matrix: Tensor, dense: Tensor) -> Tensor:
    """`matrix @ dense` as weighted bags of rows, which PyTorch does several times faster."""
    starts, weights = matrix.crow_indices(), matrix.values()
    return nn.functional.embedding_bag(
        matrix.col_indices(), dense, starts, mode="sum", per_sample_weights=weights, include_last_offset=True
    )


def _starts(degree: Tensor) -> Tensor:
    return nn.functional.pad(degree.cumsum(0), (1, 0))


def _csr(starts: Tensor, columns: Tensor, values: Tensor, shape: tuple[int, ...]) -> Tensor:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")
        return torch.sparse_csr_tensor(starts.int(), columns.int(), values, shape, check_invariants=False)
