"""A run's tables by name."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

import pandas as pd

from ..errors import InputError, listing
from ..evaluation.calls import Calls
from ..evaluation.curves import curves
from ..evaluation.metrics import class_scores, fold_scores, summarise
from ..evaluation.survival import kaplan_meier
from ..explain.biomarkers import METHODS, WHOLE_COHORT
from ..explain.subnetwork import EDGE_METHODS, Subnetwork
from ..files import read_text
from ..knowledge import interactions
from ..knowledge.gene_sets import SHIPPED, gene_sets, parse_gmt
from ..settings import check_settings, setting
from . import biology, markers, patients, reliability, results, what_if
from .comparing import comparisons
from .folder import Run
from .status import losses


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
    method: str = setting("", f"For markers: {', '.join(METHODS)}. For edges: {' or '.join(EDGE_METHODS)}.")
    budget: int = setting(0, "About how many edges a subnetwork keeps. With 0: 1%.", (0, 100_000))
    centre: str = setting("", "Give this node's neighbourhood in place of the subnetwork.")
    layer: str = setting("", "The layer whose markers are taken. By default, mRNA.")
    top: int = setting(biology.TOP_GENES, "How many marker genes are taken.", (3, 1000))
    gene_sets: str = setting(SHIPPED[0], "A collection, such as Reactome or KEGG, or a .gmt file.")
    genome: bool = setting(False, "Take the whole genome as the background, and not the measured genes.")
    network: str = setting("auto", "Which STRING network.", choices=("auto", *interactions.NETWORKS))
    threshold: float = setting(0.9, "The lowest STRING score, once scores are downloaded.", (0, 1))
    sample: str = setting("", "The patient to look at.")
    removed: float = setting(0.0, "The share of the features to hide at random.", (0, 1))
    noise: float = setting(0.0, "Noise to add, in standard deviations.", (0, 100))
    prices: str = setting("", "Each layer's price, as in mrna=100,mirna=40. By default they are equal.")
    approved: bool = setting(False, "Only approved drugs.")
    antineoplastic: bool = setting(False, "Only drugs against cancer.")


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


def subnetworks(run: Run, query: Query) -> dict[str, Subnetwork]:
    subtypes = run.classes if query.subtype is None else [results.find_class(run, query.subtype)]
    model = next(iter(query.models), markers.NETWORK_MODEL)
    return {
        name: markers.subnetwork(run, name, model, query.budget, query.method, query.centre)
        for name in subtypes
    }


def _genes(run: Run, model: str, query: Query) -> biology.MarkerGenes:
    return biology.marker_genes(
        run, model, query.subtype or WHOLE_COHORT, query.method, query.layer, query.top
    )


def _pathways(run: Run, model: str, query: Query) -> pd.DataFrame:
    path = Path(query.gene_sets)
    sets = (
        parse_gmt(read_text(path), path.name) if path.suffix or path.is_file() else gene_sets(query.gene_sets)
    )
    return biology.pathways(_genes(run, model, query), sets, genome=query.genome)


def _hubs(run: Run, model: str, query: Query) -> pd.DataFrame:
    from ..explain.hubs import centralities  # NetworkX is slow to load.

    network = interactions.networks()[0] if query.network == "auto" else query.network
    return centralities(
        interactions.protein_links(_genes(run, model, query).markers, network, query.threshold)
    )


def _drugs(run: Run, model: str, query: Query) -> pd.DataFrame:
    hubs = _hubs(run, model, query).query("hub")["gene"]
    return interactions.drugs_for(hubs, approved=query.approved, antineoplastic=query.antineoplastic)


def _staged_costs(run: Run, model: str, query: Query) -> pd.DataFrame:
    try:
        pairs = (part.rsplit("=", 1) for part in query.prices.split(",") if part)
        prices = {layer.strip(): float(price) for layer, price in pairs}
    except ValueError as error:
        raise InputError(f"Write the prices as in mrna=100,mirna=40, and not '{query.prices}'.") from error
    return what_if.staged_costs(run, model, prices or dict.fromkeys(run.layers_of(model), 1.0))


def _degraded(run: Run, model: str, query: Query) -> pd.DataFrame:
    from .probing import degraded_predictions  # It needs torch.

    return summarise(
        fold_scores(degraded_predictions(run, model, query.without, query.removed, query.noise))
    ).drop(columns="model")


def _evidence(run: Run, model: str, query: Query) -> pd.DataFrame:
    from .probing import Patient

    return Patient.of(run, model, query.sample, query.without).evidence()


def _losses(run: Run, query: Query) -> pd.DataFrame:
    models = results.finished(run, query.models)
    return losses(run, [fit for fit in run.fits() if fit.model in models])


_GENES = "subtype", "method", "layer", "top"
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
    "biomarkers": Table(
        lambda run, q: markers.biomarkers(run, q.models, q.subtype, q.method), ("subtype", "method")
    ),
    "layer-weights": Table(_each_model(lambda run, model, q: markers.layer_weights(run, model))),
    "subnetwork": Table(
        lambda run, q: pd.concat(
            found.edges.assign(**{"class": name}) for name, found in subnetworks(run, q).items()
        ),
        ("subtype", "method", "budget", "centre"),
    ),
    "subnetwork-summary": Table(
        lambda run, q: markers.subnetwork_summary(run, q.budget, q.method), ("method", "budget")
    ),
    "pathways": Table(_each_model(_pathways), (*_GENES, "gene_sets", "genome")),
    "hubs": Table(_each_model(_hubs), (*_GENES, "network", "threshold")),
    "drugs": Table(_each_model(_drugs), (*_GENES, "network", "threshold", "approved", "antineoplastic")),
    "subsets": Table(lambda run, q: what_if.subset_scores(run, q.models)),
    "changes": Table(
        _each_model(lambda run, model, q: what_if.changed_calls(run, model, q.without)), ("without",)
    ),
    "degraded": Table(_each_model(_degraded), ("without", "removed", "noise")),
    "staging": Table(
        _each_model(lambda run, model, q: what_if.staging_summary(run, _staged_costs(run, model, q))),
        ("prices",),
    ),
    "policies": Table(
        _each_model(lambda run, model, q: what_if.staging_policies(_staged_costs(run, model, q))), ("prices",)
    ),
    "patient": Table(
        _each_model(lambda run, model, q: what_if.patient_subsets(run, model, q.sample, q.level)),
        ("sample", "level"),
    ),
    "next-assay": Table(
        _each_model(lambda run, model, q: what_if.assay_advice(run, model, q.sample, q.without)),
        ("sample", "without"),
    ),
    "evidence": Table(_each_model(_evidence), ("sample", "without")),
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
    check_settings(query)
    for option in fields(query)[1:]:
        if getattr(query, option.name) != option.default and option.name not in TABLES[table].takes:
            others = listing(
                [name for name, each in TABLES.items() if option.name in each.takes], len(TABLES)
            )
            flag = option.name.replace("subtype", "class").replace("_", "-")
            raise InputError(f"The table '{table}' does not take --{flag}. These do: {others}.")
    if query.without and not query.models and results.DEFAULT_MODEL in run.settings.models:
        query = replace(query, models=[results.DEFAULT_MODEL])
    return TABLES[table].make(run, query).reset_index(drop=True)
