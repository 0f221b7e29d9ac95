"""Biomarker rankings from the attributions of several folds."""

import numpy as np
import pandas as pd

TOP = 50


def across_folds(scores: pd.DataFrame, group: list[str], item: list[str]) -> pd.DataFrame:
    """Each item's mean `score` and `sd` over the folds that scored its group, and other columns' means.

    `scores` tells folds apart by `split`. A fold whose model left an item out gives it zero.
    """
    folds = scores.groupby(group)["split"].transform("nunique")
    totals = scores.drop(columns="split").assign(
        score=scores["score"] / folds, square=scores["score"] ** 2 / folds, folds=folds
    )
    rest = dict.fromkeys(totals.columns.difference([*group, *item, "score", "square"]), "mean")
    table = totals.groupby([*group, *item], as_index=False).agg({"score": "sum", "square": "sum", **rest})
    variance = (
        (table.pop("square") - table["score"] ** 2).clip(lower=0) * table["folds"] / (table["folds"] - 1)
    )
    return table.assign(sd=np.sqrt(variance))


def rank_biomarkers(scores: pd.DataFrame, nodes: pd.DataFrame) -> pd.DataFrame:
    """Rank features within each class and layer, from rows of `split, class, layer, feature, score, level`.

    `stability` is the share of folds that put the feature in their top 50, or top tenth of a smaller layer.
    """
    cutoff = np.ceil(nodes["layer"].value_counts() / 10).clip(upper=TOP)
    place = scores.groupby(["split", "class", "layer"])["score"].rank(ascending=False, method="first")
    top = (place <= scores["layer"].map(cutoff)) & (scores["score"] > 0)
    table = across_folds(scores, ["class", "layer"], ["feature"]).merge(nodes, on=["layer", "feature"])
    votes = scores[top].groupby(["class", "layer", "feature"]).size().rename("votes")
    table = table.join(votes, on=["class", "layer", "feature"])
    table = table.assign(
        rank=table.groupby(["class", "layer"])["score"].rank(ascending=False, method="first").astype(int),
        stability=table["votes"].fillna(0) / table["folds"],
        direction=np.where(table["level"] > 0, "high", "low"),
    )
    columns = [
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
    return table.sort_values(["class", "layer", "rank"], ignore_index=True)[columns]
