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

    The tests are of the run's patients as they are, and owe nothing to a model.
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
    first, second = (_by_patient(values[rows], samples.loc[rows, "patient"]) for rows in groups)
    nodes = cohort.graph.nodes.loc[cohort.graph.nodes["layer"] == layer, ["layer", "feature", "symbol"]]
    table = nodes.merge(compare_groups(first, second)).sort_values("p", kind="stable")
    return table.assign(**{"class": subtype, "versus": other})


def _by_patient(values: pd.DataFrame, patients: pd.Series) -> pd.DataFrame:
    """A patient's replicates count once, by their mean."""
    return values if patients.is_unique else values.groupby(patients).mean()
