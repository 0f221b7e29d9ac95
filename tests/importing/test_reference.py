"""Real downloads, untouched."""

import pandas as pd
import pytest

from core.cli import main
from core.cohort.store import load_cohort
from core.knowledge import sources
from tests.importing.conftest import said
from tests.importing.test_graph import manifest

GCOANET = "mrna=mrna.csv methylation=methylation.csv mirna=mirna.csv --labels labels.csv"
LINKED = "mirna=mirna.cct.csv protein=rppa.cct.csv --labels"


def imported(folder, arguments, monkeypatch):
    monkeypatch.chdir(folder)
    words = [part for word in arguments.split() for part in (["--layer", word] if "=" in word else [word])]
    assert main(["import", "real", *words]) == 0
    return load_cohort("real")


@pytest.mark.parametrize(
    ("folder", "arguments", "samples", "classes", "scales"),
    [
        (
            "cbioportal",
            "a=data_expression_median.txt b=data_methylation_hm27.txt --labels data_clinical_patients.txt "
            "--labels data_clinical_samples.txt",
            526,
            5,
            "log beta",
        ),
        ("gcoanet_sample", GCOANET, 50, 5, "linear beta linear"),
        ("linkedomics", f"{LINKED} clinical.tsi.csv --label-column PAM50", 1007, 4, "log as-is"),
        (
            "linkedomics",
            f"{LINKED} ../xena/BRCA_clinicalMatrix --label-column PAM50Call_RNAseq",
            1007,
            5,
            "log as-is",
        ),
        ("oslo2", "mrna=mrna.csv --labels labels.csv", 102, 5, "log"),
        (
            "mogonet/ROSMAP",
            "mrna=1_tr.csv methylation=2_tr.csv mirna=3_tr.csv --labels labels_tr.csv",
            351,
            2,
            "as-is beta as-is",
        ),
    ],
)
def test_every_reference_cohort_imports(reference, monkeypatch, folder, arguments, samples, classes, scales):
    cohort = imported(reference / folder, arguments, monkeypatch)
    assert (len(cohort), len(cohort.classes)) == (samples, classes)
    assert [layer.recipe["scale"] for layer in cohort.layers.values()] == scales.split()


def test_edges_from_coordinates_agree_with_the_authors(reference, monkeypatch, tmp_path):
    folder = reference / "gcoanet_sample"
    theirs = imported(folder, f"{GCOANET} --edges edges_cpg_gene.csv", monkeypatch).graph.edges
    places = pd.read_parquet(reference / "knowledge" / "hm450_probes_hg38.parquet")
    (tmp_path / "manifest").write_text(manifest(places.assign(position=places["start"] + 1)))
    sources.install("probes", [tmp_path / "manifest"])
    ours = imported(folder, f"{GCOANET} --cluster never", monkeypatch).graph.edges
    ours, theirs = (edges.query("relation == 'cpg-gene'")[["source", "target"]] for edges in (ours, theirs))
    assert len(ours.merge(theirs)) > 0.9 * len(ours) > 50


def test_rosmap_has_its_published_checksums(reference):
    assert main(["download", "rosmap", "--from", str(reference / "mogonet" / "ROSMAP")]) == 0
    assert load_cohort("rosmap").classes == ["Alzheimer's", "Control"]
    assert "checksum" not in said(load_cohort("rosmap"))


@pytest.mark.parametrize(
    ("name", "pattern"),
    [("targetscan", "*y_[CI]*"), ("dgidb", "dgidb*"), ("gencode", "*.gtf.gz")],
)
def test_real_knowledge_files_are_read(reference, name, pattern):
    assert sources.install(name, sorted((reference / "knowledge").glob(pattern))) > 0
