"""Logistic regression on ranks within each sample, for a patient from another platform."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...cohort.cohort import Cohort
from ...kinds import KINDS
from ..preprocessing import Inputs
from .model import Logistic


def ranks_within(values: pd.DataFrame) -> pd.DataFrame:
    """Each value's place among its own sample's, from 0 to 1. Gaps stay."""
    return values.rank(axis=1, pct=True).astype(np.float32)


@dataclass(kw_only=True, eq=False, repr=False)
class RankLogistic(Logistic):
    """It keeps every feature, and divides all of a layer's by one spread.

    Another platform shifts each feature by its own amount. That matters least where a feature varies widely,
    and averages out over many.
    """

    features: int = 1_000_000

    def _learn_scale(self, training: Cohort) -> Inputs:
        super()._learn_scale(training)
        moments = {
            name: table.assign(sd=np.sqrt((table["sd"] ** 2).mean()))
            if KINDS[training.layers[name].kind].levels
            else table
            for name, table in self.scaler_.moments.items()
        }
        self.scaler_ = replace(self.scaler_, moments=moments)
        return self.scaler_.transform(training)
