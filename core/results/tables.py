"""A run's tables by name. The command line and Python take each table's options from its signature.

A function with a parameter `model` is called for each model, and its tables are stacked.
"""

import inspect
from collections.abc import Callable
from typing import Any

import pandas as pd

from ..common.errors import InputError
from ..common.settings import Setting, as_tuple, options_of
from ..common.wording import listing
from ..runs.folder import Run
from ..runs.logits import DEFAULT_MODEL, finished
from . import (
    batches,
    biology,
    comparing,
    contrasts,
    costs,
    markers,
    modules,
    panels,
    patients,
    performance,
    reliability,
    subnetworks,
    survival,
    training,
    unlabelled,
    what_if,
)

TABLES: dict[str, Callable[..., pd.DataFrame]] = {
    "predictions": performance.predictions,
    "metrics": performance.metrics,
    "folds": performance.folds,
    "classes": performance.classes,
    "curves": performance.class_curves,
    "comparisons": comparing.model_comparisons,
    "abstention": reliability.abstention,
    "conformal": reliability.conformal,
    "mistakes": reliability.mistakes,
    "map": patients.embedding_map,
    "survival": survival.survival_curves,
    "at-risk": survival.numbers_at_risk,
    "hazards": survival.hazard_ratios,
    "concordance": survival.concordances,
    "batches": batches.batch_scores,
    "table1": training.clinical_table,
    "unlabelled": unlabelled.unlabelled,
    "contradicted": reliability.contradicted,
    "biomarkers": markers.biomarkers,
    "contrast": contrasts.contrast,
    "layer-weights": markers.layer_weights,
    "subnetwork": subnetworks.subnetwork_edges,
    "subnetwork-summary": subnetworks.subnetwork_summary,
    "pathways": biology.pathways,
    "hubs": biology.hubs,
    "drugs": biology.drugs,
    "panel": panels.members,
    "panel-sizes": panels.sizes,
    "panel-formula": panels.formula,
    "subsets": what_if.subset_scores,
    "changes": what_if.changed_calls,
    "degraded": what_if.degraded,
    "staging": costs.staging,
    "policies": costs.policies,
    "patient": what_if.patient_subsets,
    "next-assay": what_if.assay_advice,
    "evidence": patients.evidence,
    "modules": modules.module_effects,
    "fits": training.fit_details,
    "losses": training.loss_table,
    "graph": training.prior_edges,
    "notes": training.note_table,
}


def all_options() -> dict[str, Setting]:
    """The options of all tables. Those that share a name share a meaning."""
    return {name: option for make in TABLES.values() for name, option in options_of(make).items()}


def export(run: Run, table: str, /, **options: Any) -> pd.DataFrame:
    """One of `TABLES`, for every finished model unless `models` names some.

    With `without` the default is the stack alone, if the run has it.
    """
    if table not in TABLES:
        raise InputError(f"There is no table '{table}'. The tables are {listing(TABLES, len(TABLES))}.")
    models = as_tuple(options.pop("models", None) or ())
    options = _checked(table, options)
    if options.get("without") and not models and DEFAULT_MODEL in run.settings.models:
        models = (DEFAULT_MODEL,)
    make = TABLES[table]
    parameters = inspect.signature(make).parameters
    if "model" in parameters:
        tables = {model: make(run, model, **options) for model in finished(run, models)}
        return pd.concat(tables, names=["model"]).reset_index("model").reset_index(drop=True)
    if "models" in parameters:
        options["models"] = models
    return make(run, **options).reset_index(drop=True)


def _checked(table: str, options: dict[str, Any]) -> dict[str, Any]:
    """The options that the table takes. Another table's is refused, unless it has its default value."""
    own, known = options_of(TABLES[table]), all_options()
    for name, value in options.items():
        if name not in known:
            raise InputError(f"No table has an option '{name}'. Those of '{table}' are {listing(own, 20)}.")
        own.get(name, known[name]).check(name, value)
        if name not in own and value != known[name].default:
            others = listing([each for each, make in TABLES.items() if name in options_of(make)], len(TABLES))
            flag = known[name].flag or name.replace("_", "-")
            raise InputError(f"The table '{table}' does not take --{flag}. These do: {others}.")
    return {
        name: as_tuple(value) if own[name].default == () else value
        for name, value in options.items()
        if name in own
    }
