"""A run's biomarkers and subnetworks, from the attributions that its folds stored."""

from contextlib import suppress
from functools import lru_cache
from typing import Annotated

import pandas as pd

from ..common.errors import InputError
from ..common.settings import option
from ..common.wording import joined, listing
from ..explain.biomarkers import METHODS, WHOLE_COHORT, rank_biomarkers, whole_cohort
from ..explain.subnetwork import EDGE_METHODS, NO_EDGES, Subnetwork, extract_subnetwork
from ..models.registry import MODELS, entry, title
from ..runs.folder import Run
from ..runs.logits import find_class, finished
from .options import Method, Models, Subtype

AGREEMENT_TOP = 20
Budget = Annotated[int, option("About how many edges a subnetwork keeps. With 0: 1%.", (0, 100_000))]
Centre = Annotated[str, option("Give this node's neighbourhood in place of the subnetwork.")]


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


def leading_markers(run: Run, model: str, count: int) -> dict[str, list[str]]:
    """For each class, the strongest features of any layer. It is empty unless attributions are stored."""
    if "integrated" not in methods(run, model):
        return {}
    scores = _stored(run, model, "features").groupby(["class", "layer", "feature"])["integrated"].sum()
    best = scores[scores > 0].sort_values(ascending=False).groupby("class").head(2 * count).reset_index()
    symbols = best.merge(run.cohort().graph.nodes).drop_duplicates(["class", "symbol"])
    return {name: rows["symbol"].head(count).tolist() for name, rows in symbols.groupby("class")}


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
    rows = _stored(run, finished(run, [model])[0], "layers")
    return rows.groupby(["class", "layer"], as_index=False).agg(
        weight=("weight", "mean"), sd=("weight", "std")
    )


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
    run: Run, subtype: str, model: str = "", budget: int | None = None, method: str = "", centre: str = ""
) -> Subnetwork:
    """The edges that matter most to one class. `budget` is about how many to keep."""
    if not entry(model := model or network_model(run)).edges:
        able = listing(name for name, each in MODELS.items() if each.edges)
        raise InputError(f"Only {able} has a subnetwork, and '{model}' does not.")
    if (method := method or EDGE_METHODS[0]) not in EDGE_METHODS:
        raise InputError(f"Edges have no method '{method}'. They have {listing(EDGE_METHODS)}.")
    if _stored(run, finished(run, [model])[0], "edges").empty:
        raise InputError(NO_EDGES)
    edges, features = (_of_class(run, _stored(run, model, table), subtype) for table in ("edges", "features"))
    return extract_subnetwork(edges.rename(columns={method: "score"}), features, run.cohort(), budget, centre)


def subnetwork_edges(
    run: Run,
    models: Models = (),
    subtype: Subtype = None,
    method: Method = "",
    budget: Budget = 0,
    centre: Centre = "",
) -> pd.DataFrame:
    """The edges of one class's subnetwork, or of each class's."""
    model = next(iter(models), "")
    return pd.concat(
        subnetwork(run, name, model, budget, method, centre).edges.assign(**{"class": name})
        for name in (run.classes if subtype is None else [find_class(run, subtype)])
    )


def subnetwork_summary(run: Run, budget: Budget = 0, method: Method = "") -> pd.DataFrame:
    """A row for each class: the subnetwork's size, hubs, overlap between folds, and test against degree."""
    scored = set(_stored(run, network_model(run), "features")["class"].unique())
    tested = [name for name in run.classes if name in scored]
    return pd.DataFrame(
        {"class": name, **subnetwork(run, name, budget=budget, method=method).summary} for name in tested
    )


@lru_cache(128)
def _ranked(run: Run, model: str, subtype: str | None, method: str, layer: str = "") -> pd.DataFrame:
    if METHODS[method].table == "ablation" and (fits := run.lacking_ablation(model)):
        from ..worker.fitting import run_ablation  # It needs torch.

        for fit in fits:
            run_ablation(run, fit, "cpu")
    scores = _stored(run, model, METHODS[method].table)
    if layer and (scores := scores[scores["layer"] == layer]).empty:
        raise InputError(f"The model '{model}' did not use the layer '{layer}'.")
    if subtype is not None:
        scores = whole_cohort(scores) if subtype.strip() == WHOLE_COHORT else _of_class(run, scores, subtype)
    return rank_biomarkers(scores, run.cohort().graph.nodes, METHODS[method])


@lru_cache(16)
def _stored(run: Run, model: str, table: str) -> pd.DataFrame:
    run.require_weights()
    fits = [fit for fit in run.folds(model) if (run.folder(fit) / f"{table}.parquet").exists()]
    if not fits:
        raise InputError(f"The run '{run.name}' has no scores of {table} for '{model}'.")
    return pd.concat(
        [run.table(table, fit).assign(split=number) for number, fit in enumerate(fits)], ignore_index=True
    )


def _of_class(run: Run, scores: pd.DataFrame, subtype: str) -> pd.DataFrame:
    chosen = scores[scores["class"] == find_class(run, subtype)]
    if chosen.empty:
        raise InputError(f"No test fold of this run held a patient of the class '{subtype}'.")
    return chosen
