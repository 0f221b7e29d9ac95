import pytest

from core.cohort.graph import build_graph
from core.knowledge.genes import match_genes
from core.knowledge.mirnas import match_mirnas


@pytest.mark.parametrize(
    "name", ["ERBB2", "erbb2", "HER2", "2064", "ERBB2|2064", "?|2064", "ERBB2_2064", "ENSG00000141736.14"]
)
def test_a_gene_is_found_under_any_of_its_names(name):
    assert match_genes([name])["symbol"].tolist() == ["ERBB2"]


def test_a_copy_number_after_an_underscore_is_no_entrez_id():
    assert match_genes(["TP53_2"])["symbol"].tolist() == ["TP53"]


def test_an_unknown_name_matches_nothing():
    assert match_genes(["no such gene"]).empty
    assert match_mirnas(["no such miRNA"]).empty


@pytest.mark.parametrize(
    ("name", "arms"),
    [
        ("hsa-miR-21-5p", {"MIMAT0000076"}),
        ("MIMAT0000076", {"MIMAT0000076"}),
        ("hsa_miR_21_5p", {"MIMAT0000076"}),
        ("hsa-mir-21", {"MIMAT0000076", "MIMAT0004494"}),
    ],
)
def test_a_precursor_stands_for_both_arms_and_a_mature_name_for_one(name, arms):
    assert set(match_mirnas([name])["mature_acc"]) == arms


def test_the_graph_links_by_identifier_and_reports_what_matched():
    graph = build_graph(
        {
            "rna": ("mrna", ["PTEN|5728", "ORC6L", "mystery"]),
            "dna": ("methylation", ["ORC6", "TP53"]),
            "small": ("mirna", ["hsa-miR-21-5p"]),
            "protein": ("other", ["PTEN"]),
        }
    )
    assert graph.edges[["relation", "source", "target"]].to_numpy().tolist() == [
        ["cpg-gene", "ORC6", "ORC6L"],
        ["mirna-gene", "hsa-miR-21-5p", "PTEN|5728"],
    ]
    assert "miRTarBase" in graph.edges["database"].iloc[1]
    report = graph.report().set_index("layer")
    assert report.loc["rna"].tolist() == [3, 2, 2, 2]
    assert report.loc["dna"].tolist() == [2, 2, 1, 1]
