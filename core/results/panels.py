"""A run's marker panel: its members, its formula, and what each size scores."""

from functools import lru_cache

import numpy as np
import pandas as pd

from ..common.errors import InputError
from ..evaluation.calls import PROBABILITY
from ..evaluation.comparison import LEVEL, compare
from ..evaluation.metrics import fold_scores
from ..models.panel.settings import PanelSettings
from ..models.panel.wishes import FEATURE, candidates
from ..models.registry import entry
from ..runs.folder import Fit, Run
from ..runs.logits import finished
from .comparing import Metric
from .markers import stored_scores

STAND_INS, LEAST_CORRELATION = 3, 0.6
INTERCEPT = "(intercept)"
SIZE_METRICS = ("accuracy", "balanced_accuracy", "macro_f1")


def panel_model(run: Run) -> str:
    """The run's model that is a panel. It has finished its folds."""
    run.require_weights()
    if not (models := [model for model in run.settings.models if entry(model).panel]):
        raise InputError(f"The run '{run.name}' has no panel. Train one with --model panel.")
    return finished(run, models)[0]


@lru_cache(8)
def members(run: Run) -> pd.DataFrame:
    """The final panel: `rank, layer, feature, symbol, stability, direction, class, stand_ins, price`.

    `direction` is how the marker lies in `class`, the class in which it is furthest from the others.
    """
    model, cohort = panel_model(run), run.cohort()
    settings = PanelSettings(**run.settings.parameters[model])
    table = _final(run, "members")[: settings.size].merge(cohort.graph.nodes[[*FEATURE, "symbol"]])
    chosen = stored_scores(run, model, "members").query("rank <= @settings.size").value_counts(FEATURE)
    keys = pd.MultiIndex.from_frame(table[FEATURE])
    others = (
        candidates(cohort, settings).drop(keys).reset_index().merge(cohort.graph.nodes[[*FEATURE, "symbol"]])
    )
    about = []
    for layer, rows in table.groupby("layer"):
        values, spare = cohort.layers[layer].values, others[others["layer"] == layer]
        scores = ((values - values.mean()) / values.std()).fillna(0)
        means = scores[rows["feature"]].groupby(cohort.labels).mean()
        alike = scores[rows["feature"]].to_numpy().T @ scores[spare["feature"]].to_numpy() / (len(scores) - 1)
        for row, (_, levels), correlations in zip(rows.index, means.items(), alike, strict=True):
            best = [
                n
                for n in np.argsort(-abs(correlations))[:STAND_INS]
                if abs(correlations[n]) >= LEAST_CORRELATION
            ]
            subtype = levels.abs().idxmax()
            stand_ins = ", ".join(f"{spare['symbol'].iloc[n]} ({correlations[n]:.2f})" for n in best)
            about.append((row, "high" if levels[subtype] > 0 else "low", subtype, stand_ins))
    table["stability"] = chosen.reindex(keys, fill_value=0).to_numpy() / len(run.splits)
    table = table.join(
        pd.DataFrame(about, columns=["row", "direction", "class", "stand_ins"]).set_index("row")
    )
    return table[["rank", *FEATURE, "symbol", "stability", "direction", "class", "stand_ins", "price"]]


def formula(run: Run) -> pd.DataFrame:
    """Each member's `mean`, `sd` and `coefficient:<class>`, and a last row of intercepts."""
    table = _final(run, "formula").merge(run.cohort().graph.nodes[[*FEATURE, "symbol"]], how="left")
    table.insert(2, "symbol", table.pop("symbol"))
    return table.fillna({"feature": INTERCEPT, "symbol": INTERCEPT})


@lru_cache(8)
def sizes(run: Run, metric: Metric = "accuracy") -> pd.DataFrame:
    """For each size: `price, mean, sd`, the full model's, their difference, and whether it is `enough`.

    A size is enough if it is neither clearly worse than the full model, nor more than that model's own
    spread behind it. With few folds the test alone would pass large gaps.
    """
    if metric not in SIZE_METRICS:
        raise InputError(f"Sizes are compared by {', '.join(SIZE_METRICS)}, and not by {metric}.")
    model = panel_model(run)
    rows = stored_scores(run, model, "sizes").join(run.table("labels"), on="sample")
    rows[["repeat", "fold"]] = np.array(run.splits)[rows.pop("split")]
    rows["predicted"] = np.array(run.classes)[
        rows[[PROBABILITY + name for name in run.classes]].to_numpy().argmax(axis=1)
    ]
    calls = {
        str(size): own.drop(columns="size").assign(model=str(size))
        for size, own in rows.groupby("size")
        if own.groupby(["repeat", "fold"]).ngroups == len(run.splits)
    }
    scores = fold_scores(pd.concat(calls.values())).query("metric == @metric").groupby("model")["value"]
    means, spreads = scores.mean(), scores.std()
    tests = compare(calls, metric, run.test_to_train(), [(size, "0") for size in calls if size != "0"])
    tests = tests.set_index("a").loc[list(calls)[1:]]
    prices = stored_scores(run, model, "members").groupby("rank")["price"].mean().cumsum()
    table = pd.DataFrame({"size": tests.index.astype(int)}, tests.index)
    table = table.assign(price=table["size"].map(prices), metric=metric, mean=means, sd=spreads)
    table = table.assign(full=means["0"], full_sd=spreads["0"]).join(
        tests[["difference", "low", "high", "p"]]
    )
    worse = (table["difference"] < 0) & ((table["p"] < LEVEL) | (-table["difference"] > spreads["0"]))
    return table.assign(enough=~worse).reset_index(drop=True)


def _final(run: Run, name: str) -> pd.DataFrame:
    if not run.folder(final := Fit(panel_model(run))).exists():
        raise InputError("The final panel, which learns from every patient, comes at the end of the run.")
    return run.table(name, final)
