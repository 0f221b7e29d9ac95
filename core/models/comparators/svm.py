"""A support vector machine with an RBF kernel (Cortes and Vapnik, 1995), one class against the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from ..preprocessing import Inputs, kernel_rows
from .classical import Arrays, Classical, joined
from .settings import SvmSettings

COSTS = (1.0, 4.0, 16.0)


@dataclass(kw_only=True, eq=False, repr=False)
class Svm(SvmSettings, Classical):
    def _candidates(self, inputs: Inputs, truth: np.ndarray) -> Iterator[Arrays]:
        rows = kernel_rows(len(truth))
        reference = joined(inputs.rows(rows))
        for arrays in machines(self._kernel(reference, reference), truth[rows], len(self.classes_)):
            yield {**arrays, "reference": reference}

    def _logits(self, inputs: Inputs) -> np.ndarray:
        return (
            self._kernel(joined(inputs), self.arrays_["reference"]) @ self.arrays_["dual"]
            + self.arrays_["bias"]
        )

    def _kernel(self, values: np.ndarray, reference: np.ndarray) -> np.ndarray:
        return rbf_kernel(
            values.astype(np.float64), reference.astype(np.float64), self.gamma / values.shape[1]
        )


def machines(kernel: np.ndarray, truth: np.ndarray, classes: int) -> Iterator[Arrays]:
    """For each cost, the [patients, classes] `dual` weights and the `bias` of a machine for each class."""
    for cost in COSTS:
        dual, bias = np.zeros((len(truth), classes)), np.full(classes, -1.0)
        for target in np.unique(truth):
            machine = SVC(C=cost, kernel="precomputed").fit(kernel, truth == target)
            dual[machine.support_, target], bias[target] = machine.dual_coef_[0], machine.intercept_[0]
        yield {"dual": dual, "bias": bias}
