"""A network's test patients, called again with each of its parts switched off."""

import numpy as np
import pandas as pd

from ..cohort.cohort import Cohort
from ..models.training import Network


def module_scores(model: Network, test: Cohort) -> pd.DataFrame:
    """A row for each module, of means over `patients`. A module that the settings leave out is not `used`."""
    inputs, truth = model.inputs(test), pd.Index(model.classes_).get_indexer(test.labels)

    def scores(probabilities: np.ndarray, prefix: str = "") -> dict[str, float]:
        right = probabilities[np.arange(len(truth)), truth]
        return {
            f"{prefix}accuracy": np.mean(probabilities.argmax(axis=1) == truth),
            f"{prefix}log_loss": -np.log(right.clip(min=1e-12)).mean(),
        }

    whole, rows = model.probabilities(inputs), []
    for name, members in model.modules().items():
        with model.zeroing(name):
            without = model.probabilities(inputs)
        changed = np.mean(without.argmax(axis=1) != whole.argmax(axis=1))
        rows.append({"module": name, "used": bool(members), "changed": changed, **scores(without)})
    table = pd.DataFrame(rows, columns=["module", "used", "changed", "accuracy", "log_loss"])
    return table.assign(patients=len(test), **scores(whole, "whole_"))
