"""Small made-up files, each shaped like one that labs really have, through the command line."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.cli import main
from core.cohort.names import named_ids
from core.cohort.store import load_cohort
from tests.importing.conftest import said
from tests.synthetic import fitted_here

CASES = Path(__file__).with_name("cases")
K = [f"K{number}" for number in range(1, 7)]
GENES = ["ESR1", "ERBB2", "KRT5", "MKI67", "GATA3"]
PROTEINS = ["Q00001", "Q00002", "Q00003", "Q00004"]


@pytest.fixture
def case(monkeypatch, capsys):
    """Import a case from its folder. The result is the cohort, or the message if there is none."""

    def imported(name, arguments):
        monkeypatch.chdir(CASES / name)
        labels = "" if "--labels" in arguments else " --labels labels.csv"
        if main(["import", name, "--layer", *shlex.split(arguments + labels)]):
            assert name not in named_ids()
            return capsys.readouterr().err
        return load_cohort(name)

    return imported


def values(cohort):
    (layer,) = cohort.layers.values()
    return layer.values


def same(cohort, expected):
    pd.testing.assert_frame_equal(
        values(cohort),
        expected.astype("float32"),
        check_names=False,
        check_like=True,
        check_index_type=False,
        check_column_type=False,
    )


def tsv(name, **options):
    return pd.read_csv(name, sep="\t", index_col=0, **options)


def logged(table):
    return np.log2(table + 1)


def per_million(table):
    return logged(table.div(table.sum(axis=1), axis=0) * 1e6)


def test_calls_of_present_and_absent_name_no_feature(case):
    same(case("affy-call-columns", "mrna=array.csv"), pd.read_csv("array.csv", index_col=0)[K].T)


def test_anndata_without_x_gives_its_only_layer(case):
    cohort = case("anndata-without-x", "mrna=layers_only.h5ad --labels layers_only.h5ad")
    assert values(cohort).shape == (24, 10)
    assert "Its layer 'counts' was read" in said(cohort)


def test_a_clinical_row_is_no_gene(case):
    cohort = case("annotation-row-as-gene", "mrna=x.txt")
    same(cohort, tsv("x.txt").loc[GENES].T)
    assert "describes the samples: 'T'" in said(cohort)


def test_clinical_columns_stay_with_the_samples(case):
    options = "--labels all.csv --label-column _group --orientation protein=samples-in-rows"
    cohort = case("clinical-columns-as-features", f"protein=all.csv {options}")
    same(cohort, pd.read_csv("all.csv", index_col=0)[PROTEINS[:3]])
    assert cohort.samples.loc["case1", ["_age", "_marker level"]].tolist() == ["67", "1.29"]


def test_repeated_detection_p_values_are_dropped(case):
    same(case("detection-pval-repeated", "mrna=arr.txt"), tsv("arr.txt")[K].T)


def test_an_ending_may_be_glued_to_the_id(case):
    cohort = case("featurecounts-star-glued", "mrna=fc.txt")
    same(cohort, logged(tsv("fc.txt", skiprows=1).iloc[:, 5:].T.set_axis(K)))


def test_counts_with_a_fraction_lose_their_depth(case):
    same(case("fractional-counts", "mrna=gene_counts.tsv"), per_million(tsv("gene_counts.tsv").T))


def test_a_cart_is_read_as_downloaded(case):
    cohort = case("gdc-cart", "mrna=cart.tar.gz --labels labels.tsv")
    assert (len(cohort), cohort.labels.count()) == (8, 8)
    assert values(cohort).iloc[0, 0] == pytest.approx(logged(25.828))
    assert "further aliquot of a sample, and was dropped: 'f8." in said(cohort)


def test_genomestudio_gives_its_beta_values(case):
    cohort = case("genomestudio-suffixes", "methylation=beta.txt")
    same(cohort, tsv("beta.txt").filter(like="AVG_Beta").T.set_axis(K))


def test_numbered_probes_are_no_genes(case):
    cohort = case("geo-numbered-probes", "mrna=series_matrix.txt --labels series_matrix.txt")
    assert values(cohort).shape == (12, 300)
    assert not cohort.graph.nodes["matched"].any()


def test_intensities_are_logged(case):
    same(case("intensities-left-unlogged", "protein=pg.tsv"), logged(tsv("pg.tsv").T))


def test_a_column_is_judged_on_all_its_rows(case):
    cohort = case("late-text-column", "protein=all.csv --labels all.csv")
    same(cohort, pd.read_csv("all.csv", index_col=0)[PROTEINS[:2]])
    assert "relapsed" in cohort.samples["_note"].tolist()


def test_a_long_table_is_pivoted(case):
    cohort = case("long-table", "mrna=long.tsv")
    same(cohort, tsv("long.tsv").pivot(columns="feature", values="value"))


def test_a_list_of_mutations_becomes_a_table(case):
    cohort = case("maf", "mutations=m.maf")
    listed = tsv("m.maf").reset_index()
    same(cohort, pd.crosstab(listed["Tumor_Sample_Barcode"], listed["Hugo_Symbol"]) > 0)
    assert cohort.layers["mutations"].kind == "mutation"


@pytest.mark.parametrize(
    ("name", "prefix"), [("maxquant-column-prefix", ""), ("maxquant-extra-columns", "LFQ intensity ")]
)
def test_maxquant_gives_its_lfq_intensities(case, name, prefix):
    cohort = case(name, "protein=proteinGroups.txt")
    table = tsv("proteinGroups.txt").filter(like="LFQ").loc[PROTEINS].T
    same(cohort, logged(table[table > 0]).set_axis([prefix + sample for sample in K]))


def test_a_list_of_numbers_is_an_annotation(case):
    cohort = case("maxquant-semicolon-lists", "protein=proteinGroups.txt")
    same(cohort, logged(tsv("proteinGroups.txt")[K].T))


def test_zeros_are_gaps_and_decoys_go(case):
    cohort = case("maxquant-zeros-decoys", "protein=lfq.tsv --scale protein=linear")
    table = tsv("lfq.tsv").loc[PROTEINS, K].T
    same(cohort, logged(table[table > 0]))
    assert "is a decoy: 'REV__Q00005'" in said(cohort)
    assert "is a contaminant: 'CON__Q00006'" in said(cohort)


def test_a_minus_beside_a_plus_is_a_class(case):
    assert case("minus-class", "mrna=x.tsv").labels.value_counts().to_dict() == {"-": 2, "+": 2, "++": 2}


def test_a_layer_named_all_is_every_modality(case):
    cohort = case("mudata-file", "all=random.h5mu --labels random.h5mu")
    assert {name: layer.kind for name, layer in cohort.layers.items()} == {"rna": "mrna", "prot": "protein"}
    assert cohort.labels.count() == 24


def test_nsolvers_rows_of_attributes_are_skipped(case):
    cohort = case("nanostring-attribute-rows", "mrna=ns.csv")
    same(cohort, logged(pd.read_csv("ns.csv", skiprows=5, index_col=1).iloc[:, 2:].T.set_axis(K)))


def test_nanostrings_controls_scale_the_counts_and_go(case):
    cohort = case("nanostring-controls", "mrna=ns.csv")
    table = pd.read_csv("ns.csv", index_col=1)[K].T
    same(cohort, logged(table[GENES[:4]].div(table["POS_A(128)"], axis=0) * 1000))


def test_rcc_files_are_joined(case):
    cohort = case("nanostring-rcc", "mrna=rcc")
    assert (values(cohort).index.tolist(), values(cohort).columns.tolist()) == (K, GENES)
    assert values(cohort).loc["K1", "ESR1"] == pytest.approx(logged(328))


def test_a_wide_sheet_needs_no_ids(case):
    cohort = case("no-id-column", "protein=all.csv --labels all.csv --label-column _group")
    table = pd.read_csv("all.csv")
    same(cohort, table[PROTEINS[:3]].set_axis([f"row {row}" for row in range(1, 7)]))
    assert cohort.labels.tolist() == table["_group"].tolist()


def test_an_unlogged_sample_stops_the_import_until_it_is_settled(case):
    assert "1 sample is on another scale than the rest: 'K3'" in case("one-sample-unlogged", "mrna=mrna.csv")
    table = pd.read_csv("mrna.csv", index_col=0).T
    same(case("one-sample-unlogged", "mrna=mrna.csv --odd-samples mrna=keep"), table)
    same(case("one-sample-unlogged", "mrna=mrna.csv --odd-samples mrna=drop"), table.drop("K3"))
    table.loc["K3"] = logged(table.loc["K3"])
    same(case("one-sample-unlogged", "mrna=mrna.csv --odd-samples mrna=convert"), table)


def test_one_wide_table_is_both_layer_and_labels(case):
    cohort = case("one-wide-table", "mrna=all.csv --labels all.csv")
    table = pd.read_csv("all.csv", index_col=0)
    assert cohort.labels.to_dict() == table.pop("subtype").to_dict()
    same(cohort, table)


def test_a_list_of_mirna_edges_makes_no_cpg_edge(case):
    layers = "mrna=mrna.csv --layer methylation=beta.csv --layer mirna=mirna.csv"
    edges = case("own-mirna-edges", f"{layers} --edges edges.csv").graph.edges
    assert edges[["relation", "source", "target"]].to_numpy().tolist() == [
        ["cpg-gene", "ERBB2", "ERBB2"],
        ["cpg-gene", "ESR1", "ESR1"],
        ["mirna-gene", "hsa-mir-497", "ESR1"],
    ]


def test_a_column_of_patients_is_known_by_other_names(case):
    assert case("patient-column", "mrna=mrna.csv").samples["patient"].value_counts().tolist() == [2] * 6


@pytest.mark.slow
def test_numbered_patients_are_no_genes(capsys):
    fitted_here("example", cohort="tcga-brca", folds=2)
    new = CASES / "predict-numbered-patients" / "new.csv"
    assert main(["predict", "example", "--model", "logistic", "--layer", f"mrna={new}"]) == 1
    assert "none of the features of 'mrna'. It names 'Z9000_at'" in capsys.readouterr().err


def test_an_r_data_frame_is_read(case):
    cohort = case("r-binary", "mrna=x.rds")
    assert values(cohort).columns.tolist() == GENES[:3]
    assert values(cohort)["ESR1"].tolist() == [3.5, 4.5, 5.5, 6.5, 7.5, 8.5]


def test_row_numbers_are_no_ids(case):
    cohort = case("row-numbers-as-ids", "mrna=mrna.csv")
    assert (
        cohort.labels.to_dict()
        == pd.read_csv("labels.csv", dtype=str).set_index("sample_id")["label"].to_dict()
    )


def test_salmons_folders_name_the_samples(case):
    cohort = case("salmon-folders", "mrna=quant")
    same(cohort, logged(pd.DataFrame({sample: tsv(f"quant/{sample}/quant.sf")["TPM"] for sample in K}).T))


def test_star_gives_the_strand_that_has_the_reads(case):
    cohort = case("star-readspergene", "mrna=star")
    files = {sample: tsv(f"star/{sample}_ReadsPerGene.out.tab", header=None).loc[GENES] for sample in K}
    same(cohort, per_million(pd.DataFrame({sample: table[3] for sample, table in files.items()}).T))
    assert "strand columns, 'reverse' was taken" in said(cohort)


def test_a_row_may_lack_its_last_blank_cells(case):
    cohort = case("trailing-blanks-trimmed", "protein=pg.tsv")
    same(cohort, tsv("pg.tsv").T)
    assert "1 line ends early" in said(cohort)


@pytest.mark.parametrize("name", ["rnaseq - Copy", "protein_coding_counts", "method 2", "assay"])
def test_a_word_in_the_name_does_not_change_the_kind(case, name):
    layer = case("word-in-file-name", f"'{name}=rnaseq - Copy.csv'").layers[name]
    assert (layer.kind, layer.recipe["scale"]) == ("mrna", "counts")
