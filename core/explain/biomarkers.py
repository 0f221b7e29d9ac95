"""Biomarker rankings from the attributions of several folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

TOP = 50
WHOLE_COHORT = "(all)"


@dataclass(frozen=True)
class Method:
    """`column` of the stored `table` is the score, and `ties` settles equal ones."""

    title: str
    meaning: str
    table: str
    column: str
    ties: str = ""


METHODS = {
    "integrated": Method(
        "Integrated Gradients",
        "shares a call out among the features, against the average patient",
        "features",
        "integrated",
    ),
    "saliency": Method("Saliency", "is how steeply the call moves with a feature", "features", "saliency"),
    "attention": Method(
        "Attention", "is the share of a layer's summary that a node gets", "features", "attention"
    ),
    "ablation": Method(
        "Ablation (log-loss)",
        "is how much worse the probabilities get with one feature hidden",
        "ablation",
        "log_loss",
    ),
    "ablation-f1": Method(
        "Ablation (F1)",
        "is the drop in F1 with one feature hidden, as in MOGOLA's paper; it is mostly zero, and log-loss "
        "breaks the ties",
        "ablation",
        "f1_drop",
        "log_loss",
    ),
}


def by_fold(
    scores: pd.DataFrame, item: list[str], columns: Sequence[str]
) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    """The distinct items, and for each column an [items, folds] array. `scores` tells folds apart by `split`.

    A fold whose model left an item out gives it zero.
    """
    rows, folds = scores.groupby(item).ngroup().to_numpy(), pd.factorize(scores["split"], sort=True)[0]
    items = scores[item].iloc[np.unique(rows, return_index=True)[1]].reset_index(drop=True)
    arrays = {column: np.zeros((len(items), folds.max() + 1)) for column in columns}
    for column, array in arrays.items():
        array[rows, folds] = scores[column]
    return items, arrays


def spread(array: np.ndarray) -> np.ndarray:
    """Each row's standard deviation over folds. One fold has none."""
    return array.std(axis=1, ddof=1) if array.shape[1] > 1 else np.full(len(array), np.nan)


def overlap(groups: Sequence[set]) -> float:
    """The share of the smaller set that two have in common, averaged over all pairs."""
    shares = [len(one & other) / max(1, min(len(one), len(other))) for one, other in combinations(groups, 2)]
    return float(np.mean(shares)) if shares else np.nan


def whole_cohort(scores: pd.DataFrame) -> pd.DataFrame:
    """Each fold's mean over the classes, so that a small class counts as much as a large one."""
    means = scores.drop(columns="class").groupby(["split", "layer", "feature"], as_index=False).mean()
    return means.assign(**{"class": WHOLE_COHORT, "level": np.nan})


def rank_biomarkers(scores: pd.DataFrame, nodes: pd.DataFrame, method: Method) -> pd.DataFrame:
    """Rank features within each class and layer, from the stored rows of several folds.

    `stability` is the share of folds that put the feature in their top 50, or top tenth of a smaller layer,
    and `list_overlap` how much two folds' top lists share.
    """
    cutoffs, tables = np.ceil(nodes["layer"].value_counts() / 10).clip(upper=TOP), []
    beside = [column for column in ("log_loss", "f1_drop") if column in scores]
    for (subtype, layer), rows in scores.groupby(["class", "layer"]):
        table, arrays = by_fold(
            rows.assign(scored=1), ["feature"], [method.column, "level", "scored", *beside]
        )
        values = arrays[method.column]
        order = values + 1e-6 * arrays[method.ties] if method.ties else values
        top = (pd.DataFrame(order).rank(ascending=False, method="first").to_numpy() <= cutoffs[layer]) & (
            order > 0
        )
        table = table.assign(
            **{"class": subtype, "layer": layer},
            **{column: arrays[column].mean(axis=1) for column in beside},
            score=values.mean(axis=1),
            rank=pd.Series(order.mean(axis=1)).rank(ascending=False, method="first").astype(int),
            stability=top.mean(axis=1),
            sd=spread(values),
            level=arrays["level"].sum(axis=1) / arrays["scored"].sum(axis=1),
            list_overlap=overlap([set(np.flatnonzero(fold)) for fold in top.T]),
        )
        tables.append(table.sort_values("rank"))
    table = pd.concat(tables).merge(nodes, on=["layer", "feature"])
    table["direction"] = np.select([table["level"] > 0, table["level"] <= 0], ["high", "low"], "varies")
    first = [
        "class",
        "layer",
        "feature",
        "symbol",
        "score",
        "rank",
        "stability",
        "sd",
        "direction",
        "level",
        "name",
    ]
    return table[[*first, *beside, "list_overlap"]]
