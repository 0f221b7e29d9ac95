"""From a run's marker genes to pathways, hubs and drugs."""

from dataclasses import dataclass

import pandas as pd

from ..errors import InputError, listing
from ..explain.biomarkers import WHOLE_COHORT
from ..knowledge.tables import table
from .folder import Run
from .markers import biomarkers

TOP_GENES = 100


@dataclass(frozen=True)
class MarkerGenes:
    """Current symbols: the best markers of a layer, and all that it measured."""

    markers: tuple[str, ...]
    measured: tuple[str, ...]


def gene_layers(run: Run) -> list[str]:
    """The layers whose features are tied to genes, mRNA first."""
    nodes = _gene_nodes(run)
    return (
        nodes.sort_values("kind", key=lambda kinds: kinds != "mrna", kind="stable")["layer"].unique().tolist()
    )


def marker_genes(
    run: Run, model: str, subtype: str = WHOLE_COHORT, method: str = "", layer: str = "", top: int = TOP_GENES
) -> MarkerGenes:
    if not (layers := gene_layers(run)):
        raise InputError(
            "No feature of this run is tied to a known gene, so it has no pathways, hubs or drugs."
        )
    if (layer := layer or layers[0]) not in layers:
        raise InputError(f"The layer '{layer}' names no genes in this run. These do: {listing(layers)}.")
    measured = _gene_nodes(run).query("layer == @layer")
    ranked = biomarkers(run, [model], subtype, method).merge(measured[["layer", "feature"]])
    best = ranked.loc[ranked["score"] > 0, "symbol"].drop_duplicates().head(top)
    if best.empty:
        raise InputError(f"The model draws no evidence for this subtype from any gene of '{layer}'.")
    return MarkerGenes(tuple(best.tolist()), tuple(measured["symbol"].drop_duplicates().tolist()))


def pathways(genes: MarkerGenes, sets: pd.DataFrame, *, genome: bool = False) -> pd.DataFrame:
    """Rows of `term, name, count, size, enrichment, p, q, genes, cluster, markers` for the enriched sets.

    With `genome`, the background is every protein-coding gene and every gene of a set.
    """
    from ..explain.enrichment import enriched_clusters, over_representation  # scipy.stats is slow to load.

    background = set(genes.measured)
    if genome:
        coding = table("genes").query("gene_type == 'protein-coding'")["symbol"]
        background.update(coding.tolist(), sets["symbol"].unique().tolist())
    return enriched_clusters(over_representation(genes.markers, background, sets), len(genes.markers))


def _gene_nodes(run: Run) -> pd.DataFrame:
    cohort = run.cohort()
    nodes = cohort.graph.nodes.query("name != ''")
    used = [
        pd.DataFrame({"layer": name, "feature": layer.values.columns})
        for name, layer in cohort.layers.items()
    ]
    return nodes.merge(pd.concat(used))
