"""tanh(x) as 2σ(2x) − 1. PyTorch's own is slower on a CPU: see docs/speed.md for what this buys."""

from typing import Any

import torch
from torch import Tensor


class _Tanh(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor) -> Tensor:
        result = values.mul(2).sigmoid_().mul_(2).sub_(1)
        ctx.save_for_backward(result)
        return result

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        return torch.ops.aten.tanh_backward(gradient, *ctx.saved_tensors)


def tanh(values: Tensor) -> Tensor:
    return values.tanh() if values.is_cuda else _Tanh.apply(values)
