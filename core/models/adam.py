"""PyTorch's Adam, through its function.

The class `torch.optim.Adam` asks the graphics card for its stream at each step, even for weights on the CPU.
That starts CUDA in every process, and fails if the card is full: just when the CPU has to take over.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.optim.adam import adam


class Adam:
    def __init__(self, parameters: Sequence[Tensor], learning_rate: float, weight_decay: float) -> None:
        self.learning_rate, self.weight_decay = learning_rate, weight_decay
        self.means = {each: torch.zeros_like(each) for each in parameters}
        self.squares = {each: torch.zeros_like(each) for each in parameters}
        self.steps = {each: torch.zeros((), device=each.device) for each in parameters}

    @torch.no_grad()
    def step(self) -> None:
        """Move each parameter that has a gradient."""
        gradients = {each: each.grad for each in self.steps if each.grad is not None}
        adam(
            params=list(gradients),
            grads=list(gradients.values()),
            exp_avgs=[self.means[each] for each in gradients],
            exp_avg_sqs=[self.squares[each] for each in gradients],
            max_exp_avg_sqs=[],
            state_steps=[self.steps[each] for each in gradients],
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=self.learning_rate,
            weight_decay=self.weight_decay,
            eps=1e-8,
            maximize=False,
        )
