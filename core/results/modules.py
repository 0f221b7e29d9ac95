"""What each part of a network contributes to its calls."""

from functools import lru_cache

import numpy as np
import pandas as pd

from ..models.registry import estimator
from ..runs.folder import Run
from ..runs.logits import finished
from .options import Models

COLUMNS = ["model", "module", "changed", "accuracy", "log_loss", "whole_accuracy", "whole_log_loss"]
WHOLE = ""


def module_effects(run: Run, models: Models = ()) -> pd.DataFrame:
    """The out-of-fold calls of the first repeat, with each module's output in turn at zero.

    `changed` is the share of calls that then differ, and the `whole_` scores are with nothing zeroed.
    """
    run.require_weights()
    rows = [row for model in finished(run, models) for row in _effects(run, model)]
    return pd.DataFrame(rows, columns=COLUMNS)


@lru_cache(32)
def _effects(run: Run, name: str) -> list[tuple]:
    from ..models.training import Network  # It needs torch.

    if not issubclass(estimator(name), Network):
        return []
    parts: dict[str, list[np.ndarray]] = {}
    truths, used = [], set[str]()
    for fit in (fit for fit in run.folds(name) if fit.repeat == 1):
        # A model of its own, since a page may be using a shared one while this is zeroed.
        model = run.load_model(fit)
        assert isinstance(model, Network)
        if not len(test := run.split(fit)[1].measured(model.scaler_.layers)):
            continue
        inputs = model.inputs(test)
        truths.append(pd.Index(model.classes_).get_indexer(test.labels))
        parts.setdefault(WHOLE, []).append(model.probabilities(inputs))
        for module in model.modules():
            with model.zeroing(module):
                parts.setdefault(module, []).append(model.probabilities(inputs))
        used.update(module for module, members in model.modules().items() if members)
    truth, found = np.concatenate(truths), {module: np.vstack(tables) for module, tables in parts.items()}

    def scores(probabilities: np.ndarray) -> tuple[float, float]:
        right = probabilities[np.arange(len(truth)), truth]
        return np.mean(probabilities.argmax(axis=1) == truth), -np.log(right.clip(min=1e-12)).mean()

    calls = found[WHOLE].argmax(axis=1)
    return [
        (
            name,
            module,
            np.mean(found[module].argmax(axis=1) != calls),
            *scores(found[module]),
            *scores(found[WHOLE]),
        )
        for module in found
        if module in used
    ]
