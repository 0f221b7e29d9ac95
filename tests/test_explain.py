from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.explain.attribution import integrated_gradients
from core.explain.biomarkers import across_folds
from core.explain.subnetwork import node_names, prune
from core.figures.layout import place_nodes
from core.models.registry import MODELS
from core.runs import results
from core.runs.folder import Fit
from tests.synthetic import CLASSES, PLANTED


@pytest.mark.parametrize("model", MODELS)
def test_the_planted_features_rank_first(run, model):
    raised = results.biomarkers(run, [model]).query("direction == 'high' and rank <= 3")
    best = raised.groupby(["layer", "class"])["feature"].first()
    for layer, planted in PLANTED.items():
        assert best[layer][list(CLASSES)].tolist() == planted


@pytest.mark.parametrize("name", MODELS)
def test_integrated_gradients_add_up_to_the_change_in_evidence(run, cohort, name):
    model = run.load_model(Fit(name))
    inputs = model.inputs(cohort.take(cohort.ids[:6]))
    values, context = model.tensors(inputs)
    change = model.network_(values, *context) - model.network_([0 * layer for layer in values], *context)
    expected = (change[:, 1] - change.mean(dim=1)).detach().cpu().numpy()
    found = sum(layer.sum(axis=1) for layer in integrated_gradients(model, inputs, 1))
    np.testing.assert_allclose(found, expected, atol=0.03 * np.abs(expected).max())


def test_a_fold_that_left_a_feature_out_counts_as_zero():
    scores = pd.DataFrame(
        {"split": [0, 1, 0], "class": "A", "feature": ["x", "x", "y"], "score": [1, 3, 4.0]}
    )
    table = across_folds(scores, ["class"], ["feature"])
    assert table["score"].tolist() == [2, 2]
    assert table["sd"].tolist() == pytest.approx([np.std([1, 3], ddof=1), np.std([4, 0], ddof=1)])


def test_the_subnetwork_leads_to_the_planted_genes(run):
    subnetwork = results.subnetwork(run, "B", budget=8)
    assert subnetwork.edges["score"].is_monotonic_decreasing
    # Not being A or C is as good a sign of B as its own gene.
    assert set(subnetwork.edges.groupby("target")["score"].sum().nlargest(3).index) == set(PLANTED["mrna"])
    assert set(subnetwork.nodes.index) == {*subnetwork.edges["source"], *subnetwork.edges["target"]}


def test_pruning_drops_lone_pairs():
    edges = pd.DataFrame(
        {"source": list("abc"), "target": list("xxy"), "source_layer": "r", "target_layer": "g"}
    )
    assert prune(edges)["source"].tolist() == ["a", "b"]


def test_every_node_has_a_name_of_its_own():
    nodes = pd.DataFrame(
        [
            ("rna", "mrna", "TP53|7157", "TP53"),
            ("dna", "methylation", "TP53", "TP53"),
            ("dna", "methylation", "P53", "TP53"),
            ("protein", "other", "TP53", "TP53"),
        ],
        columns=["layer", "kind", "feature", "symbol"],
    )
    assert node_names(nodes).tolist() == ["TP53", "TP53 (CpG TP53)", "TP53 (CpG P53)", "TP53 (protein)"]


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(31, 45)), min_size=1, max_size=60))
def test_no_two_labels_overlap_in_the_picture(pairs):
    edges = pd.DataFrame(pairs, columns=["source", "target"]).astype(str)
    boxes = pd.DataFrame({"width": 110.0, "height": 40.0}, pd.unique(edges.to_numpy().ravel()))
    places = place_nodes(edges, boxes, 860)
    assert places["x"].between(54, 806).all()
    for one, other in combinations(places.to_numpy(), 2):
        assert (np.abs(one - other) >= [109, 39]).any()
