"""Planted genes and regulators, among many that carry nothing, have to be found again."""

from xml.etree.ElementTree import fromstring

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from core import api
from core.cohort.cohort import Layer, make_cohort
from core.cohort.graph import PriorGraph
from core.cohort.store import save_cohort
from core.common.errors import InputError
from core.figures.network import UNSUPPORTED, network_drawing
from core.knowledge.tables import table
from core.reporting import molecules
from core.results import markers, subnetworks
from core.runs.probing import Patient
from core.runs.settings import RunSettings
from core.worker import control

GENES = table("genes").query("gene_type == 'protein-coding'")["symbol"][1000:1150].tolist()
MIRNAS = [f"hsa-mir-{number}" for number in range(500, 540)]
PLANTED = {"A": range(4), "B": range(4, 8), "C": range(8, 12)}


def planted_cohort(regulation=0.45, *, scrambled=False):
    """Gene n is raised in its class, where its CpG and miRNA n are low. Every gene has three miRNAs.

    Within a class too, those two lower the gene by `regulation`. A scrambled graph ties them to other genes.
    """
    random, labels = np.random.default_rng(0), pd.Series(list("ABC") * 80).rename("S{:03}".format)
    signal = np.zeros((240, 150))
    for name, genes in PLANTED.items():
        signal[np.ix_(labels == name, genes)] = 1
    genes, cpgs = random.normal(size=(2, 240, 150))
    mirnas = random.normal(size=(240, 40))
    genes[:, :12] = (1 - 2 * regulation**2) ** 0.5 * genes[:, :12] - regulation * (
        cpgs[:, :12] + mirnas[:, :12]
    )
    values = {
        "mrna": pd.DataFrame(genes + 1.2 * signal, labels.index, GENES),
        "methylation": pd.DataFrame(cpgs - 0.72 * signal, labels.index, GENES),
        "mirna": pd.DataFrame(mirnas - 0.72 * signal[:, :40], labels.index, MIRNAS),
    }
    layers = {kind: Layer(kind, table) for kind, table in values.items()}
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
    if scrambled:
        edges["target"] = edges["target"].map(dict(zip(GENES, np.roll(GENES, 17), strict=True)))
    return make_cohort(layers, labels.to_frame("label"), graph=PriorGraph(graph.nodes, edges))


@pytest.fixture(scope="module")
def _planted(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUBTYPER_HOME", str(tmp_path_factory.mktemp("planted")))
        save_cohort(planted_cohort(regulation=0), "planted")
        save_cohort(planted_cohort(), "regulated")
        save_cohort(planted_cohort(scrambled=True), "scrambled")
        runs = {"planted": control.train("planted", RunSettings(cohort="planted", folds=3))}
        for name in "regulated", "scrambled":
            runs[name] = control.train(name, RunSettings(cohort=name, models=("gcoanet",), folds=3))
        return runs


@pytest.fixture
def runs(_planted, monkeypatch):
    monkeypatch.setenv("SUBTYPER_HOME", str(_planted["planted"].path.parents[1]))
    return _planted


@pytest.fixture
def planted(runs):
    return runs["planted"]


@pytest.fixture
def regulated(runs):
    return runs["regulated"]


@pytest.mark.parametrize("method", ["integrated", "saliency", "attention", "ablation"])
def test_each_method_recovers_the_planted_genes(planted, method):
    ranked = markers.biomarkers(planted, subtype="(all)", method=method).query(
        "layer == 'mrna' and rank <= 15"
    )
    recovered = ranked["feature"].isin(GENES[:12]).groupby(ranked["model"]).sum() / 12
    assert (recovered >= 0.9).all(), recovered.to_dict()


def test_the_drop_in_f1_is_a_coarser_guide(planted):
    # Where markers stand in for each other, hiding one seldom changes a call. Chance would find 1.2.
    ranked = markers.biomarkers(planted, subtype="(all)", method="ablation-f1").query(
        "layer == 'mrna' and rank <= 15"
    )
    assert (ranked["feature"].isin(GENES[:12]).groupby(ranked["model"]).sum() >= 4).all()


@pytest.mark.parametrize("method", ["integrated", "plain"])
def test_the_subnetwork_holds_the_planted_edges(regulated, method):
    for name, genes in PLANTED.items():
        found = subnetworks.subnetwork(regulated, name, method=method)
        edges = set(zip(found.edges["source"], found.edges["target"], strict=True))
        assert {(source, GENES[n]) for n in genes for source in (MIRNAS[n], f"{GENES[n]} (CpG)")} <= edges
        assert found.summary["null_p"] < 0.05
        assert len(edges) <= 26
        assert found.edges["supported"].all()
        assert "There is evidence of regulation" in molecules.network("gcoanet", name, found)


@pytest.mark.parametrize("without", ["planted", "scrambled"])
def test_with_no_regulation_or_a_scrambled_graph_the_markers_are_drawn_alone(runs, without):
    run = runs[without]
    for name, genes in PLANTED.items():
        found = subnetworks.subnetwork(run, name)
        assert found.edges.empty
        assert found.summary["null_p"] > 0.05
        assert {GENES[n] for n in genes} & set(network_drawing(found).nodes["label"])
        said = molecules.network("gcoanet", name, found)
        assert "drawn alone" in said
        assert "There is no evidence of regulation" in said
    printed = subnetworks.subnetwork(run, "A", picture="paper")
    assert len(printed.edges) >= 30
    assert set(network_drawing(printed).lines["stroke"]) == {UNSUPPORTED}


def test_a_subnetwork_is_centred_and_exported(regulated):
    found, layers = subnetworks.subnetwork(regulated, "B"), regulated.cohort().layers
    edge = found.edges.set_index("source").loc[f"{GENES[4]} (CpG)"]
    ends = (layers[layer].values[GENES[4]] for layer in ("mrna", "methylation"))
    assert edge["correlation"] == pytest.approx(np.corrcoef(*ends)[0, 1], abs=1e-5)
    values = subnetworks.edge_values(regulated, found.nodes.loc[edge.name], found.nodes.loc[GENES[4]])
    assert values["source_left"].corr(values["target_left"]) == pytest.approx(
        edge["partial_correlation"], 1e-3
    )
    assert found.edges["score"].is_monotonic_decreasing
    pairs = set(zip(found.edges["source"], found.edges["target"], strict=True))
    assert set(nx.parse_graphml(found.graphml()).edges) == pairs
    in_key = found.edges["relation"].nunique()
    assert len(fromstring(network_drawing(found).svg()).findall("{*}line")) == len(pairs) + in_key
    near = subnetworks.subnetwork(regulated, "B", centre=GENES[4].lower()).edges
    assert set(near["source"]) == {MIRNAS[4], f"{GENES[4]} (CpG)"}
    with pytest.raises(InputError, match="has no node 'nothing'"):
        subnetworks.subnetwork(regulated, "B", centre="nothing")
    evidence = api.table(regulated, "subnetwork").groupby("relation")["evidence"].first()
    assert evidence.to_dict() == {"cpg-gene": "position", "mirna-gene": "prediction"}


def test_her_own_subnetwork_leads_to_the_planted_genes(regulated):
    found = Patient.of(regulated, "gcoanet", "S001").subnetwork(subnetworks.run_support(regulated))
    assert set(found.edges["target"]) & set(GENES[4:8])
    assert found.edges["supported"].all()


def test_the_leading_markers_have_their_directions(planted):
    leading = markers.leading_markers(planted, markers.steadiest_model(planted), 3)
    for name, genes in PLANTED.items():
        high = leading.loc[(leading["class"] == name) & (leading["direction"] == "high"), "marker"]
        assert len(high) >= 2
        assert set(high) <= {GENES[n] for n in genes}
