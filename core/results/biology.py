"""From a run's marker genes to pathways, hubs and drugs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

import pandas as pd

from ..common.errors import InputError
from ..common.settings import option
from ..common.wording import listing
from ..explain.biomarkers import WHOLE_COHORT
from ..kinds import REGULATED
from ..knowledge import interactions
from ..knowledge.gene_sets import SHIPPED, find_gene_sets
from ..knowledge.tables import table
from ..runs.folder import Run
from .markers import biomarkers
from .options import MarkerLayer, Method, Subtype

TOP_GENES = 100
ACTIVATING = r"(?<!ant)(?<!inverse )agonist|activator|inducer|potentiator|stimulator|positive"
Top = Annotated[int, option("How many marker genes are taken.", (3, 1000), label="Top markers")]
GeneSets = Annotated[str, option("A collection, such as Reactome or KEGG, or a .gmt file.")]
Genome = Annotated[
    bool,
    option(
        "As in MOGOLA's paper, test against the whole genome. That overstates enrichment, since only "
        "measured genes can be markers.",
        label="Whole genome as background",
    ),
]
Network = Annotated[str, option("Which STRING network.", choices=("auto", *interactions.NETWORKS))]
Threshold = Annotated[float, option("The lowest STRING score, once scores are downloaded.", (0, 1))]
Approved = Annotated[bool, option("Only drugs that are approved for use.", label="Only approved")]
Antineoplastic = Annotated[
    bool, option("Only drugs that are used against cancer.", label="Only against cancer")
]


@dataclass(frozen=True)
class MarkerGenes:
    """Current symbols: the best markers of a layer with their directions, and all that it measured."""

    markers: Mapping[str, str]
    measured: tuple[str, ...]


def gene_layers(run: Run) -> list[str]:
    """The layers whose features are tied to genes, mRNA first."""
    nodes = _gene_nodes(run)
    regulated = nodes["kind"].isin(REGULATED)
    return pd.concat([nodes[regulated], nodes[~regulated]])["layer"].unique().tolist()


def marker_genes(
    run: Run, model: str, subtype: str | None = None, method: str = "", layer: str = "", top: int = TOP_GENES
) -> MarkerGenes:
    if not (layers := gene_layers(run)):
        raise InputError(
            "No feature of this run is tied to a known gene, so it has no pathways, hubs or drugs."
        )
    if (layer := layer or layers[0]) not in layers:
        raise InputError(f"The layer '{layer}' names no genes in this run. These do: {listing(layers)}.")
    measured = _gene_nodes(run).query("layer == @layer")
    ranked = biomarkers(run, [model], subtype or WHOLE_COHORT, method).merge(measured[["layer", "feature"]])
    best = ranked[ranked["score"] > 0].drop_duplicates("symbol").head(top)
    if best.empty:
        raise InputError(f"The model draws no evidence for this subtype from any gene of '{layer}'.")
    directions = dict(zip(best["symbol"], best["direction"], strict=True))
    return MarkerGenes(directions, tuple(measured["symbol"].drop_duplicates().tolist()))


def pathways(
    run: Run,
    model: str,
    subtype: Subtype = None,
    method: Method = "",
    layer: MarkerLayer = "",
    top: Top = TOP_GENES,
    gene_sets: GeneSets = SHIPPED[0],
    *,
    genome: Genome = False,
) -> pd.DataFrame:
    """The gene sets that a model's markers are enriched in."""
    genes = marker_genes(run, model, subtype, method, layer, top)
    return enriched_sets(genes, find_gene_sets(gene_sets), genome=genome)


def enriched_sets(genes: MarkerGenes, sets: pd.DataFrame, *, genome: bool = False) -> pd.DataFrame:
    """Rows of `term, name, direction, count, size, enrichment, p, q, genes, markers, cluster`.

    High and low markers are tested apart. With `genome`, the background is every protein-coding gene and
    every gene of a set.
    """
    from ..explain.enrichment import enriched_by_direction  # scipy.stats is slow to load.

    background = set(genes.measured)
    if genome:
        coding = table("genes").query("gene_type == 'protein-coding'")["symbol"]
        background.update(coding.tolist(), sets["symbol"].unique().tolist())
    return enriched_by_direction(genes.markers, background, sets)


def hubs(
    run: Run,
    model: str,
    subtype: Subtype = None,
    method: Method = "",
    layer: MarkerLayer = "",
    top: Top = TOP_GENES,
    network: Network = "auto",
    threshold: Threshold = 0.9,
) -> pd.DataFrame:
    """How central each marker gene is among the others' proteins."""
    from ..explain.hubs import centralities  # NetworkX is slow to load.

    genes = marker_genes(run, model, subtype, method, layer, top).markers
    network = interactions.networks()[0] if network == "auto" else network
    return centralities(interactions.protein_links(list(genes), network, threshold), genes)


def drugs(
    run: Run,
    model: str,
    subtype: Subtype = None,
    method: Method = "",
    layer: MarkerLayer = "",
    top: Top = TOP_GENES,
    network: Network = "auto",
    threshold: Threshold = 0.9,
    *,
    approved: Approved = False,
    antineoplastic: Antineoplastic = False,
) -> pd.DataFrame:
    """The drugs that might turn a hub back: none that pushes it further the way that it already lies."""
    central = hubs(run, model, subtype, method, layer, top, network, threshold)
    return (
        hub_drugs(central, approved=approved, antineoplastic=antineoplastic)
        .query("lead")
        .drop(columns="lead")
    )


def hub_drugs(central: pd.DataFrame, *, approved: bool, antineoplastic: bool) -> pd.DataFrame:
    """DGIdb's rows for the hubs, with each hub's `direction` and whether the drug is a `lead`.

    Most drugs whose action is not listed are inhibitors, so a low gene takes only those known to activate it.
    """
    genes = central.loc[central["hub"], ["gene", "direction"]]
    rows = interactions.drugs_for(genes["gene"], approved=approved, antineoplastic=antineoplastic).merge(
        genes
    )
    activates = rows["types"].fillna("").str.contains(ACTIVATING, case=False)
    return rows.assign(lead=(rows["direction"] == "varies") | (activates == (rows["direction"] == "low")))


def _gene_nodes(run: Run) -> pd.DataFrame:
    cohort = run.cohort()
    nodes = cohort.graph.nodes.query("name != ''")
    used = [
        pd.DataFrame({"layer": name, "feature": layer.values.columns})
        for name, layer in cohort.layers.items()
    ]
    return nodes.merge(pd.concat(used))
