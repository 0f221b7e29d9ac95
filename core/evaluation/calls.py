"""A table of predictions as arrays."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

PROBABILITY = "p:"
_CONTROL = re.compile(r"(?i)control|normal|healthy|negative|^(no|non|nc|ctrl|wt)\b")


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
        """The column number of each call's likeliest class."""
        return self.probabilities.argmax(axis=1)

    @property
    def confidence(self) -> np.ndarray:
        return self.probabilities.max(axis=1)

    @property
    def correct(self) -> np.ndarray:
        return self.predicted == self.truth

    @property
    def positive(self) -> int:
        """Of two classes, the one that F1 is about: the last, unless its name says that it is the control."""
        last_is_control = _CONTROL.search(self.classes[-1]) and not _CONTROL.search(self.classes[0])
        return 0 if last_is_control else 1

    def claims(self, name: str | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities stated for a class, or else for the calls, and whether each came true."""
        if name is None:
            return self.confidence, self.correct
        return self.probabilities[:, self.classes.index(name)], self.truth == self.classes.index(name)

    def rows(self, rows: np.ndarray) -> Self:
        """Only these calls."""
        return replace(self, probabilities=self.probabilities[rows], truth=self.truth[rows])

    def confusion(self) -> np.ndarray:
        """Counts with true classes in rows and predicted classes in columns."""
        size = len(self.classes)
        return np.bincount(self.truth * size + self.predicted, minlength=size**2).reshape(size, size)
