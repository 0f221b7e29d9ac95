from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from core.common.errors import InputError
from core.explain.enrichment import enriched_clusters, kappas, over_representation
from core.explain.hubs import centralities
from core.knowledge import gene_sets, interactions, sources
from core.results.biology import MarkerGenes, enriched_sets, hub_drugs

UNIVERSE = [f"g{number:02}" for number in range(100)]
SETS = {
    "one": range(6),
    "alike": [*range(5), 50],
    "other": range(6, 10),
    "chance": range(9, 60),
    "none": range(70, 80),
}
MEMBERS = pd.DataFrame(
    [(term, term, UNIVERSE[n]) for term, genes in SETS.items() for n in genes],
    columns=["term", "name", "symbol"],
)


def test_p_and_q_values_equal_fishers_test_on_the_measured_genes():
    found = over_representation(UNIVERSE[:10], UNIVERSE[:75], MEMBERS).set_index("term").loc[list(SETS)]
    assert found[["count", "size"]].to_numpy().tolist() == [[6, 6], [5, 6], [4, 4], [1, 51], [0, 5]]
    tables = [
        [[hit, 10 - hit], [size - hit, 65 - size + hit]] for hit, size in found[["count", "size"]].to_numpy()
    ]
    expected = [stats.fisher_exact(table, "greater").pvalue for table in tables]
    np.testing.assert_allclose(found[["p", "q"]].T, [expected, stats.false_discovery_control(expected)])
    assert found.loc["alike", "enrichment"] == pytest.approx(6.25)


def test_terms_that_share_markers_form_a_cluster():
    terms = enriched_clusters(over_representation(UNIVERSE[:10], UNIVERSE, MEMBERS), 10)
    assert terms.set_index("term")["cluster"].to_dict() == {"one": 1, "alike": 1, "other": 2}
    assert kappas(terms, 10)[0, 1] == pytest.approx(cohen_kappa_score(np.arange(10) < 6, np.arange(10) < 5))


def test_shipped_sets_and_a_gmt_file_find_the_cell_cycle():
    names = ("CDK1", "CCNB2", "CDC20", "PLK1", "BUB1", "AURKB")
    genes = MarkerGenes(dict.fromkeys(names, "high"), names)
    found = enriched_sets(genes, gene_sets.gene_sets("hallmark"), genome=True)
    assert "G2M" in found["name"][0].upper()
    own = gene_sets.parse_gmt("mine\t\tCDK1\t991\tplk1\tTP53\n", "own.gmt")
    assert enriched_sets(genes, own, genome=True)["genes"].tolist() == ["CDC20 CDK1 PLK1"]
    assert enriched_sets(genes, own).empty
    with pytest.raises(InputError, match="names no known gene"):
        gene_sets.parse_gmt("CDK1,PLK1", "own.gmt")


@given(st.integers(0, 999))
def test_stress_counts_the_shortest_paths_through_a_node(seed):
    graph = nx.gnm_random_graph(10, 13, seed)
    pairs = (pair for part in nx.connected_components(graph) for pair in combinations(part, 2))
    inner = [node for pair in pairs for path in nx.all_shortest_paths(graph, *pair) for node in path[1:-1]]
    found = centralities(nx.to_pandas_edgelist(graph), {}).set_index("gene")
    assert found["stress"].to_dict() == {node: inner.count(node) for node in found.index}


def test_the_centre_of_a_star_is_its_only_hub():
    found = centralities(pd.DataFrame({"source": "x", "target": list("abc")}), {"x": "low"})
    assert found.iloc[0].tolist() == ["x", 3, 3, 3, True, "low"]
    assert found["hub"].sum() == 1


def test_protein_links_and_drugs_are_filtered(tmp_path):
    assert interactions.protein_links(["CDK1", "CCNB1", "INS"], "physical", 0).to_numpy().tolist() == [
        ["CCNB1", "CDK1"]
    ]
    rows = (
        "gene_name drug_name approved anti_neoplastic",
        "HER2 A TRUE TRUE",
        "ERBB2 B TRUE FALSE",
        "ERBB2 C NULL NULL",
        "MET D TRUE TRUE",
    )
    (tmp_path / "drugs.tsv").write_text("\n".join(rows).replace(" ", "\t"))
    sources.install("dgidb", [tmp_path / "drugs.tsv"])
    for approved, antineoplastic, expected in (False, False, "ABC"), (True, False, "AB"), (True, True, "A"):
        assert set(
            interactions.drugs_for(["ERBB2"], approved=approved, antineoplastic=antineoplastic)["drug"]
        ) == set(expected)


def test_high_and_low_markers_are_tested_apart():
    markers = dict.fromkeys(UNIVERSE[:6], "high") | dict.fromkeys(UNIVERSE[6:10], "low")
    found = enriched_sets(MarkerGenes(markers, tuple(UNIVERSE)), MEMBERS)
    assert found.set_index("term")["direction"].to_dict() == {"one": "high", "alike": "high", "other": "low"}
    # Two high and two low markers are no evidence that a set is raised or lowered.
    markers |= dict.fromkeys(UNIVERSE[6:8], "high")
    assert "other" not in enriched_sets(MarkerGenes(markers, tuple(UNIVERSE)), MEMBERS)["term"].tolist()


@pytest.mark.parametrize(("direction", "leads"), [("high", "ABDE"), ("low", "C"), ("varies", "ABCDE")])
def test_a_drug_is_a_lead_only_if_it_might_turn_the_gene_back(tmp_path, direction, leads):
    actions = {"A": "inhibitor", "B": "antagonist", "C": "agonist", "D": "inverse agonist", "E": "NULL"}
    rows = [f"ESR1\t{drug}\t{action}" for drug, action in actions.items()]
    (tmp_path / "drugs.tsv").write_text("\n".join(["gene_name\tdrug_name\tinteraction_type", *rows]))
    sources.install("dgidb", [tmp_path / "drugs.tsv"])
    hubs = pd.DataFrame({"gene": ["ESR1"], "hub": True, "direction": direction})
    found = hub_drugs(hubs, approved=False, antineoplastic=False)
    assert set(found.loc[found["lead"], "drug"]) == set(leads)
