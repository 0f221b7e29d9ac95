"""Proteins, from mass spectrometry or from antibodies."""

import re
from collections.abc import Sequence

import pandas as pd

from ..knowledge.genes import match_genes
from .kind import HIGHEST_LOG_INTENSITY, LOWEST_LINEAR, Extent, Kind, Relation, same_gene

ACCESSION = r"[OPQ]\d[A-Z0-9]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z0-9]{2}\d){1,2}"
# A UniProt accession or the group that it leads, bare or as in a FASTA header.
PROTEIN_GROUP = re.compile(rf"(?:(?:REV|CON)__)?(?:(?:sp|tr)\|)?({ACCESSION})(?:[-;,|_.].*)?", re.IGNORECASE)


def _match(features: Sequence[str]) -> pd.DataFrame:
    """A group goes by its first gene, and a phosphorylated form such as AKT1_pS473 by its protein's."""
    names = pd.DataFrame({"feature": pd.Series(list(features), dtype="str")})
    names["gene"] = names["feature"].str.replace(r"(;|\|\D|[-_ ]p[STY]\d).*", "", regex=True)
    genes = match_genes(names["gene"].unique().tolist()).rename(columns={"feature": "gene"})
    return names.merge(genes).drop(columns="gene")


def _likely_scale(found: Extent) -> str | None:
    if found.high <= HIGHEST_LOG_INTENSITY:
        return "log" if found.least >= 0 and found.typical > 1 else "as-is"
    if found.least < 0:
        return "as-is"
    return "linear" if found.low > HIGHEST_LOG_INTENSITY and found.typical > LOWEST_LINEAR else None


PROTEIN = Kind(
    name="protein",
    feature_names=PROTEIN_GROUP,
    hint=r"protein(?! ?coding)|proteom|\bprot\b|rppa|\blfq|\btmt|olink|phospho|peptide",
    match=_match,
    likely_scale=_likely_scale,
    scales=("linear", "log", "as-is"),
    undetected=True,
    relation=Relation("protein-gene", same_gene, both_ways=True, sign=1, title="Its protein"),
    regulated=True,
    title="Protein",
    shape="hexagon",
    mark="protein",
)
