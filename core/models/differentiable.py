"""Models whose fitted form is a torch module, so that they can be attributed with gradients."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from ..cohort.cohort import Cohort
from .base import Model
from .device import find_device
from .preprocessing import Inputs


@dataclass(kw_only=True, eq=False, repr=False)
class Differentiable[N: nn.Module](Model):
    """`network_(values, *context)` maps one tensor per layer to logits.

    The context holds whatever else belongs to a patient, a row each, starting with her layer mask.
    """

    # The points at which Integrated Gradients takes the slope.
    path_steps: ClassVar[int] = 12

    def patients_per_pass(self) -> int:
        return 2048

    @abstractmethod
    def _make_network(self, training: Cohort) -> N:
        """An untrained network for `scaler_`. What it takes from the cohort stays out of its state dict."""

    def _context(self, inputs: Inputs) -> tuple[np.ndarray, ...]:
        return (inputs.present,)

    def _head(self) -> nn.Module:
        """The module whose input is the embedding. If it is the whole network, the logits stand in."""
        return self.network_

    def embed(self, inputs: Inputs) -> np.ndarray:
        if self._head() is self.network_:
            return super().embed(inputs)
        seen: list[Tensor] = []
        with self._head().register_forward_pre_hook(lambda _, given: seen.append(given[0].flatten(1))):
            self._logits(inputs)
        return torch.cat(seen).cpu().numpy()

    def tensors(self, inputs: Inputs) -> tuple[tuple[Tensor, ...], tuple[Tensor, ...]]:
        """The values and the context, on the network's device."""
        return tuple(map(self._tensor, inputs.values)), tuple(map(self._tensor, self._context(inputs)))

    def passes(self, rows: np.ndarray, copies: int = 1) -> list[np.ndarray]:
        """Row numbers in groups that suit one forward pass, if each patient is run `copies` times."""
        size = max(1, self.patients_per_pass() // copies)
        return [rows[start : start + size] for start in range(0, len(rows), size)]

    def _build(self, training: Cohort) -> None:
        self.device_ = torch.device(find_device(self.device).kind)
        self.network_ = self._make_network(training).to(self.device_).eval()

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.tensor(array, device=self.device_)

    @torch.no_grad()
    def _logits(self, inputs: Inputs) -> np.ndarray:
        logits = [torch.empty(0, len(self.classes_), device=self.device_)]
        for rows in self.passes(np.arange(len(inputs.present))):
            values, context = self.tensors(inputs.rows(rows))
            logits.append(self.network_(values, *context))
        return torch.cat(logits).cpu().numpy().astype(np.float64)

    def _weights(self) -> dict[str, np.ndarray]:
        return {name: tensor.cpu().numpy() for name, tensor in self.network_.state_dict().items()}

    def _restore(self, weights: dict[str, np.ndarray], training: Cohort) -> None:
        self._build(training)
        self._set_weights(weights)

    def _set_weights(self, weights: dict[str, np.ndarray]) -> None:
        self.network_.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})


class MessagePassing[N: nn.Module](Differentiable[N]):
    """It passes messages along `edges_`, rows of the prior graph. A gate on each edge explains it."""

    edges_: pd.DataFrame

    @abstractmethod
    def uses_prior(self) -> bool:
        """Whether messages do travel along those edges, and not along none or rewired ones."""

    @abstractmethod
    def gated_logits(self, inputs: Inputs, gates: Tensor) -> Tensor:
        """The logits with each message scaled by its [edges, patients] gate."""
