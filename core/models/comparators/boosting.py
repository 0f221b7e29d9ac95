"""Gradient-boosted trees from XGBoost (Chen and Guestrin, 2016). The validation split picks the rounds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch  # noqa: F401 (on macOS, loading XGBoost's OpenMP before PyTorch's can crash)

from ...common.errors import InputError
from ..preprocessing import Inputs
from .classical import Arrays, Classical, joined, with_masked_copies
from .settings import XgboostSettings

try:
    import xgboost
except ValueError as error:  # XGBoost's own error, which cannot be imported either.
    raise InputError(
        "XGBoost cannot load its library. On macOS it needs OpenMP: run `brew install libomp`."
    ) from error

ROUNDS_PER_CHECK = 20


@dataclass(kw_only=True, eq=False, repr=False)
class Xgboost(XgboostSettings, Classical):
    def _candidates(self, inputs: Inputs, truth: np.ndarray) -> Iterator[Arrays]:
        patients = xgboost.QuantileDMatrix(
            *with_masked_copies(inputs, truth, self.layer_masking, self.seed), max_bin=32, nthread=1
        )
        options = {
            "objective": "multi:softprob",
            "num_class": len(self.classes_),
            "max_depth": self.depth,
            "eta": self.learning_rate,
        }
        options |= {
            "colsample_bytree": max(self.feature_share, patients.num_col() ** -0.5),
            "subsample": 0.8,
            "max_bin": 32,
            "seed": self.seed,
            "nthread": 1,
        }
        booster = None
        for done in range(0, self.trees, ROUNDS_PER_CHECK):
            booster = xgboost.train(
                options, patients, min(ROUNDS_PER_CHECK, self.trees - done), xgb_model=booster
            )
            yield {"trees": np.frombuffer(booster.save_raw("ubj"), np.uint8)}

    def _logits(self, inputs: Inputs) -> np.ndarray:
        if getattr(self, "parsed_", None) is not self.arrays_:
            self.parsed_ = self.arrays_
            self.booster_ = xgboost.Booster({"nthread": 1}, model_file=bytearray(self.arrays_["trees"]))
        return self.booster_.inplace_predict(joined(inputs), predict_type="margin").astype(np.float64)
