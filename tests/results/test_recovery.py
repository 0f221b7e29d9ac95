"""Planted genes and regulators, among many that carry nothing, have to be found again."""

import numpy as np
import pandas as pd
import pytest

from core.cohort.cohort import Layer, make_cohort
from core.cohort.graph import PriorGraph
from core.cohort.store import save_cohort
from core.knowledge.tables import table
from core.results import markers
from core.runs.settings import RunSettings
from core.worker import control

GENES = table("genes").query("gene_type == 'protein-coding'")["symbol"][1000:1150].tolist()
MIRNAS = [f"hsa-mir-{number}" for number in range(500, 540)]
PLANTED = {"A": range(4), "B": range(4, 8), "C": range(8, 12)}


@pytest.fixture(scope="module")
def _planted(tmp_path_factory):
    """Gene n is raised in its class, where its CpG and miRNA n are low. Every gene has three miRNAs."""
    random, labels = np.random.default_rng(0), pd.Series(list("ABC") * 80).rename("S{:03}".format)
    signal = np.zeros((240, 150))
    for name, genes in PLANTED.items():
        signal[np.ix_(labels == name, genes)] = 1.2
    layers = {
        kind: Layer(
            kind,
            pd.DataFrame(
                random.normal(size=(240, len(names))) + sign * signal[:, : len(names)], labels.index, names
            ),
        )
        for kind, names, sign in (("mrna", GENES, 1), ("methylation", GENES, -0.6), ("mirna", MIRNAS, -0.6))
    }
    graph = make_cohort(layers).graph
    pairs = [
        (MIRNAS[mirna], gene)
        for n, gene in enumerate(GENES)
        for mirna in {n % 40, *random.integers(12, 40, 2)}
    ]
    links = pd.DataFrame(pairs, columns=["source", "target"]).assign(
        relation="mirna-gene", source_layer="mirna", target_layer="mrna", database="planted"
    )
    edges = pd.concat([graph.edges.query("relation == 'cpg-gene'"), links], ignore_index=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUBTYPER_HOME", str(tmp_path_factory.mktemp("planted")))
        save_cohort(
            make_cohort(layers, labels.to_frame("label"), graph=PriorGraph(graph.nodes, edges)), "planted"
        )
        return control.train("planted", RunSettings(cohort="planted", folds=3))


@pytest.fixture
def planted(_planted, monkeypatch):
    monkeypatch.setenv("SUBTYPER_HOME", str(_planted.path.parents[1]))
    return _planted


@pytest.mark.parametrize("method", ["integrated", "saliency", "attention", "ablation"])
def test_each_method_recovers_the_planted_genes(planted, method):
    ranked = markers.biomarkers(planted, subtype="(all)", method=method).query(
        "layer == 'mrna' and rank <= 15"
    )
    recovered = ranked["feature"].isin(GENES[:12]).groupby(ranked["model"]).sum() / 12
    assert (recovered >= 0.9).all(), recovered.to_dict()


def test_the_drop_in_f1_is_a_coarser_guide(planted):
    # Where markers stand in for each other, hiding one seldom changes a call.
    ranked = markers.biomarkers(planted, subtype="(all)", method="ablation-f1").query(
        "layer == 'mrna' and rank <= 15"
    )
    assert (ranked["feature"].isin(GENES[:12]).groupby(ranked["model"]).sum() >= 5).all()


@pytest.mark.parametrize("method", ["integrated", "plain"])
def test_the_subnetwork_holds_the_planted_edges(planted, method):
    for name, genes in PLANTED.items():
        found = markers.subnetwork(planted, name, method=method)
        edges = set(zip(found.edges["source"], found.edges["target"], strict=True))
        assert {(source, GENES[n]) for n in genes for source in (MIRNAS[n], f"{GENES[n]} (CpG)")} <= edges
        assert found.summary["null_p"] < 0.05
