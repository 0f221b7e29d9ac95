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
from ..preprocessing import Inputs, class_separation, relative_strength, take_turns
from .combiner import Combiner
from .experts import EXPERTS, LayerExperts, teacher_logits
from .settings import StackSettings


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

    path_steps = 4  # Its kernels are wide, so the slope hardly bends.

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
        present, folds = inputs.present, deal_folds(cohort.samples, self.inner_folds, self.seed)
        held = [folds == fold for fold in np.unique(folds)]
        separations = _separations(inputs, truth)
        columns = [np.sort(kept) for kept in self._best_features(separations)]
        self.scaler_ = self.scaler_.keep(columns)
        self._build(cohort)
        self._fit_experts(self.network_.experts, inputs.columns(columns), truth, separations, columns)

        scores = np.zeros((*present.shape, EXPERTS, len(self.classes_)), dtype=np.float32)
        for rows in held:
            scores[rows] = self._cross_fit(inputs.rows(~rows), truth[~rows], inputs.rows(rows))
        self.network_.combiner.fit(scores, present, truth, self.class_padding)

        combiners = [
            self._combiner().fit(scores[~rows], present[~rows], truth[~rows], self.class_padding)
            for rows in held
        ]

        def held_out(shown: np.ndarray) -> np.ndarray:
            logits = np.empty((len(cohort), len(self.classes_)))
            for rows, combiner in zip(held, combiners, strict=True):
                assigned = torch.tensor(nearest_subset(present[rows] & shown, combiner.subsets))
                logits[rows] = combiner(torch.tensor(scores[rows] * shown[:, None, None]), assigned).numpy()
            return logits

        return self._by_subset(cohort, present, held_out)

    def _best_features(self, separations: Sequence[np.ndarray]) -> list[np.ndarray]:
        return [take_turns(each)[: self.features] if len(each) else np.arange(1) for each in separations]

    def _fit_experts(
        self,
        experts: Sequence[LayerExperts],
        inputs: Inputs,
        truth: np.ndarray,
        separations: Sequence[np.ndarray],
        columns: Sequence[np.ndarray],
    ) -> None:
        """`inputs` has only the `columns`, and `separations` every feature."""
        kept = {n: each[:, columns[n]] for n, each in enumerate(separations) if len(each)}
        strengths = {n: relative_strength(each) for n, each in kept.items()}
        teacher = teacher_logits(
            [inputs.values[n] for n in kept],
            [each.max() * strengths[n] for n, each in kept.items()],
            truth,
            len(self.classes_),
            self.linear_penalty,
        )
        for n, strength in strengths.items():
            has = inputs.present[:, n]
            experts[n].fit(inputs.values[n][has], truth[has], strength, teacher[has])

    def _cross_fit(self, training: Inputs, truth: np.ndarray, held: Inputs) -> np.ndarray:
        """Scores of the held patients, from experts that chose even their features without them.

        The kernels keep the penalties that the whole training fold chose, which spares most of their time.
        """
        columns = self._best_features(separations := _separations(training, truth))
        training, held = training.columns(columns), held.columns(columns)
        experts = [LayerExperts(values, len(self.classes_), self) for values, _ in training.measured(truth)]
        for own, whole in zip(experts, self.network_.experts, strict=True):
            own.kernel.penalty, own.student.penalty = whole.kernel.penalty, whole.student.penalty
        self._fit_experts(experts, training, truth, separations, columns)
        scores = [layer(torch.tensor(values)) for layer, values in zip(experts, held.values, strict=True)]
        return torch.stack(scores, dim=1).numpy() * held.present[:, :, None, None]

    @torch.no_grad()
    def ablated(self, inputs: Inputs, layer: int) -> np.ndarray:
        values, (present, assigned) = self.tensors(inputs)
        experts, weights = self.network_.experts[layer], self.network_.combiner.weight[assigned, layer]
        changes = (experts.ablated(values[layer]) - experts(values[layer])[:, None]).flatten(2)
        changes = changes @ weights.flatten(1, 2) * present[:, layer, None, None]
        return self._logits(inputs)[:, None] + changes.cpu().numpy()

    def _head(self) -> nn.Module:
        return self.network_.combiner

    def _combiner(self) -> Combiner:
        layers = self.scaler_.layers
        subsets = np.array([np.isin(layers, subset) for subset in layer_subsets(layers)])
        return Combiner(subsets, EXPERTS, len(self.classes_))


def _separations(inputs: Inputs, truth: np.ndarray) -> list[np.ndarray]:
    """[classes, features] for each layer. One that nobody has is empty."""
    return [
        class_separation(values, classes) if len(classes) else values
        for values, classes in inputs.measured(truth)
    ]
