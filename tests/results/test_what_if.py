import numpy as np
import pandas as pd
import pytest

from core.evaluation.calls import Calls
from core.evaluation.staging import Policy, best_policies, next_assay
from core.results import performance, what_if
from core.runs.probing import Patient, degraded_predictions

TRUTH = np.array([0, 1] * 20)


def calls(sure):
    """Each patient's probability of her true class."""
    return Calls(
        ["a", "b"], np.where(np.eye(2)[TRUTH], np.array(sure)[:, None], 1 - np.array(sure)[:, None]), TRUTH
    )


# The cheap layer settles three patients in four, the dear one all of them, and the idle one nobody.
CHEAP, DEAR = [0.99] * 30 + [0.45] * 10, [0.97] * 40
BY_SUBSET = {
    subset: calls(DEAR if "dear" in subset else CHEAP if "cheap" in subset else [0.5] * 40)
    for subset in what_if.layer_subsets(["cheap", "dear", "idle"])
}
PRICES = {"cheap": 10, "dear": 100, "idle": 10}


def test_staging_pays_only_for_the_unsure():
    assert Policy((("cheap",), ("dear",)), 0.9).apply(BY_SUBSET, PRICES)[:2] == (35, 1)
    found = best_policies(BY_SUBSET, BY_SUBSET, PRICES, np.array([40])).set_index("kind")
    assert found[["cost", "accuracy"]].to_numpy().tolist() == [[35, 1], [10, 0.75]]


def test_the_next_assay_is_the_one_that_settled_similar_patients():
    advice = next_assay(BY_SUBSET, ("cheap",), np.array([0.5, 0.5]), 0.9)
    assert advice["layer"].tolist() == ["dear", "idle"]
    assert advice["settled"][0] == 1 > advice["settled"][1]


def test_the_table_of_subsets_agrees_with_the_masked_metrics(run):
    row = what_if.subset_scores(run, ["mogola"]).set_index("layers").loc["methylation"]
    masked = performance.metrics(run, ["mogola"], ["mrna", "mirna"]).set_index("metric")
    assert row[["accuracy", "macro_f1_sd"]].tolist() == pytest.approx(
        [masked.loc["accuracy", "mean"], masked.loc["macro_f1", "sd"]]
    )


def test_undamaged_data_give_the_stored_calls_and_damage_costs_accuracy(run):
    stored = performance.predictions(run, ["gcoanet"], ["mirna"])
    pd.testing.assert_frame_equal(
        degraded_predictions(run, "gcoanet", ["mirna"]), stored, atol=1e-5, check_dtype=False
    )
    for damage in {"removed": 0.95}, {"noise": 5}:
        assert Calls.from_table(degraded_predictions(run, "stack", **damage)).correct.mean() < 0.85


@pytest.mark.parametrize("model", ["stack", "gcoanet"])
def test_a_patient_is_seen_by_the_model_that_did_not_train_on_her(run, model):
    patient = Patient.of(run, model, "P001", ["mirna", "methylation"])
    assert "P001" not in patient.model.training_ids_
    stored = what_if.patient_subsets(run, model, "P001").set_index("layers").loc["mrna"]
    np.testing.assert_allclose(patient.probabilities(), stored.iloc[2:].astype(float), atol=1e-5)
    assert patient.evidence().query("level > 0")[["layer", "symbol"]].iloc[0].tolist() == ["mrna", "ERBB2"]
    assert patient.probabilities({("mrna", "ERBB2"): 5, ("mrna", "ESR1"): 11}).idxmax() == "A"
    assert patient.nearest()["label"].mode()[0] == "B"
    assert "P001" not in set(patient.nearest()["sample"])
