import numpy as np
import pandas as pd
import pytest

from core.common.errors import InputError
from core.knowledge import sources
from core.knowledge.promoters import cluster_probes, promoter_links
from core.knowledge.tables import table
from tests.importing.conftest import said


def probes(*positions, chrom="chr1"):
    names = [f"cg{number:08}" for number in range(len(positions))]
    return pd.DataFrame({"probe": names, "chrom": chrom, "position": positions})


def manifest(places):
    rows = {"CpG_chrm": places["chrom"], "CpG_beg": places["position"] - 1, "probeID": places["probe"]}
    return pd.DataFrame(rows).to_csv(sep="\t", index=False)


def methylation(files, *offsets):
    """Probes at these distances from a transcript start of ERBB2, whose coordinates are installed."""
    start = table("tss_hg38").query("entrez == 2064").iloc[0]
    places = probes(*(start["tss"] + offset for offset in offsets), chrom=start["chrom"])
    sources.install("probes", [files.write("manifest.tsv", manifest(places))])
    values = np.random.default_rng(0).random((30, len(offsets))).round(3)
    return pd.DataFrame(values, files.table.index, places["probe"])


def test_probes_within_500_bp_chain_into_clusters_of_two_or_more():
    places = pd.concat(
        [probes(100, 600, 1100, 1601, 9000, 9001), probes(9002, chrom="chr2").assign(probe="x")]
    )
    assert cluster_probes(places).tolist() == ["chr1:100-1100"] * 3 + ["chr1:9000-9001"] * 2


def test_a_promoter_follows_its_strand():
    places = probes(7999, 8000, 9499, 9500, 10_500, 10_501, 12_000, 12_001)
    starts = pd.DataFrame(
        {"entrez": [1, 2, 3], "chrom": ["chr1", "chr1", "chr2"], "strand": ["+", "-", "+"], "tss": 10_000}
    )
    found = promoter_links(places, starts).merge(places).groupby("entrez")["position"].agg(list)
    assert found.to_dict() == {1: [8000, 9499, 9500, 10_500], 2: [9500, 10_500, 10_501, 12_000]}


def test_clusters_are_filtered_averaged_and_linked(files):
    values = methylation(files, -100, 0, 50, 10**6, 2 * 10**6, 2 * 10**6 + 9)
    values.iloc[:3, 0] = values.iloc[:4, 2] = np.nan
    cohort = files.cohort(more=[files.layer("methylation", values)])
    layer = cohort.layers["methylation"]
    np.testing.assert_allclose(layer.values.iloc[:, 0], values.iloc[:, :2].mean(axis=1), 1e-6)
    assert list(layer.recipe["clusters"].values()) == [
        values.columns[:2].tolist(),
        values.columns[4:].tolist(),
    ]
    assert cohort.graph.edges[["source", "target"]].to_numpy().tolist() == [
        [layer.values.columns[0], "ERBB2"]
    ]
    assert cohort.report.stage_table().query("layer == 'methylation'")["nodes"].tolist()[:5] == [
        6,
        6,
        5,
        5,
        2,
    ]


def test_a_sparse_panel_keeps_single_probes(files):
    cohort = files.cohort(more=[files.layer("methylation", methylation(files, 0, 10**6, 2 * 10**6))])
    assert "Single probes were kept" in said(cohort)
    assert cohort.graph.edges["source"].tolist() == ["cg00000000"]


def test_targetscan_keeps_human_conserved_sites_at_the_threshold(files):
    mirna = files.layer("mirna", files.table.iloc[:, :2].set_axis(["hsa-miR-21-5p", "hsa-miR-22-3p"], axis=1))
    with pytest.raises(InputError, match="subtyper download targetscan"):
        files.cohort(more=[mirna], targets=("TargetScan",))
    summary = (
        "Gene Symbol\tmiRNA family\tSpecies ID\tTotal num conserved sites\tCumulative weighted context++ "
        "score\n"
    )
    for row in (
        "MYC 9606 1 -0.2",
        "MET 9606 1 -0.19",
        "EGFR 9606 0 -0.9",
        "KRAS 10090 1 -0.9",
        "PTEN 9606 1 NULL",
    ):
        summary += row.replace(" ", " AGCUUAU ", 1).replace(" ", "\t") + "\n"
    families = "miR family\tSeed+m8\tSpecies ID\tMiRBase Accession\nmiR-21\tAGCUUAU\t9606\tMIMAT0000076\n"
    sources.install("targetscan", [files.write("b.txt", families), files.write("a.txt", summary)])
    edges = files.cohort(more=[mirna], targets=("TargetScan",)).graph.edges
    assert edges[["source", "target", "database"]].to_numpy().tolist() == [
        ["hsa-miR-21-5p", "MYC", "TargetScan"]
    ]


def test_own_edges_replace_the_built_ones_and_match_by_identifier(files):
    mirna = files.layer("mirna", files.table.iloc[:, :2].set_axis(["hsa-mir-21", "hsa-mir-22"], axis=1))
    edges = files.write("mine.csv", "gene,mirna\nHER2,hsa-miR-22-3p\nMYC,hsa-mir-21\nGAPDH,hsa-mir-21\n")
    cohort = files.cohort(more=[mirna], edges=(edges,))
    assert cohort.graph.edges[["source", "target"]].to_numpy().tolist() == [
        ["hsa-mir-21", "MYC"],
        ["hsa-mir-22", "ERBB2"],
    ]
    assert "names a feature that is absent: 'GAPDH hsa-mir-21'" in said(cohort)
