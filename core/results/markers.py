"""A run's biomarkers, from the attributions that its folds stored."""

import math
from contextlib import suppress
from functools import lru_cache

import numpy as np
import pandas as pd

from ..common.errors import InputError
from ..common.wording import listing
from ..explain.biomarkers import METHODS, TOP, WHOLE_COHORT, overlap, rank_biomarkers, whole_cohort
from ..kinds import KINDS
from ..models.registry import entry, title
from ..runs.folder import Run
from ..runs.logits import find_class, finished
from .options import Method, Models, Subtype
from .performance import doubt

AGREEMENT_TOP = 20


def methods(run: Run, model: str) -> list[str]:
    """What the model can be explained by, the default first."""
    gradients = any((run.folder(fit) / "features.parquet").exists() for fit in run.folds(model))
    own = {"features": gradients, "ablation": True}
    return [
        name
        for name, each in METHODS.items()
        if own[each.table] and (name != "attention" or entry(model).attention)
    ]


def biomarkers(run: Run, models: Models = (), subtype: Subtype = None, method: Method = "") -> pd.DataFrame:
    """`model, class, layer, feature, symbol, score, rank, stability` and more, from out-of-fold patients.

    The class `(all)` is the whole cohort. Ablation that the worker has not done is done now, and kept.
    """
    run.require_weights()
    tables = {}
    for model in finished(run, models):
        if method in (known := methods(run, model)) or not method:
            tables[model] = _ranked(run, model, subtype, method or known[0])
        elif models or method not in METHODS:
            raise InputError(f"The model '{model}' has no method '{method}'. It has {listing(known)}.")
    if not tables:
        raise InputError(f"No finished model of this run has the method '{method}'.")
    return pd.concat(tables, names=["model"]).reset_index("model").reset_index(drop=True)


def steadiest_model(run: Run) -> str:
    """Of the models that beat chance and have attributions, the one whose folds agree most on their markers.

    The most accurate model usually leads by luck. The name is blank if there is no such model.
    """
    able = [
        model
        for model in run.finished_models()
        if "integrated" in methods(run, model) and not doubt(run, model)
    ]
    return max(
        able,
        key=lambda model: (not entry(model).panel, np.nan_to_num(marker_overlap(run, model))),
        default="",
    )


@lru_cache(64)
def marker_overlap(run: Run, model: str) -> float:
    """The share of a class's top markers, of any layer, that two folds have in common, on average."""
    scores, shares = stored_scores(run, model, "features"), []
    size = min(TOP, math.ceil(sum(layer.values.shape[1] for layer in run.cohort().layers.values()) / 10))
    best = scores.iloc[np.argsort(-scores["integrated"].to_numpy())].groupby(["class", "split"]).head(size)
    for _, rows in best.groupby("class"):
        shares.append(
            overlap(
                [set(zip(fold["layer"], fold["feature"], strict=True)) for _, fold in rows.groupby("split")]
            )
        )
    return pd.Series(shares).mean()


def leading_markers(run: Run, model: str, count: int) -> pd.DataFrame:
    """Rows of `class, marker, direction` for each class's strongest features, of any layer."""
    sums = (
        stored_scores(run, model, "features")
        .groupby(["class", "layer", "feature"])[["integrated", "level"]]
        .sum()
    )
    best = (
        sums[sums["integrated"] > 0].sort_values("integrated", ascending=False).groupby("class").head(count)
    )
    nodes = best.reset_index().merge(run.cohort().graph.nodes)
    marks = nodes["kind"].map(
        {name: f" {kind.title.lower()}" if kind.mark else "" for name, kind in KINDS.items()}
    )
    return nodes[["class"]].assign(
        marker=nodes["symbol"] + marks, direction=np.where(nodes["level"] > 0, "high", "low")
    )


def agreement(run: Run, subtype: str, layer: str) -> pd.DataFrame:
    """The most agreed-on markers' ranks: a row for each, and a column for each model and method at hand."""
    ranks = {}
    for model in run.finished_models():
        for method in methods(run, model):
            pending = METHODS[method].table == "ablation" and run.lacking_ablation(model)
            if method != "ablation-f1" and not pending:
                with suppress(InputError):  # The model did not use this layer, or saw none of the class.
                    rows = _ranked(run, model, subtype, method, layer).set_index(["feature", "symbol"])
                    ranks[f"{title(model)} · {METHODS[method].title}"] = rows["rank"]
    table = pd.DataFrame(ranks)
    return table.loc[(table**-0.5).sum(axis=1).nlargest(AGREEMENT_TOP).index].droplevel("feature")


def layer_weights(run: Run, model: str) -> pd.DataFrame:
    """Rows of `class, layer, weight, sd`: the model's attention to a layer, or its confidence in it."""
    rows = stored_scores(run, finished(run, [model])[0], "layers")
    return rows.groupby(["class", "layer"], as_index=False).agg(
        weight=("weight", "mean"), sd=("weight", "std")
    )


@lru_cache(128)
def _ranked(run: Run, model: str, subtype: str | None, method: str, layer: str = "") -> pd.DataFrame:
    if METHODS[method].table == "ablation" and (fits := run.lacking_ablation(model)):
        from ..worker.fitting import run_ablation  # It needs torch.

        for fit in fits:
            run_ablation(run, fit, "cpu")
    scores = stored_scores(run, model, METHODS[method].table)
    if layer and (scores := scores[scores["layer"] == layer]).empty:
        raise InputError(f"The model '{model}' did not use the layer '{layer}'.")
    if subtype is not None:
        scores = whole_cohort(scores) if subtype.strip() == WHOLE_COHORT else of_class(run, scores, subtype)
    return rank_biomarkers(scores, run.cohort().graph.nodes, METHODS[method])


@lru_cache(16)
def stored_scores(run: Run, model: str, table: str) -> pd.DataFrame:
    """A stored table of all folds, which `split` numbers. Callers share it and must not change it."""
    run.require_weights()
    fits = {
        number: fit
        for number, fit in enumerate(run.folds(model))
        if (run.folder(fit) / f"{table}.parquet").exists()
    }
    if not fits:
        raise InputError(f"The run '{run.name}' has no scores of {table} for '{model}'.")
    return pd.concat(
        [run.table(table, fit).assign(split=number) for number, fit in fits.items()], ignore_index=True
    )


def of_class(run: Run, scores: pd.DataFrame, subtype: str) -> pd.DataFrame:
    chosen = scores[scores["class"] == find_class(run, subtype)]
    if chosen.empty:
        raise InputError(f"No test fold of this run held a patient of the class '{subtype}'.")
    return chosen
