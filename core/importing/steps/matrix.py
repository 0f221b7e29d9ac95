"""A layer's values with samples in rows, and whatever text the file had about either side."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from ..grid import Stated


@dataclass(frozen=True, eq=False)
class Matrix:
    """[samples, features] values. Names may repeat. `named_by` is the column that names the file's rows.

    `genes` is what the file says each feature belongs to, where its name does not tell. With `numbered`, the
    names are numbers that stand for no gene. `controls` is each sample's mean of its control probes, and
    `apart` names the items of `about_samples` that were numbers.
    """

    file: str
    samples: list[str]
    features: list[str]
    values: np.ndarray
    orientation: str
    named_by: str = ""
    about_samples: dict[str, list[str]] = field(default_factory=dict)
    about_features: pd.DataFrame = field(default_factory=pd.DataFrame)
    stated: Stated = field(default_factory=Stated)
    genes: pd.Series | None = None
    numbered: bool = False
    controls: np.ndarray | None = None
    apart: tuple[str, ...] = ()

    def take_features(self, kept: np.ndarray) -> Self:
        """Only the features that are marked true."""
        if kept.all():
            return self
        return replace(
            self,
            features=np.array(self.features, dtype=object)[kept].tolist(),
            values=self.values[:, kept],
            about_features=self.about_features[kept].reset_index(drop=True)
            if self.about_features.size
            else pd.DataFrame(),
            genes=None if self.genes is None else self.genes[kept],
        )
