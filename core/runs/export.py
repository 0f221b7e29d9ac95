"""A run's tables by name."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, fields, replace

import pandas as pd

from ..errors import InputError, listing
from ..evaluation.calls import Calls
from ..evaluation.curves import curves
from ..evaluation.metrics import class_scores, fold_scores
from ..evaluation.survival import kaplan_meier
from ..settings import setting
from . import patients, reliability, results
from .comparing import comparisons
from .folder import Run
from .status import losses

DEFAULT_MODEL = "stack"


@dataclass(frozen=True)
class Query:
    """Which part of a table is wanted, and how it is worked out."""

    models: Sequence[str] = ()
    subtype: str | None = None
    without: Collection[str] = ()
    metric: str = setting("accuracy", "The score that comparisons test.")
    coverage: float = setting(0.0, "The share of patients to call. With 0: 90%, 80% and 70%.", (0, 1))
    level: float = setting(
        reliability.LEVEL, "How often a prediction set should hold the true class.", (0, 1)
    )
    by_class: bool = setting(False, "Make prediction sets keep the level in each class.")


@dataclass(frozen=True)
class Table:
    """`takes` are the fields of the query that it heeds, beside the models."""

    make: Callable[[Run, Query], pd.DataFrame]
    takes: tuple[str, ...] = ()


def _calls(run: Run, query: Query) -> pd.DataFrame:
    calls = results.predictions(run, query.models, query.without)
    return calls if query.subtype is None else calls[calls["label"] == results.find_class(run, query.subtype)]


def _by_fold(run: Run, query: Query) -> pd.DataFrame:
    calls = _calls(run, query)
    return fold_scores(calls).merge(calls.filter(["repeat", "fold", "held_out"]).drop_duplicates())


def _each_model(make: Callable[[Run, str, Query], pd.DataFrame]) -> Callable[[Run, Query], pd.DataFrame]:
    def joined(run: Run, query: Query) -> pd.DataFrame:
        tables = {model: make(run, model, query) for model in results.finished(run, query.models)}
        return pd.concat(tables, names=["model"]).reset_index("model")

    return joined


def _subnetworks(run: Run, query: Query) -> pd.DataFrame:
    subtypes = run.classes if query.subtype is None else [results.find_class(run, query.subtype)]
    return pd.concat(
        results.subnetwork(run, name, model).edges.assign(**{"class": name})
        for model in dict.fromkeys(query.models or [results.NETWORK_MODEL])
        for name in subtypes
    )


def _losses(run: Run, query: Query) -> pd.DataFrame:
    models = results.finished(run, query.models)
    return losses(run, [fit for fit in run.fits() if fit.model in models])


TABLES = {
    "predictions": Table(_calls, ("subtype", "without")),
    "metrics": Table(lambda run, q: results.metrics(run, q.models, q.without), ("without",)),
    "folds": Table(_by_fold, ("without",)),
    "classes": Table(lambda run, q: class_scores(_calls(run, q)), ("without",)),
    "curves": Table(
        _each_model(
            lambda run, model, q: curves(Calls.from_table(results.predictions(run, [model], q.without)))
        ),
        ("without",),
    ),
    "comparisons": Table(lambda run, q: comparisons([run], q.metric, q.models), ("metric",)),
    "abstention": Table(
        lambda run, q: reliability.abstention(
            run, q.models, [q.coverage] if q.coverage else reliability.COVERAGES, q.without
        ),
        ("coverage", "without"),
    ),
    "conformal": Table(
        lambda run, q: reliability.conformal(run, q.models, q.level, q.without, by_class=q.by_class),
        ("level", "by_class", "without"),
    ),
    "mistakes": Table(lambda run, q: reliability.confidently_wrong(_calls(run, q)), ("subtype", "without")),
    "map": Table(_each_model(lambda run, model, q: patients.embedding_map(run, model))),
    "survival": Table(_each_model(lambda run, model, q: kaplan_meier(patients.survival_by_call(run, model)))),
    "biomarkers": Table(lambda run, q: results.biomarkers(run, q.models, q.subtype), ("subtype",)),
    "subnetwork": Table(_subnetworks, ("subtype",)),
    "fits": Table(lambda run, q: results.fit_details(run, q.models)),
    "losses": Table(_losses),
    "graph": Table(lambda run, q: run.table("graph")),
    "notes": Table(lambda run, q: pd.DataFrame({"note": results.notes(run)})),
}


def export(run: Run, table: str, query: Query) -> pd.DataFrame:
    """One of `TABLES`, for every finished model unless some are named.

    With `without` the default is the stack alone, if the run has it.
    """
    if table not in TABLES:
        raise InputError(f"There is no table '{table}'. The tables are {listing(TABLES, len(TABLES))}.")
    for option in fields(query)[1:]:
        if getattr(query, option.name) != option.default and option.name not in TABLES[table].takes:
            others = listing(
                [name for name, each in TABLES.items() if option.name in each.takes], len(TABLES)
            )
            flag = option.name.replace("subtype", "class").replace("_", "-")
            raise InputError(f"The table '{table}' does not take --{flag}. These do: {others}.")
    if query.without and not query.models and DEFAULT_MODEL in run.settings.models:
        query = replace(query, models=[DEFAULT_MODEL])
    return TABLES[table].make(run, query).reset_index(drop=True)
