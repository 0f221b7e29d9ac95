import gzip

import numpy as np
import pandas as pd
import pytest

from core.cli import main
from core.cohort.names import cohort_names
from core.cohort.store import cohort_id, load_cohort, save_cohort
from core.common.errors import InputError
from core.importing import catalogue
from core.knowledge import sources
from tests.importing import layouts
from tests.importing.conftest import said
from tests.importing.test_graph import manifest, probes
from tests.synthetic import MIRNAS


def publish_benchmark(host, files, name):
    classes, contents = list(catalogue.COHORTS[name].request.rename.values()), []
    for remote in catalogue.COHORTS[name].files:
        rows = slice(0, 20) if "_tr" in remote.name else slice(20, 30)
        table = pd.Series(np.arange(30.0) % len(classes)) if "labels" in remote.name else files.table / 14
        contents.append(
            "\n".join(table.columns)
            if "featname" in remote.name
            else table[rows].to_csv(header=False, index=False)
        )
    host.publish(name, contents)
    return classes


@pytest.mark.parametrize("name", ["brca", "rosmap", "kipan", "lgg"])
def test_a_benchmark_gets_its_class_names_and_its_split(host, files, capsys, name):
    classes = publish_benchmark(host, files, name)
    assert main(["download", name]) == 0
    samples = load_cohort(name).samples
    assert samples.query("split == 'train'")["label"].tolist()[: len(classes)] == classes
    assert "1_tr.csv: 0.0 of 0.0 MB" in capsys.readouterr().err


def test_full_tcga_brca_fetches_the_probes_and_leaves_out_normals(host, files):
    ids = [f"TCGA-A1-A0{number:02}-{'11' if number > 26 else '01'}" for number in range(30)]
    table, places = files.table.set_axis([f"{name}A" for name in ids]), probes(*range(1, 2000, 100))
    layers = table, (table / 14).set_axis(places["probe"], axis=1), table.iloc[:, :8].set_axis(MIRNAS, axis=1)
    sheet = pd.DataFrame(
        {"PAM50Call_RNAseq": files.sheet["label"].array, "OS_Time_nature2012": 9, "OS_event_nature2012": 0},
        ids,
    )
    host.publish("probes", [gzip.compress(manifest(places).encode())])
    matrices = [
        gzip.compress(layer.T.to_csv(sep="\t", index_label="Ensembl_ID").encode()) for layer in layers
    ]
    host.publish("tcga-brca-full", [*matrices, sheet.to_csv(sep="\t", index_label="sampleID")])
    cohort = catalogue.get_cohort("tcga-brca-full")
    assert cohort.ids.tolist() == ids[:27]
    assert cohort.layers["methylation"].values.columns.tolist() == ["chr1:1-1901"]


def test_metabric_loads_from_files_that_the_user_fetched(files):
    matrices = [files.table, files.table / 14, (files.table - 6).round().clip(-2, 2)]
    paths = [files.folder / remote.name for remote in catalogue.COHORTS["metabric"].files]
    for matrix, path in zip(matrices, paths, strict=False):
        layouts.cbioportal(matrix, path)
    ids = files.table.index
    layouts.clinical(
        pd.DataFrame({"CLAUDIN_SUBTYPE": ["LumA", "Her2", "NC"] * 10, "COHORT": 1}, ids), paths[3]
    )
    layouts.clinical(pd.DataFrame({"SAMPLE_ID": ids, "GRADE": 2}, ids), paths[4])
    with pytest.raises(InputError, match=r"needs data_clinical_sample\.txt, from https"):
        catalogue.get_cohort("metabric", paths[:4])
    assert main(["download", "METABRIC", "--from", str(files.folder)]) == 0
    cohort = load_cohort("metabric")
    assert cohort.classes == ["Her2", "LumA"]
    assert [layer.kind for layer in cohort.layers.values()] == ["mrna", "methylation", "copy-number"]
    assert "5 files differ from the published ones" in said(cohort)


GTF = 'chr17\tHAVANA\t{}\t100\t900\t.\t-\t.\tgene_id "ENSG00000141736.14"; gene_name "ERBB2";\n'
DRUGS = (
    "gene_name\tdrug_name\tinteraction_types\tinteraction_score\tdrug_is_approved\tdrug_is_antineoplastic\n"
)


@pytest.mark.parametrize(
    ("name", "contents", "row"),
    [
        (
            "gencode",
            ["##format: gtf\n" + GTF.format("gene") + GTF.format("transcript")],
            [2064, "chr17", "-", 900],
        ),
        (
            "string",
            [
                "protein1 protein2 combined_score\na b 900\nb a 900\n",
                "#string_protein_id\tpreferred_name\na\tMYC\nb\tMAX\n",
            ],
            ["MAX", "MYC", 0.9],
        ),
        (
            "dgidb",
            [f"# version 5\n{DRUGS}EGFR\tX\tinhibitor\t0.5\ttrue\tfalse\n"],
            ["EGFR", "X", "inhibitor", 0.5, True, False],
        ),
        (
            "kegg",
            ["path:hsa04110\thsa:595\n", "hsa04110\tCell cycle - Homo sapiens (human)\n"],
            ["hsa04110", "Cell cycle", 595],
        ),
    ],
)
def test_knowledge_is_downloaded_and_tidied(host, name, contents, row):
    host.publish(name, contents)
    assert main(["download", name]) == 0
    assert sources.load(name).to_numpy().tolist() == [row]
    assert catalogue.contents().query("ready")["name"].tolist() == [name]


def test_an_error_page_is_not_kept_as_knowledge(host, workspace, capsys):
    host.publish("dgidb", ["<html>Sign in</html>"])
    assert main(["download", "dgidb"]) == 1
    assert "a web page in place of the file" in capsys.readouterr().err
    assert not list(workspace.rglob("*interactions*"))


@pytest.mark.parametrize("name", ["dgidb", "rosmap"])
def test_a_download_that_cannot_be_imported_stays_cached(host, capsys, name):
    count = len((sources.SOURCES | catalogue.COHORTS)[name].files)
    host.publish(name, ["nothing of use"] * count, checksums=False)
    for _ in range(2):
        assert main(["download", name]) == 1
        assert "The download is kept in" in capsys.readouterr().err
    assert len(host.asked) == count
    main(["download", name, "--afresh"])
    assert len(host.asked) == 2 * count


def test_an_entry_does_not_take_the_name_of_a_users_cohort(host, files, cohort):
    own = save_cohort(cohort, "rosmap")
    assert catalogue.contents().query("ready").empty
    publish_benchmark(host, files, "rosmap")
    for _ in range(2):
        assert main(["download", "rosmap"]) == 0
    assert cohort_id("rosmap") == own
    assert cohort_names() == ["tcga-brca", "rosmap", "rosmap (2)"]
    assert catalogue.contents().query("ready")["name"].tolist() == ["rosmap"]
