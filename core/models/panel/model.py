"""The panel estimator."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from ...cohort.cohort import Cohort
from ...common.errors import InputError
from ...common.wording import counted
from ...evaluation.calls import PROBABILITY
from ..base import Report, Subset
from ..logistic.model import Linear
from ..stack.model import Stack
from ..twins import twin_logits
from .selection import forward_selection, ridge
from .settings import PanelSettings
from .wishes import FEATURE, candidates

# The sizes that are tested beside the panel's own. Size zero stands for the teacher.
SIZES = (*range(1, 11), 12, 15, 20, 25, 30, 40, 50)


@dataclass(kw_only=True, eq=False, repr=False)
class Panel(PanelSettings, Linear):
    """A linear model of a few features, which are chosen one by one to give the stack's logits.

    Logits say how typical of each class a patient is, so they teach a small model more than labels do.
    """

    def _fit(self, cohort: Cohort, report: Report) -> Mapping[Subset, pd.DataFrame]:
        allowed = candidates(cohort, self)

        def learn(model: Self, training: Cohort, held: Cohort | None) -> None:
            model._learn(training, allowed)

        return twin_logits(self, cohort, self.inner_folds, learn)

    def _learn(self, training: Cohort, allowed: pd.DataFrame) -> None:
        self.teacher_ = Stack(seed=self.seed, device="cpu").fit(training.measured())
        values, self.whole_scaler_ = np.hstack(self._learn_scale(training).values), self.scaler_
        features = pd.concat(self.scaler_.moments, names=FEATURE).assign(column=range(values.shape[1]))
        if (options := features.join(allowed, how="inner")).empty:
            raise InputError("No feature that the panel may take varies among the training patients.")
        logits = self.teacher_._logits(self.teacher_.scaler_.transform(training))
        self.targets_ = logits - logits.mean(axis=1, keepdims=True)
        order = forward_selection(
            values[:, options["column"]],
            self.targets_,
            min(len(options), max(self.size, *SIZES)),
            self.penalty,
            options["price"].to_numpy(),
            options["required"].to_numpy(),
        )
        self.path_ = options.iloc[order]
        self.path_values_ = values[:, self.path_["column"]]
        if len(order) < self.size:
            self.notes_.append(f"The panel had only {counted(len(order), 'feature(s)')} to choose from.")
        columns = self.path_["column"].to_numpy()[: self.size]
        kept = np.split(np.isin(np.arange(values.shape[1]), columns), np.cumsum(self.scaler_.sizes)[:-1])
        self.scaler_ = self.scaler_.keep(list(map(np.flatnonzero, kept)))
        weight, bias = self._coefficients(self.size)
        self._restore({"linear.weight": weight[:, np.argsort(columns)], "linear.bias": bias}, training)

    def _coefficients(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        return ridge(self.path_values_[:, :size], self.targets_, self.penalty)

    def own_tables(self, test: Cohort | None) -> dict[str, pd.DataFrame]:
        members = self.path_[["price"]].reset_index().assign(rank=range(1, len(self.path_) + 1))
        if test is None:
            return {"members": members, "formula": self._formula()}
        return {"members": members, "sizes": self._sizes(test.measured(self.teacher_.scaler_.layers))}

    def _formula(self) -> pd.DataFrame:
        """Each member's mean, spread and calibrated coefficients, and last the intercepts."""
        weight, bias = self._coefficients(self.size)
        temperature = self.patient_temperatures(np.ones((1, len(self.scaler_.layers)), bool))[0]
        numbers = pd.DataFrame(np.vstack([weight.T, bias]) / temperature, columns=self.classes_)
        members = self.path_[["mean", "sd"]][: self.size].reset_index()
        return pd.concat([members, numbers.add_prefix("coefficient:")], axis=1)

    def _sizes(self, test: Cohort) -> pd.DataFrame:
        """The test patients' uncalibrated probabilities from the first so many features of the path."""
        values = np.hstack(self.whole_scaler_.transform(test).values)[:, self.path_["column"]]
        logits = {0: self.teacher_.decision_function(test)}
        for size in sorted({min(size, len(self.path_)) for size in (*SIZES, self.size)}):
            weight, bias = self._coefficients(size)
            logits[size] = values[:, :size] @ weight.T + bias
        tables = {
            size: pd.DataFrame(softmax(each, axis=1), test.ids, self.classes_)
            for size, each in logits.items()
        }
        return pd.concat(tables, names=["size", "sample"]).add_prefix(PROBABILITY).reset_index()
