"""A run's subnetworks, from the gates that its folds stored and the support that its cohort gives."""

from functools import lru_cache
from typing import Annotated

import numpy as np
import pandas as pd

from ..cohort.cohort import Cohort
from ..cohort.graph import EDGE_KEY
from ..cohort.support import Residuals, edge_support, having_both
from ..common.errors import InputError
from ..common.settings import option
from ..common.wording import joined, listing
from ..explain.subnetwork import EDGE_METHODS, NO_EDGES, PICTURES, SUPPORTED, ClassGraph, Subnetwork
from ..kinds import REGULATED
from ..models.preprocessing import class_separation
from ..models.registry import MODELS, entry, title
from ..runs.folder import Run
from ..runs.logits import find_class, finished
from .markers import of_class, stored_scores
from .options import Method, Models, Subtype

# A model that did not weigh support in training has it measured when it is asked for, in this many folds.
FOLDS_MEASURED = 5
Budget = Annotated[
    int, option("About how many edges a subnetwork keeps. With 0, as many as suit.", (0, 100_000))
]
Centre = Annotated[str, option("Give this node's neighbourhood in place of the subnetwork.")]
Picture = Annotated[
    str,
    option(
        "Draw the edges that the data support or, as in the paper, the strongest gates.", choices=PICTURES
    ),
]


def network_model(run: Run) -> str:
    """The run's model whose edges make a subnetwork. It has finished."""
    able = [model for model in run.settings.models if entry(model).edges]
    if not able:
        titles = joined([each.title for each in MODELS.values() if each.edges])
        raise InputError(f"Only {titles} has a subnetwork. Include it in a new run.")
    if able[0] not in run.finished_models():
        raise InputError(f"The subnetwork appears once {title(able[0])} has finished its folds.")
    return able[0]


def subnetwork(
    run: Run,
    subtype: str,
    model: str = "",
    budget: int | None = None,
    method: str = "",
    centre: str = "",
    picture: str = SUPPORTED,
) -> Subnetwork:
    """The edges that matter most to one class. `budget` is about how many to keep."""
    if not entry(model := model or network_model(run)).edges:
        able = listing(name for name, each in MODELS.items() if each.edges)
        raise InputError(f"Only {able} has a subnetwork, and '{model}' does not.")
    if (method := method or EDGE_METHODS[0]) not in EDGE_METHODS:
        raise InputError(f"Edges have no method '{method}'. They have {listing(EDGE_METHODS)}.")
    return _class_graph(run, finished(run, [model])[0], subtype, method).subnetwork(picture, budget, centre)


def subnetwork_edges(
    run: Run,
    models: Models = (),
    subtype: Subtype = None,
    method: Method = "",
    budget: Budget = 0,
    centre: Centre = "",
    picture: Picture = SUPPORTED,
) -> pd.DataFrame:
    """The edges of one class's subnetwork, or of each class's."""
    model = next(iter(models), "")
    return pd.concat(
        subnetwork(run, name, model, budget, method, centre, picture).edges.assign(**{"class": name})
        for name in (_tested_classes(run) if subtype is None else [find_class(run, subtype)])
    )


def subnetwork_summary(
    run: Run, budget: Budget = 0, method: Method = "", picture: Picture = SUPPORTED
) -> pd.DataFrame:
    """A row for each class: the subnetwork's size, hubs, overlap between folds, and test of regulation."""
    return pd.DataFrame(
        {"class": name, **subnetwork(run, name, budget=budget, method=method, picture=picture).summary}
        for name in _tested_classes(run)
    )


def edge_values(run: Run, source: pd.Series, target: pd.Series) -> pd.DataFrame:
    """For two nodes: each patient's `label`, her `source` and `target` values, and what is `left` of each."""
    cohort = _trained_on(run)
    left = _residuals(run, source["layer"], target["layer"])
    table = cohort.samples.loc[left.ids, ["label"]]
    for end, node in ("source", source), ("target", target):
        values = cohort.layers[node["layer"]].values
        table[end] = values[node["feature"]]
        # At this length, what is left has a standard deviation of one.
        table[f"{end}_left"] = (
            left.of(node["layer"])[values.columns.get_loc(node["feature"])] * len(table) ** 0.5
        )
    return table


@lru_cache(4)
def run_support(run: Run) -> pd.DataFrame:
    """Every candidate edge of the run, with its support. Callers share it and must not change it."""
    return edge_support(_trained_on(run))


def _tested_classes(run: Run) -> list[str]:
    scored = set(stored_scores(run, network_model(run), "features")["class"].unique())
    return [name for name in run.classes if name in scored]


def _trained_on(run: Run) -> Cohort:
    """The patients that some fold learnt from. A set that was only ever tested on stays unseen."""
    folds, cohort = run.table("folds"), run.cohort()
    trained = folds.loc[folds["role"] == "train", "sample"].unique()
    return cohort if len(trained) == len(cohort) else cohort.take(trained)


@lru_cache(4)
def _residuals(run: Run, source: str, target: str) -> Residuals:
    cohort = _trained_on(run)
    return Residuals(cohort, having_both(cohort, source, target), target)


@lru_cache(32)
def _class_graph(run: Run, model: str, subtype: str, method: str) -> ClassGraph:
    if (gates := stored_scores(run, model, "edges")).empty:
        raise InputError(NO_EDGES)
    features = of_class(run, _features(run, model), subtype)
    scores = of_class(run, gates, subtype).rename(columns={method: "score"})
    return ClassGraph(run.cohort(), features, scores, run_support(run), _fold_support(run, model))


@lru_cache(4)
def _features(run: Run, model: str) -> pd.DataFrame:
    """The attributions, with how well each gene separates each class among that fold's training patients."""
    features, cohort = stored_scores(run, model, "features"), run.cohort()
    separation, trained = np.zeros(len(features)), run.table("folds").query("role == 'train'")
    folds = dict(list(trained.groupby(["repeat", "fold"])["sample"]))
    for (split, layer), places in features.groupby(["split", "layer"]).indices.items():
        if cohort.layers[layer].kind in REGULATED:
            rows, values = features.iloc[places], cohort.layers[layer].values
            columns, genes = pd.factorize(rows["feature"])
            values = values[genes].loc[values.index.intersection(folds[run.splits[split]])]
            truth, classes = pd.factorize(cohort.labels[values.index], sort=True)
            found = class_separation(np.nan_to_num(values - values.mean().to_numpy()), truth)
            own = classes.get_indexer(rows["class"])
            separation[places] = found[own, columns] * (own >= 0)
    return features.assign(separation=separation)


@lru_cache(4)
def _fold_support(run: Run, model: str) -> dict[int, pd.DataFrame]:
    """The edges that each fold's training patients support."""
    if run.settings.parameters[model].get("support"):
        gates = stored_scores(run, model, "edges").drop_duplicates(["split", *EDGE_KEY])
        return {split: rows.query("supported") for split, rows in gates.groupby("split")}
    fits = run.folds(model)[:FOLDS_MEASURED]
    return {split: edge_support(run.split(fit)[0]).query("supported") for split, fit in enumerate(fits)}
