"""MOGOLA's equations 10 to 19: multi-head Omics-Linked Attention."""

import torch
from torch import Tensor, nn


class OmicsLinkedAttention(nn.Module):
    """Concat over heads e of Norm(zₑ·U_key)·U_val, times U_t, for [patients, features] input.

    Norm is a softmax down the patients (13) and then a division by each row's sum (14), which
    together are softmax(scores − log column sums) along the row. The column sums are those of
    the training patients, stored by `remember`, so a call does not depend on the rest of its batch.
    """

    log_column_sums: Tensor

    def __init__(self, features: int, heads: int, units: int) -> None:
        super().__init__()
        self.heads = heads
        block = -(-features // heads)
        self.padding = block * heads - features
        self.key = nn.Linear(block, units, bias=False)
        self.value = nn.Linear(units, block, bias=False)
        self.transform = nn.Linear(block * heads, features, bias=False)
        self.register_buffer("log_column_sums", torch.zeros(heads, units))

    def forward(self, joined: Tensor, present: Tensor | None = None) -> Tensor:
        scores = self._scores(joined)
        sums = scores.logsumexp(dim=0) if self.training else self.log_column_sums
        return self.transform(self.value((scores - sums).softmax(dim=2)).flatten(1))

    def remember(self, training: Tensor) -> None:
        """Store the training patients' column sums, which predictions use."""
        self.log_column_sums = self._scores(training).logsumexp(dim=0).detach()

    def _scores(self, joined: Tensor) -> Tensor:
        padded = nn.functional.pad(joined, (0, self.padding)) if self.padding else joined
        return self.key(padded.unflatten(1, (self.heads, -1)))
