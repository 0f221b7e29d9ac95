"""How a run's models do within each batch, where the batch cannot help them."""

import pandas as pd

from ..common.errors import InputError
from ..runs.folder import Run
from .performance import predictions


def batch_scores(run: Run, model: str) -> pd.DataFrame:
    """Rows of `batch, samples, classes, accuracy, balanced_accuracy, largest_class`, the largest first."""
    cohort = run.whole_cohort()
    if "batch" not in cohort.roles:
        raise InputError(
            "This cohort has no batches. Choose its column of sites or batches when importing it."
        )
    calls = predictions(run, [model]).join(cohort.batches.rename("batch"), on="sample")
    calls["right"] = calls["label"] == calls["predicted"]
    table = calls.groupby("batch").agg(
        samples=("sample", "nunique"), classes=("label", "nunique"), accuracy=("right", "mean")
    )
    by_class = calls.groupby(["batch", "label"])["right"]
    table["balanced_accuracy"] = by_class.mean().groupby("batch").mean().where(table["classes"] > 1)
    table["largest_class"] = by_class.size().groupby("batch").max() / calls.groupby("batch").size()
    return table.sort_values("samples", ascending=False, kind="stable").reset_index()
