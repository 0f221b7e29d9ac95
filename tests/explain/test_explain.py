import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import f1_score, log_loss

from core.cohort.cohort import Layer, make_cohort
from core.explain.ablation import ablation_scores
from core.explain.attribution import edge_gradients, integrated_edge_gradients, integrated_gradients
from core.explain.biomarkers import by_fold, overlap, spread
from core.explain.node_names import node_names
from core.models.base import Model
from core.models.mogola.model import Mogola
from core.models.registry import MAIN_MODELS
from core.results import markers
from core.runs.folder import Fit
from tests.synthetic import CLASSES, PLANTED, tables


@pytest.mark.parametrize("model", MAIN_MODELS)
def test_the_planted_features_rank_first(run, model):
    raised = markers.biomarkers(run, [model]).query("direction == 'high' and rank <= 3")
    best = raised.groupby(["layer", "class"])["feature"].first()
    for layer, planted in PLANTED.items():
        assert best[layer][list(CLASSES)].tolist() == planted


@pytest.mark.parametrize("name", MAIN_MODELS)
def test_integrated_gradients_add_up_to_the_change_in_evidence(run, cohort, name):
    model = run.load_model(Fit(name))
    inputs = model.inputs(cohort.take(cohort.ids[:6]))
    values, context = model.tensors(inputs)
    change = model.network_(values, *context) - model.network_([0 * layer for layer in values], *context)
    expected = (change[:, 1] - change.mean(dim=1)).detach().cpu().numpy()
    found = sum(layer.sum(axis=1) for layer in integrated_gradients(model, inputs, 1))
    np.testing.assert_allclose(found, expected, atol=0.03 * np.abs(expected).max())


@pytest.mark.parametrize("name", MAIN_MODELS)
def test_fast_ablation_equals_rerunning_the_model(run, name):
    model, (layers, _) = run.load_model(Fit(name)), tables(patients=12, seed=3, effect=1)
    layers["mirna"] = Layer("mirna", layers["mirna"].values.iloc[::2])
    inputs = model.inputs(make_cohort(layers))
    for layer in range(3):
        np.testing.assert_allclose(
            model.ablated(inputs, layer), Model.ablated(model, inputs, layer), atol=2e-4
        )


@pytest.mark.parametrize(
    "settings",
    [
        {"graph_layers": "linear", "fusion": "vcdn"},
        {"graph_layers": "gat-gcn-gat", "fusion": "self-attention", "skip": False},
        {"gate": False, "attention_residual": False, "heads": 5, "neighbours": 100},
    ],
)
def test_mogolas_variants_are_ablated_as_by_rerunning(cohort, settings):
    model = Mogola(epochs=3, **settings).fit(cohort)
    inputs = model.inputs(make_cohort(tables(patients=6, seed=3)[0]))
    np.testing.assert_allclose(model.ablated(inputs, 0), Model.ablated(model, inputs, 0), atol=2e-4)


def test_ablation_scores_are_the_change_in_f1_and_log_loss(run):
    model, (layers, samples) = run.load_model(Fit("logistic")), tables(patients=60, seed=3, effect=1.5)
    whole = make_cohort(layers, samples)
    found = ablation_scores(model, whole).query("layer == 'mrna' and feature == 'ESR1'")
    layers["mrna"].values["ESR1"] = model.scaler_.moments["mrna"].loc["ESR1", "mean"]
    before, after = whole, make_cohort(layers, samples)
    f1 = [f1_score(each.labels, model.predict(each), average="macro") for each in (before, after)]
    loss = [log_loss(each.labels, model.predict_proba(each)) for each in (before, after)]
    assert found["f1_drop"].mean() == pytest.approx(f1[0] - f1[1])
    assert found["log_loss"].mean() == pytest.approx(loss[1] - loss[0], abs=1e-4)


def test_edge_gradients_equal_finite_differences_and_integrate_to_the_whole(run, cohort):
    model = run.load_model(Fit("gcoanet"), "cpu")
    inputs = model.inputs(cohort.take(cohort.ids[:3]))
    values, context = model.tensors(inputs)

    def evidence(gates):
        logits = model.network_(values, *context, [gates[edges] for edges in model.relation_edges_]).detach()
        return (logits[:, 1] - logits.mean(dim=1)).numpy()

    ones, slopes = torch.ones(len(model.edges_), 3), edge_gradients(model, inputs, 1)
    for edge in range(0, len(ones), 5):
        step = 0.05 * (torch.arange(len(ones)) == edge)[:, None]
        np.testing.assert_allclose(
            (evidence(ones + step) - evidence(ones - step)) / 0.1, slopes[:, edge], rtol=0.02, atol=1e-3
        )
    total = integrated_edge_gradients(model, inputs, 1, steps=32).sum(axis=1)
    np.testing.assert_allclose(total, evidence(ones) - evidence(0 * ones), atol=0.02)


def test_a_fold_that_left_a_feature_out_counts_as_zero():
    scores = pd.DataFrame({"split": [0, 1, 0], "feature": ["x", "x", "y"], "score": [1, 3, 4.0]})
    assert by_fold(scores, ["feature"], ["score"])[1]["score"].tolist() == [[1, 3], [4, 0]]
    assert spread(np.array([[1, 3], [4, 0]])).tolist() == pytest.approx([2**0.5, 8**0.5])
    assert overlap([{1, 2}, {2, 3, 4}, {1, 2, 3}]) == pytest.approx((1 / 2 + 1 + 2 / 3) / 3)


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
    assert node_names(nodes).tolist() == ["TP53", "TP53 (CpG)", "TP53 (CpG P53)", "TP53 (protein)"]
