"""The base of the deep comparators, and the encoder that most of them start with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ...cohort.cohort import Cohort
from ..base import Report
from ..modules import module_list
from ..training import Network, Patients, Schedule, class_weights, drop_layers, drop_values, train
from .settings import DeepSettings


class Method(nn.Module):
    """Made from the layers' sizes, the number of classes and the settings. An absent layer is all zeros."""

    def loss(self, values: Sequence[Tensor], present: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
        return cross_entropy(self(values, present), truth, weights)

    def mechanisms(self) -> dict[str, list[nn.Module]]:
        """See `Network.modules`."""
        return {}


class Encoders(nn.Module):
    """A perceptron for each layer. It gives [patients, width] embeddings, zero where the layer is absent."""

    def __init__(
        self, sizes: Sequence[int], settings: DeepSettings, activation: Callable[[], nn.Module] = nn.ReLU
    ) -> None:
        super().__init__()
        self.layers = module_list(
            nn.Sequential(nn.Linear(size, settings.width), activation(), nn.Dropout(settings.dropout))
            for size in sizes
        )

    def forward(self, values: Sequence[Tensor], present: Tensor) -> list[Tensor]:
        return masked([layer(own) for layer, own in zip(self.layers, values, strict=True)], present)


def masked(layers: Sequence[Tensor], present: Tensor) -> list[Tensor]:
    """Each layer's tensor, with zeros for the patients who lack it."""
    return [layer * shown[:, None] for layer, shown in zip(layers, present.T, strict=True)]


def layer_loss(losses: Sequence[Tensor], present: Tensor) -> Tensor:
    """The sum over layers of their patients' mean loss, leaving out those who lack the layer."""
    return (torch.stack(list(losses), dim=1) * present).mean(dim=0).sum()


@dataclass(kw_only=True, eq=False, repr=False)
class Deep(DeepSettings, Network[Method]):
    """All share one feature selection, regularisation and early stopping, so that only the method differs."""

    method: ClassVar[Any]
    averaging: ClassVar[float] = 0.8
    batch_size: ClassVar[int | None] = None

    def _choose_features(self, ranked: list[np.ndarray], training: Cohort) -> list[np.ndarray]:
        return [order[: self.features] for order in ranked]

    def _make_network(self, training: Cohort) -> Method:
        return self.method(self.scaler_.sizes, len(self.classes_), self)

    def modules(self) -> dict[str, list[nn.Module]]:
        return self.network_.mechanisms()

    def _train(self, training: Patients, validation: Patients | None, report: Report) -> None:
        network = self.network_
        weights = class_weights(training.truth, len(self.classes_), self.class_balance)

        def loss(rows: Tensor) -> Tensor:
            present = drop_layers(training.context[0][rows], self.layer_masking)
            values = masked([drop_values(layer[rows], self.dropout) for layer in training.values], present)
            return network.loss(values, present, training.truth[rows], weights)

        def validation_loss(averaged: Method) -> Tensor:
            assert validation is not None
            return cross_entropy(averaged(validation.values, *validation.context), validation.truth, weights)

        schedule = Schedule.of(self)
        train(network, loss, validation_loss, patients=len(training.truth), schedule=schedule, report=report)
