"""MOGOLA's section 4.1: what the test patients lose when one feature is hidden."""

import numpy as np
import pandas as pd
from scipy.special import log_softmax

from ..cohort.cohort import Cohort
from ..models.base import Model


def ablation_scores(model: Model, patients: Cohort) -> pd.DataFrame:
    """Rows of `class, layer, feature, level, log_loss, f1_drop`: the class's rise in log-loss and drop in F1.

    Their mean over the classes is the drop in macro-F1.
    """
    inputs, tables = model.inputs(patients), []
    truth = pd.Index(model.classes_).get_indexer(patients.labels)
    temperatures = model.patient_temperatures(inputs.present)[:, None, None]
    whole = model.decision_function(patients)[:, None]
    for number, (layer, moments) in enumerate(model.scaler_.moments.items()):
        logits = np.concatenate([whole, model.ablated(inputs, number)], axis=1)
        losses = -log_softmax(logits / temperatures, axis=2)[np.arange(len(truth)), :, truth]
        called = logits.argmax(axis=2)
        for target in np.unique(truth[inputs.present[:, number]]):
            members, calls = truth == target, called == target
            measured = members & inputs.present[:, number]
            loss = losses[measured].mean(axis=0)
            f1 = 2 * calls[members].sum(axis=0) / (members.sum() + calls.sum(axis=0))
            scores = {
                "level": inputs.values[number][measured].mean(axis=0),
                "log_loss": loss[1:] - loss[0],
                "f1_drop": f1[0] - f1[1:],
            }
            tables.append(
                pd.DataFrame(
                    {"class": model.classes_[target], "layer": layer, "feature": moments.index, **scores}
                )
            )
    return pd.concat(tables, ignore_index=True)
