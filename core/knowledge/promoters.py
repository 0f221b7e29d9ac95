"""GCOA-Net's section 2.3: CpG clusters, and the promoters that they lie in."""

import numpy as np
import pandas as pd

from . import sources
from .tables import table

CLUSTER_GAP = 500
UPSTREAM, DOWNSTREAM = 2000, 500
ANNOTATIONS = ("UCSC", "GENCODE")


def cluster_probes(probes: pd.DataFrame) -> pd.Series:
    """For rows of `probe, chrom, position`: the cluster of each probe that has a neighbour within 500 bp.

    Neighbours chain. A cluster is named by its span, and the probes come in genomic order.
    """
    probes = probes.sort_values(["chrom", "position", "probe"])
    starts = (probes["chrom"] != probes["chrom"].shift()) | (probes["position"].diff() > CLUSTER_GAP)
    positions = probes.groupby(starts.cumsum())["position"]
    first, last = (positions.transform(end).astype("str") for end in ("min", "max"))
    names = probes["chrom"] + ":" + first + "-" + last
    return names.set_axis(probes["probe"])[(positions.transform("size") > 1).to_numpy()]


def transcript_starts(annotation: str) -> pd.DataFrame:
    return sources.load("gencode") if annotation == "GENCODE" else table("tss_hg38")


def promoter_links(probes: pd.DataFrame, starts: pd.DataFrame) -> pd.DataFrame:
    """Rows of `probe, entrez` for each probe in a promoter of any of a gene's transcripts."""
    chromosomes = pd.Index(starts["chrom"].unique())

    def along_genome(chrom: pd.Series, position: pd.Series) -> np.ndarray:
        return chromosomes.get_indexer(chrom).astype(np.int64) * 2**32 + position.to_numpy()

    places = along_genome(probes["chrom"], probes["position"])
    tss = along_genome(starts["chrom"], starts["tss"])
    order, forward = places.argsort(), (starts["strand"] == "+").to_numpy()
    first = places.searchsorted(tss - np.where(forward, UPSTREAM, DOWNSTREAM), "left", order)
    counts = places.searchsorted(tss + np.where(forward, DOWNSTREAM, UPSTREAM), "right", order) - first
    inside = np.repeat(first - counts.cumsum() + counts, counts) + np.arange(counts.sum())
    links = {
        "probe": probes["probe"].array[order[inside]],
        "entrez": np.repeat(starts["entrez"].to_numpy(), counts),
    }
    return pd.DataFrame(links).drop_duplicates(ignore_index=True)
