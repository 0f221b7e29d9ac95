import gzip
import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest

from core.cli import main
from core.cohort.store import load_cohort
from core.downloads import Remote, fetch
from core.errors import InputError
from core.importing import catalogue
from core.knowledge import sources
from tests.importing import layouts
from tests.importing.conftest import said
from tests.importing.test_graph import manifest, probes
from tests.synthetic import MIRNAS


class Host(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.lstrip("/")
        self.server.asked.append(name)
        if name not in self.server.files:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(self.server.files[name]) + (name == "short")))
        self.end_headers()
        return self.wfile.write(self.server.files[name])

    def log_message(self, *details):
        pass


@pytest.fixture
def host(monkeypatch):
    """A local server. `publish` points an entry of the catalogue at it, with these files and their hashes."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Host) as server:
        server.files, server.asked, server.url = {}, [], f"http://127.0.0.1:{server.server_port}/"

        def publish(name, contents):
            entries = catalogue.COHORTS if name in catalogue.COHORTS else sources.SOURCES
            remotes = []
            for remote, content in zip(entries[name].files, contents, strict=True):
                server.files[remote.name] = content = (
                    content.encode() if isinstance(content, str) else content
                )
                remotes.append(
                    Remote(server.url + remote.name, f"sha256:{hashlib.sha256(content).hexdigest()}")
                )
            files = (
                tuple(remotes)
                if name in catalogue.COHORTS
                else dict(zip(remotes, entries[name].files.values(), strict=True))
            )
            monkeypatch.setitem(entries, name, replace(entries[name], files=files))

        server.publish = publish
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_download_is_watched_verified_and_cached(host):
    host.files["hello"], seen = b"hello\n", []
    remote = Remote(f"{host.url}hello", "git:ce013625030ba8dba906f756967f9e9ca394464a")
    for _ in range(2):
        assert fetch(remote, "trial", lambda *progress: seen.append(progress)).read_bytes() == b"hello\n"
    assert (host.asked, seen) == (["hello"], [("hello", 6, 6)])


@pytest.mark.parametrize(
    ("name", "digest", "message"),
    [
        ("whole", "md5:0", "fails its checksum"),
        ("short", "", "broke off"),
        ("absent", "", "Is there a network"),
    ],
)
def test_a_failed_download_leaves_nothing(host, workspace, name, digest, message):
    host.files.update(whole=b"text", short=b"text")
    with pytest.raises(InputError, match=message):
        fetch(Remote(host.url + name, digest), "trial")
    assert not [path for path in workspace.rglob("*") if path.is_file()]


@pytest.mark.parametrize("name", ["brca", "rosmap", "kipan", "lgg"])
def test_a_benchmark_gets_its_class_names_and_its_split(host, files, capsys, name):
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
    assert [layer.kind for layer in cohort.layers.values()] == ["mrna", "methylation", "other"]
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


def test_an_error_page_is_not_kept_as_knowledge(host, workspace):
    host.publish("dgidb", ["<html>Sign in</html>"])
    assert main(["download", "dgidb"]) == 1
    assert not [path for path in workspace.rglob("*") if path.is_file()]
