"""A run's tables by name, and tables as CSV."""

import re
from collections.abc import Collection, Sequence

import pandas as pd

from ..errors import InputError, listing
from . import results
from .folder import Run
from .status import losses

TABLES = ("predictions", "metrics", "biomarkers", "subnetwork", "losses", "graph", "notes")
DEFAULT_MODEL = "stack"
# A spreadsheet runs text that starts with one of these signs, unless it is a lone sign or a number.
_FORMULA = re.compile(r"^(?![-+][\d.]*$)(?=\s*[-+=@]|[\t\r])")


def export(
    run: Run,
    table: str,
    models: Sequence[str] = (),
    subtype: str | None = None,
    without: Collection[str] = (),
) -> pd.DataFrame:
    """One of `TABLES`, for every finished model unless some are named.

    With `without` the default is the stack alone, if the run has it.
    """
    if table not in TABLES:
        raise InputError(f"There is no table '{table}'. The tables are {listing(TABLES, len(TABLES))}.")
    if without and table not in ("predictions", "metrics"):
        raise InputError(f"Layers can be left out of predictions and metrics, not of {table}.")
    if subtype is not None and table not in ("predictions", "biomarkers", "subnetwork"):
        raise InputError(
            f"A class can be chosen for predictions, biomarkers and subnetwork, not for {table}."
        )
    if without and not models and DEFAULT_MODEL in run.settings.models:
        models = [DEFAULT_MODEL]
    match table:
        case "predictions":
            calls = results.predictions(run, models, without)
            return calls if subtype is None else calls[calls["label"] == results.find_class(run, subtype)]
        case "metrics":
            return results.metrics(run, models, without)
        case "biomarkers":
            return results.biomarkers(run, models, subtype)
        case "subnetwork":
            subtypes = run.classes if subtype is None else [results.find_class(run, subtype)]
            return pd.concat(
                results.subnetwork(run, name, model).edges.assign(**{"class": name})
                for model in dict.fromkeys(models or [results.NETWORK_MODEL])
                for name in subtypes
            )
        case "losses":
            return losses(
                run,
                [fit for model in results.finished(run, models) for fit in run.fits() if fit.model == model],
            )
        case "graph":
            return run.table("graph")
        case _:
            return pd.DataFrame({"note": results.notes(run)})


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which text that a spreadsheet would take for a formula starts with an apostrophe."""
    safe = table.copy()
    for column in table.select_dtypes(exclude=["number", "bool"]):
        safe[column] = table[column].map({text: _inert(text) for text in table[column].dropna().unique()})
    return safe.rename(columns=_inert).to_csv(index=False, lineterminator="\n")


def _inert(text: object) -> str:
    return _FORMULA.sub("'", str(text))
