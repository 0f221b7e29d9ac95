"""A table of predictions as arrays."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

PROBABILITY = "p:"


@dataclass(frozen=True, eq=False)
class Calls:
    """[calls, classes] probabilities, and each call's true class as a column number."""

    classes: list[str]
    probabilities: np.ndarray
    truth: np.ndarray

    @classmethod
    def from_table(cls, predictions: pd.DataFrame) -> Self:
        """From the columns `label` and `p:<class>`."""
        columns = [name for name in predictions.columns if name.startswith(PROBABILITY)]
        classes = [name.removeprefix(PROBABILITY) for name in columns]
        return cls(
            classes, predictions[columns].to_numpy(), pd.Index(classes).get_indexer(predictions["label"])
        )

    @property
    def predicted(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1)

    @property
    def confidence(self) -> np.ndarray:
        return self.probabilities.max(axis=1)

    @property
    def correct(self) -> np.ndarray:
        return self.predicted == self.truth

    def confusion(self) -> np.ndarray:
        """Counts with true classes in rows and predicted classes in columns."""
        size = len(self.classes)
        return np.bincount(self.truth * size + self.predicted, minlength=size**2).reshape(size, size)
