"""Each comparator's defining step, against a case worked by hand or another implementation."""

from pathlib import Path

import numpy as np
import pytest
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC
from torch.testing import assert_close

from core.models.blocks import SelfAttention, Vcdn
from core.models.comparators import (
    cf,
    clclsa,
    deepmo,
    diablo,
    fcnn,
    gmu,
    mmdynamics,
    mobrca_net,
    random_forest,
    snf_svm,
    supreme,
    svm,
    tmc,
)
from core.models.comparators.boosting import Xgboost
from core.models.comparators.graphs import PatientGraph
from core.models.comparators.settings import GraphSettings
from core.models.comparators.sparse_linear import ElasticNet, Lasso
from core.models.preprocessing import Inputs

SMALL = GraphSettings(width=2, dropout=0.0)
MIXOMICS = [0, 0, -0.7883, 0, 0, -0.5912, 0, 0.1704], [-0.3082, 0, -0.4539, 0, -0.8361]
BOTH, FIRST = torch.tensor([[True, True]]), torch.tensor([[True, False]])
VALUES = [torch.tensor([[1.0, 2]]), torch.tensor([[4.0]])]


def filled(network, weight):
    for name, parameter in network.named_parameters():
        torch.nn.init.constant_(parameter, 0 if "bias" in name else weight)
    return network.eval()


def test_the_lasso_keeps_fewer_features_than_the_elastic_net(cohort):
    lasso, net = (
        np.count_nonzero(model.fit(cohort).arrays_["weight"])
        for model in (Lasso(), ElasticNet(l1_ratio=0.05))
    )
    assert 0 < lasso < net < 3 * 38


def test_the_machines_and_the_forest_equal_scikit_learns():
    values, truth = np.random.default_rng(0).normal(size=(40, 5)).astype(np.float32), np.arange(40) % 3
    kernel = (values @ values.T).astype(float)
    ours = next(svm.machines(kernel, truth, 3))
    theirs = OneVsRestClassifier(SVC(kernel="precomputed")).fit(kernel, truth)
    np.testing.assert_allclose(
        kernel @ ours["dual"] + ours["bias"], theirs.decision_function(kernel), atol=1e-6
    )
    forest = RandomForestClassifier(9, random_state=0).fit(values[:30], truth[:30])
    np.testing.assert_allclose(
        random_forest.votes(random_forest.flatten(forest), values), forest.predict_proba(values)
    )


def test_one_round_of_boosted_stumps_gives_each_class_at_most_two_scores(cohort):
    logits = Xgboost(trees=1, depth=1, feature_share=1.0).fit(cohort).decision_function(cohort)
    assert [len(np.unique(column)) for column in logits.T] == [2, 2, 2]


def test_diablos_weights_are_the_soft_thresholded_covariances():
    signs = np.array([1.0, -1, 1, -1])
    (weights,) = diablo.component([np.outer(signs, [5, -4, 1])], signs[:, None], kept=2, design=0.1)
    assert np.abs(weights).tolist() == pytest.approx([0.8, 0.6, 0])


def test_snf_carries_a_similarity_through_the_other_layers_neighbours():
    # In the second layer 0 is like 1 and 2 like 3. In the first, 1 and 2 stand in for each other.
    alike, swap = np.kron(np.eye(2), np.full((2, 2), 0.5)), np.eye(4)[[0, 2, 1, 3]]
    first = snf_svm.cross_diffuse([np.eye(4), alike], [swap, np.eye(4)])[0]
    assert first[0].tolist() == [0.5, 0, 0.5, 0]


def test_snf_fuses_as_snftool_does():
    """The files are two made-up layers, and what SNFtool 2.3.1 gives for them."""
    folder = Path(__file__).with_name("snf")
    *layers, affinity, fused = (
        np.loadtxt(folder / f"{name}.csv", delimiter=",")
        for name in ("layer1", "layer2", "affinity1", "fused")
    )
    inputs, model = Inputs(tuple(layers), np.ones((30, 2), bool)), snf_svm.SnfSvm(neighbours=6, rounds=10)
    model._fuse(inputs)
    np.testing.assert_allclose(model._affinity(inputs, 0, own=True), affinity * (1 - np.eye(30)), atol=1e-6)
    np.testing.assert_allclose(model.fused_, fused, atol=1e-6)


def test_diablos_first_component_is_that_of_mixomics():
    """mixOmics' `block.splsda` on the same two layers, with keepX = 3 and a design of 0.1."""
    layers = [
        np.loadtxt(Path(__file__).with_name("snf") / f"layer{number}.csv", delimiter=",") for number in (1, 2)
    ]
    *blocks, outcome = (
        (each - each.mean(axis=0)) / each.std(axis=0) for each in (*layers, np.eye(3)[np.arange(30) % 3])
    )
    for ours, theirs in zip(diablo.component(blocks, outcome, kept=3, design=0.1), MIXOMICS, strict=True):
        np.testing.assert_allclose(ours * np.sign(ours @ theirs), theirs, atol=2e-3)


def test_the_threshold_gives_the_mean_degree_and_weights_sum_to_one():
    graph = PatientGraph(np.array([[1, 0], [1, 0], [3, 4], [-1, 0.1], [0, -1], [0, -1]], np.float32), 1)
    assert graph.threshold == pytest.approx(0.6)
    edges, weights = graph.edges()
    assert weights[edges[1] == 0].tolist() == pytest.approx([1 / 2.6, 1 / 2.6, 0.6 / 2.6])
    assert weights[edges[1] == 3].tolist() == [1]


def test_vcdn_sees_the_outer_product_and_an_absent_layer_as_uniform():
    logits, vcdn = [torch.tensor([[0.8, 0.2]]).log(), torch.tensor([[0.3, 0.7]]).log()], Vcdn(2, 2, 3)
    for present, expected in (BOTH, [0.24, 0.56, 0.06, 0.14]), (FIRST, [0.4, 0.4, 0.1, 0.1]):
        product = vcdn.cross(logits, present)[0]
        assert (product / product.sum()).tolist() == pytest.approx(expected)


def test_mosgats_attention_ignores_an_absent_layer():
    attention = filled(SelfAttention(1, 1), 1)
    assert attention(torch.tensor([[2.0, 9]]), FIRST).tolist() == [[2, 0]]


def test_supreme_gives_every_graph_all_features():
    graphs = [PatientGraph(np.eye(3, size, dtype=np.float32), 1) for size in (2, 1)]
    assert [each.tolist() for each in supreme.SupremeNetwork(graphs, 2, SMALL).node_values(VALUES)] == [
        [[1, 2, 4]]
    ] * 2


def test_the_plain_networks_of_worked_cases():
    assert filled(fcnn.FcnnNetwork([2, 1], 1, SMALL), 1)(VALUES, BOTH).item() == 7 * 4 * 2
    assert filled(cf.CfNetwork([2, 1], 1, SMALL), 1)(VALUES, FIRST).item() == 3 * 2
    assert_close(
        deepmo.DeepMoNetwork.join([torch.tensor([[3.0, 0]]), torch.tensor([[0, 4.0]])]),
        torch.tensor([[1.2, 0, 0, 1.6]]),
    )


def test_two_gates_are_z_and_its_complement():
    embeddings, gates = torch.tensor([[[1.0], [5.0]]]), torch.tensor([[[np.log(3)], [0]]], dtype=torch.float)
    assert [gmu.GmuNetwork.mix(embeddings, gates, shown).item() for shown in (BOTH, FIRST)] == pytest.approx(
        [2, 1]
    )


def test_dempsters_rule():
    # Beliefs (0.6, 0.2) and (0.25, 0.25), with uncertainties 0.2 and 0.5, conflict by 0.2.
    evidence = tmc.combine(torch.tensor([[6.0, 2]]), torch.tensor([[1.0, 1]]))[0]
    beliefs = [(0.6 * 0.25 + 0.6 * 0.5 + 0.25 * 0.2) / 0.8, (0.2 * 0.25 + 0.2 * 0.5 + 0.25 * 0.2) / 0.8]
    assert (evidence / (evidence.sum() + 2)).tolist() == pytest.approx(beliefs)


def test_mmdynamics_gates_the_features_and_weighs_the_layers():
    network = filled(mmdynamics.MmDynamicsNetwork([2, 1], 1, SMALL), 1)
    filled(network.gates, 0), filled(network.confidences, 0)
    assert network(VALUES, BOTH).item() == 7 * 0.5 * 0.5 * 2


def test_clclsa_completes_only_what_is_absent_and_rewards_shared_information():
    network, embeddings = filled(clclsa.ClclsaNetwork([2, 1], 1, SMALL), 1), [VALUES[0], torch.zeros(1, 2)]
    assert [each.tolist() for each in network.complete(embeddings, FIRST)] == [[[1, 2]], [[6, 6]]]
    sure, both = 30 * torch.eye(2), torch.ones(2)
    gain = clclsa.contrast(sure, 0 * sure, both) - clclsa.contrast(sure, sure, both)
    assert gain.item() == pytest.approx(np.log(2), abs=1e-4)


def test_mobrca_pools_each_features_own_vector():
    network = filled(mobrca_net.MobrcaNetNetwork([2], 1, SMALL), 0)
    network.embeddings[0].data = torch.eye(2)[:, None]
    assert_close(network.embed(VALUES[:1])[0], torch.tensor([[0.5, 1]]) * 2**0.5)
