"""The stack estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from ...cohort.cohort import Cohort
from ...evaluation.splits import deal_folds
from ...evaluation.subsets import layer_subsets, nearest_subset
from ..base import Report, Subset
from ..differentiable import Differentiable
from ..modules import module_list
from ..preprocessing import Inputs, rank_features
from .combiner import Combiner
from .experts import LayerExperts
from .settings import StackSettings

EXPERTS = 2


class StackNetwork(nn.Module):
    def __init__(self, experts: Sequence[LayerExperts], combiner: Combiner) -> None:
        super().__init__()
        self.experts = module_list(experts)
        self.combiner = combiner

    def forward(self, values: Sequence[Tensor], present: Tensor, assigned: Tensor) -> Tensor:
        scores = torch.stack(
            [expert(layer) for expert, layer in zip(self.experts, values, strict=True)], dim=1
        )
        return self.combiner(scores * present[:, :, None, None], assigned)


@dataclass(kw_only=True, eq=False, repr=False)
class Stack(StackSettings, Differentiable[StackNetwork]):
    """Each layer's experts learn from every patient who has the layer, and combiners weigh their scores."""

    def _make_network(self, training: Cohort) -> StackNetwork:
        inputs = self.scaler_.transform(training)
        references = [
            values[measured] for values, measured in zip(inputs.values, inputs.present.T, strict=True)
        ]
        return StackNetwork(
            [LayerExperts(reference, len(self.classes_), self) for reference in references], self._combiner()
        )

    def _context(self, inputs: Inputs) -> tuple[np.ndarray, ...]:
        return inputs.present, nearest_subset(inputs.present, self.network_.combiner.subsets)

    def _fit(self, cohort: Cohort, report: Report) -> Mapping[Subset, pd.DataFrame]:
        inputs, truth = self._learn_scale(cohort), self._codes(cohort.labels)
        present, layers = inputs.present, inputs.measured(truth)
        folds = deal_folds(cohort.samples, self.inner_folds, self.seed)
        scores = np.zeros((*present.shape, EXPERTS, len(self.classes_)), dtype=np.float32)
        for number, (layer, measured) in enumerate(zip(layers, present.T, strict=True)):
            scores[measured, number] = self._cross_fit(*layer, folds[measured])

        self.scaler_ = self.scaler_.keep([rank_features(*layer)[: self.features] for layer in layers])
        self._build(cohort)
        for experts, (_, layer_truth) in zip(self.network_.experts, layers, strict=True):
            experts.fit(layer_truth)
        self.network_.combiner.fit(scores, present, truth)

        held = [folds == fold for fold in np.unique(folds)]
        combiners = [self._combiner().fit(scores[~rows], present[~rows], truth[~rows]) for rows in held]

        def held_out(shown: np.ndarray) -> np.ndarray:
            logits = np.empty((len(cohort), len(self.classes_)))
            for rows, combiner in zip(held, combiners, strict=True):
                assigned = torch.tensor(nearest_subset(present[rows] & shown, combiner.subsets))
                logits[rows] = combiner(torch.tensor(scores[rows] * shown[:, None, None]), assigned).numpy()
            return logits

        return self._by_subset(cohort, present, held_out)

    def _cross_fit(self, values: np.ndarray, truth: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """One layer's scores from experts that chose even their features without the patient scored."""
        scores = np.zeros((len(values), EXPERTS, len(self.classes_)), dtype=np.float32)
        for held in (folds == fold for fold in np.unique(folds)):
            if not held.all():
                chosen = values[:, rank_features(values[~held], truth[~held])[: self.features]]
                experts = LayerExperts(chosen[~held], len(self.classes_), self).fit(truth[~held])
                scores[held] = experts(torch.tensor(chosen[held])).numpy()
        return scores

    def _combiner(self) -> Combiner:
        layers = self.scaler_.layers
        subsets = np.array([np.isin(layers, subset) for subset in layer_subsets(layers)])
        return Combiner(subsets, EXPERTS, len(self.classes_))
