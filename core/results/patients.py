"""Views of a run's patients: where the models place them, and what speaks for one's call."""

import numpy as np
import pandas as pd

from ..runs.folder import Run
from ..runs.logits import finished
from .options import Sample, Without
from .performance import predictions


def embedding_map(run: Run, model: str) -> pd.DataFrame:
    """Rows of `sample, label, predicted, x, y`, each from the first repeat's model that had not seen it.

    Each fold's model has axes of its own, so the folds are mapped onto the first by least squares.
    """
    run.require_weights()
    calls = predictions(run, finished(run, [model])).query("repeat == 1")
    fits = [fit for fit in run.folds(model) if fit.repeat == 1 and (calls["fold"] == fit.fold).any()]
    spaces = {fit.fold: run.table("embedding", fit).set_index("sample") for fit in fits}
    first, parts = spaces[fits[0].fold], []
    for fold, space in spaces.items():
        shared = space.index.intersection(first.index)
        mapping = np.linalg.lstsq(space.loc[shared], first.loc[shared], rcond=1e-4)[0]
        parts.append(space.loc[calls.loc[calls["fold"] == fold, "sample"]] @ mapping)
    points = pd.concat(parts).reindex(columns=[0, 1], fill_value=0).set_axis(["x", "y"], axis=1)
    return calls[["sample", "label", "predicted"]].join(points, on="sample")


def evidence(run: Run, model: str, sample: Sample = "", without: Without = ()) -> pd.DataFrame:
    """What each feature adds to one patient's call."""
    from ..runs.probing import Patient  # It needs torch.

    return Patient.of(run, model, sample, without).evidence()
