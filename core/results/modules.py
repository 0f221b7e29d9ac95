"""What each part of a network contributes to its calls."""

from functools import lru_cache

import numpy as np
import pandas as pd

from ..models.registry import entry
from ..runs.folder import Fit, Run
from ..runs.logits import finished
from .options import Models

SCORES = ["changed", "accuracy", "log_loss", "whole_accuracy", "whole_log_loss"]


def module_effects(run: Run, models: Models = ()) -> pd.DataFrame:
    """The out-of-fold calls of the first repeat, with each module's output in turn at zero.

    `changed` is the share of calls that then differ, and the `whole_` scores are with nothing zeroed.
    """
    run.require_weights()
    rows = [row for model in finished(run, models) for row in _effects(run, model)]
    return pd.DataFrame(rows, columns=["model", "module", *SCORES])


@lru_cache(32)
def _effects(run: Run, name: str) -> list[tuple]:
    if not entry(name).uses_gpu:  # Only the networks do.
        return []
    folds = pd.concat(_fold_scores(run, fit) for fit in run.folds(name) if fit.repeat == 1)
    return [
        (name, module, *np.average(rows[SCORES], axis=0, weights=rows["patients"]))
        for module, rows in folds.groupby("module", sort=False)
        if rows["used"].any()
    ]


def _fold_scores(run: Run, fit: Fit) -> pd.DataFrame | None:
    """As the worker stored them, or from the fold's weights in a run that has no such table."""
    if (run.folder(fit) / "modules.parquet").exists():
        return run.table("modules", fit)
    # These need torch.
    from ..explain.modules import module_scores
    from ..models.training import Network

    # A model of its own, since a page may be using a shared one while this is zeroed.
    model = run.load_model(fit)
    assert isinstance(model, Network)
    test = run.split(fit)[1].measured(model.scaler_.layers)
    return module_scores(model, test) if len(test) else None
