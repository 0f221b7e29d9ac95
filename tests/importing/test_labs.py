"""Real files from labs, untouched, each against a few lines of pandas."""

import io
import tarfile
import warnings

import numpy as np
import pandas as pd
import pytest
import rdata

from core.common.errors import InputError
from core.importing.pipeline import import_cohort
from core.importing.request import ImportRequest, LayerRequest


@pytest.fixture
def labs(reference):
    return reference / "labs"


@pytest.fixture
def read(tmp_path):
    """Import a file under a name that hints at nothing. Without labels, its samples get made-up ones."""

    def imported(file, labels, name="assay", **options):
        if isinstance(labels, pd.Index):
            pd.Series(np.arange(len(labels)) % 2, labels, name="label").to_csv(
                labels := tmp_path / "labels.csv"
            )
        return import_cohort(ImportRequest((LayerRequest(name, file),), labels, **options))

    return imported


def same(layer, kind, expected):
    assert layer.kind == kind
    assert (set(layer.values.index), set(layer.values.columns)) == (
        set(expected.index),
        set(expected.columns),
    )
    np.testing.assert_allclose(
        layer.values.loc[expected.index, expected.columns], expected, rtol=1e-5, atol=1e-5
    )


def detected(table):
    return np.log2(table[table > 0].dropna(axis=1, how="all") + 1)


def test_maxquant(labs, read):
    table = pd.read_csv(
        file := labs / "maxquant_proteinGroups.txt.gz", sep="\t", index_col=0, low_memory=False
    )
    real = table[table[["Reverse", "Potential contaminant", "Only identified by site"]].isna().all(axis=1)]
    expected = detected(real.filter(like="LFQ intensity ").T.rename(index=lambda name: name.split()[-1]))
    cohort = read(file, expected.index)
    same(cohort.layers["assay"], "protein", expected)
    assert cohort.graph.nodes.set_index("feature")["symbol"]["sp|O75594|PGRP1_HUMAN"] == "PGLYRP1"


def test_diann(labs, read):
    expected = detected(
        pd.read_csv(file := labs / "diann_report.pg_matrix.tsv", sep="\t", index_col=0).iloc[:, 4:].T
    )
    cohort = read(file, expected.index)
    same(cohort.layers["assay"], "protein", expected)
    assert cohort.graph.nodes["symbol"].tolist()[:2] == ["HDLBP", "SERPINA1"]


def test_spectronauts_sheet_of_runs_labels_a_report(labs, read, tmp_path):
    """The file holds no measurements, so the report is made up."""
    sheet = pd.read_excel(file := labs / "spectronaut.xlsx", engine="openpyxl", index_col=0)["condition"]
    table = pd.DataFrame(
        np.random.default_rng(0).uniform(1e4, 1e6, (9, 3)), sheet.index, ["P04637", "P03372", "P04626"]
    )
    pivot = table.set_axis(
        [f"[{number}] {run}.raw.PG.Quantity" for number, run in enumerate(sheet.index, 1)]
    ).T
    pivot.to_csv(tmp_path / "report.tsv", sep="\t", index_label="PG.ProteinGroups")
    cohort = read(tmp_path / "report.tsv", file)
    same(cohort.layers["assay"], "protein", detected(table))
    assert cohort.labels.to_dict() == sheet.to_dict()
    with pytest.raises(InputError, match="Is it a sheet of labels"):
        read(file, sheet.index)


def test_a_wide_sheet_with_no_ids(labs, read):
    table = pd.read_excel(file := labs / "omiclearn_alzheimer.xlsx", engine="openpyxl").rename(
        index=lambda row: f"row {row + 1:03}"
    )
    cohort = read(file, file, label_column=(label := "_primary biochemical AD classification"))
    same(cohort.layers["assay"], "protein", detected(table.filter(regex="^[^_]")))
    assert cohort.labels.dropna().to_dict() == table[label].dropna().to_dict()
    assert cohort.samples["patient"].is_unique


def test_maf(labs, read):
    table = pd.read_csv(file := labs / "tcga_laml.maf.gz", sep="\t")
    changing = table[~table["Variant_Classification"].isin(["Silent", "RNA", "Intron", "IGR", "5'Flank"])]
    expected = pd.crosstab(changing["Tumor_Sample_Barcode"], changing["Hugo_Symbol"]).clip(upper=1)
    survival = {"time_column": "days_to_last_followup", "event_column": "Overall_Survival_Status"}
    cohort = read(file, labs / "tcga_laml_annot.tsv", label_column="FAB_classification", **survival)
    same(
        cohort.layers["assay"],
        "mutation",
        expected.reindex(table["Tumor_Sample_Barcode"].unique(), fill_value=0),
    )
    assert cohort.samples["patient"].is_unique


def test_genomestudio(labs, read):
    table = pd.read_csv(file := labs / "genomestudio.txt.gz", sep="\t", index_col=0).filter(like=".AVG_Beta")
    cohort = read(file, labs / "genomestudio_samples.txt")
    same(cohort.layers["assay"], "methylation", table.T.rename(index=lambda name: name.partition(".")[0]))
    assert cohort.labels.value_counts().to_dict() == {"F": 5, "M": 5}
    assert cohort.graph.nodes.set_index("feature")["symbol"]["ABCA1_E120_R"] == "ABCA1"


def test_salmon(labs, read):
    files = {f"Sample_{number}": labs / "salmon" / f"Sample_{number}.sf.gz" for number in (1, 2, 3)}
    table = pd.DataFrame(
        {name: pd.read_csv(file, sep="\t", index_col=0)["TPM"] for name, file in files.items()}
    )
    expected = np.log2(table.groupby(table.index.str.split("|").str[1]).sum().T + 1)
    same(read(labs / "salmon", expected.index).layers["assay"], "mrna", expected)


def test_nanostring(labs, read):
    samples = {}
    with tarfile.open(file := labs / "nanostring" / "GSE117751_RAW.tar.gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            text = archive.extractfile(member).read().decode().split("Code_Summary>")[1].removesuffix("</")
            probes = pd.read_csv(io.StringIO(text), index_col="Name")
            housekeeping = np.exp(np.log(probes.query("CodeClass == 'Housekeeping'")["Count"]).mean())
            genes = probes.query("CodeClass not in ('Positive', 'Negative')")["Count"]
            samples[member.name.split("/")[1][:10]] = np.log2(genes * 1000 / housekeeping + 1)
    cohort = read(file, labs / "nanostring" / "GSE117751_sample_data.csv")
    same(cohort.layers["assay"], "mrna", pd.DataFrame(samples).T)
    assert cohort.labels.value_counts().tolist() == [14, 14, 14]


def test_an_r_list_of_matrices(labs, read):
    with warnings.catch_warnings(action="ignore"):
        parts = rdata.read_rda(file := labs / "breast.TCGA.rda")["breast.TCGA"].values()
    cohort = read(file, file, "all")
    for name in "mrna", "mirna", "protein":
        same(cohort.layers[name], name, pd.concat([part[name].to_pandas() for part in parts if name in part]))
    labels = pd.concat([pd.Series(list(part["subtype"]), part["mrna"].to_pandas().index) for part in parts])
    assert cohort.labels.to_dict() == labels.to_dict()


def test_gct(labs, read):
    table = pd.read_csv(file := labs / "gct_1.3.gct", sep="\t", skiprows=2, index_col=0)
    cohort = read(file, file, "mrna", label_column="distil_nsample")
    same(cohort.layers["mrna"], "mrna", table.iloc[5:, 5:].T.astype(float))
    assert cohort.labels.to_dict() == table.loc["distil_nsample"].iloc[5:].astype(str).to_dict()
