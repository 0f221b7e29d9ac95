import numpy as np
import pandas as pd

from core.explain import edge_choice
from core.explain.subnetwork import evidence_of


def test_the_papers_picture_prunes_lone_pairs():
    ends, scores = np.array([[4, 5, 5, 6, 7, 8], [0, 1, 2, 3, 3, 3]]), np.array([9, 8, 7, 3, 2, 1.0])
    assert edge_choice.by_gates(scores, ends, 2).tolist() == [1, 2]


def test_only_allowed_edges_at_markers_are_drawn():
    # Nodes 0 to 2 are genes, of which the last is against the class. 3 is a regulator.
    genes = edge_choice.gene_ranks(np.array([1, 5, -1, 9.0]), np.arange(4) < 3)
    ends = np.array([[3, 3, 3, 0], [0, 1, 2, 1]])
    ranks = edge_choice.edge_ranks(genes, ends, np.arange(4) == 3)
    assert edge_choice.at_markers(ranks, np.ones(4, bool), 2, None).tolist() == [1, 0, 3]
    assert edge_choice.at_markers(ranks, np.ones(4, bool), 1, None).tolist() == [1, 0]
    assert edge_choice.at_markers(ranks, np.arange(4) != 1, 2, 1).tolist() == [0]


def test_markers_are_the_clearest_of_the_genes_that_the_model_relies_on():
    ranks, separation = np.array([1, 2, 3, 4, 5, np.inf]), np.array([0.1, 0.4, 0.2, 0.3, 0.9, 0.9])
    assert edge_choice.marker_ranks(ranks, separation, 1).tolist() == [4, 1, 3, 2, 5, np.inf]


def test_a_prediction_is_not_called_an_experiment():
    rows = [
        ("mirna-gene", "miRDB", "prediction"),
        ("mirna-gene", "miRDB, miRTarBase", "experiment"),
        ("interaction", "STRING, full", "prediction"),
        ("interaction", "STRING, physical", "experiment"),
        ("locus", "UCSC, within 500 kb", "position"),
    ]
    edges = pd.DataFrame(rows, columns=["relation", "database", "expected"])
    assert evidence_of(edges).tolist() == edges["expected"].tolist()
