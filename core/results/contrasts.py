"""Every feature's difference between a class and the rest, or another class."""

from functools import lru_cache
from typing import Annotated

import pandas as pd

from ..common.errors import InputError
from ..common.settings import option
from ..common.wording import listing
from ..explain.contrast import compare_groups
from ..runs.folder import Run
from ..runs.logits import find_class, finished
from .markers import biomarkers, steadiest_model
from .options import MarkerLayer, Method, Models, Subtype

REST = "(rest)"
Versus = Annotated[str, option("The class to compare with. By default, all the others together.")]


def contrast(
    run: Run,
    models: Models = (),
    subtype: Subtype = None,
    versus: Versus = "",
    layer: MarkerLayer = "",
    method: Method = "",
) -> pd.DataFrame:
    """`layer, feature, symbol, effect, low, high, auroc, p, q` and the model's `rank`, the surest first.

    The tests are of the run's patients as they are, and owe nothing to a model. Where the cohort has
    batches, patients are compared within them, and `unadjusted` is the plain difference.
    """
    if layer and layer not in run.layers:
        raise InputError(f"There is no layer '{layer}'. The layers are {listing(run.layers)}.")
    other = REST if versus in ("", REST) else find_class(run, versus)
    classes = (
        [name for name in run.classes if name != other] if subtype is None else [find_class(run, subtype)]
    )
    if other in classes:
        raise InputError(f"'{other}' cannot be compared with itself. Choose another class to compare with.")
    tables = [
        _tested(run, name, other, each) for name in classes for each in ([layer] if layer else run.layers)
    ]
    table = pd.concat(tables, ignore_index=True)
    model = finished(run, models)[0] if models else steadiest_model(run)
    if not model:
        return table.assign(rank=pd.Series(dtype="Int64"), model="")
    ranks = biomarkers(run, [model], subtype, method)[["class", "layer", "feature", "rank"]]
    return table.merge(ranks.astype({"rank": "Int64"}), how="left").assign(model=model)


@lru_cache(64)
def _tested(run: Run, subtype: str, other: str, layer: str) -> pd.DataFrame:
    cohort = run.cohort()
    values = cohort.layers[layer].values
    samples = cohort.samples.loc[values.index]
    groups = (
        samples["label"] == subtype,
        samples["label"] != subtype if other == REST else samples["label"] == other,
    )
    batches = run.whole_cohort().batches.fillna("")
    (first, ours), (second, theirs) = (
        _by_patient(values[rows], samples.loc[rows, "patient"], batches) for rows in groups
    )
    table = compare_groups(first, second, pd.concat([ours, theirs]))
    if batches.nunique() > 1:
        table["unadjusted"] = (first.mean() - second.mean()).to_numpy()
    nodes = cohort.graph.nodes.loc[cohort.graph.nodes["layer"] == layer, ["layer", "feature", "symbol"]]
    return nodes.merge(table).sort_values("p", kind="stable").assign(**{"class": subtype, "versus": other})


def _by_patient(
    values: pd.DataFrame, patients: pd.Series, batches: pd.Series
) -> tuple[pd.DataFrame, pd.Series]:
    """A patient counts once: by the mean of her replicates in the first batch that has her."""
    batches = batches[values.index]
    if patients.is_unique:
        return values, batches
    first = batches == batches.groupby(patients).transform("first")
    return values[first].groupby(patients).mean(), batches.groupby(patients).first()
