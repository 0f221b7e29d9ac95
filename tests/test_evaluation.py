import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn import metrics

from core.errors import InputError
from core.evaluation.abstention import accuracy_coverage
from core.evaluation.calibration import calibration_error, calibration_floor, fit_temperature, reliability
from core.evaluation.calls import Calls
from core.evaluation.metrics import beats_chance, score
from core.evaluation.splits import cross_validation, leave_one_out


def sheet(sizes, copies=1):
    labels = np.repeat([f"class {number}" for number in range(len(sizes))], sizes)
    samples = pd.DataFrame({"label": labels, "patient": [f"p{n}" for n in range(len(labels))]})
    return pd.concat([samples] * copies, ignore_index=True).rename(index="s{}".format)


def drawn(logits, seed=0):
    """Classes drawn from the probabilities that the logits state."""
    return (logits + np.random.default_rng(seed).gumbel(size=logits.shape)).argmax(axis=1)


@given(st.lists(st.integers(5, 30), min_size=2, max_size=4), st.integers(2, 5), st.integers(0, 99))
def test_folds_are_stratified_and_keep_a_patient_together(sizes, folds, seed):
    samples = sheet(sizes, copies=2)
    splits = cross_validation(samples, folds, 1, seed).join(samples, on="sample")
    tested = splits[splits["role"] == "test"]
    assert sorted(tested["sample"]) == sorted(samples.index)
    assert (splits.groupby(["fold", "patient"])["role"].nunique() == 1).all()
    counts = pd.crosstab(tested["fold"], tested["label"]) / 2
    assert (counts.max() - counts.min() <= 1).all()


def test_a_class_smaller_than_the_folds_is_named_with_the_remedy():
    with pytest.raises(InputError, match=r"'class 1' has 4 patient.*Use 4 folds"):
        cross_validation(sheet([20, 4]), 5, 1, 0)


def test_a_held_out_site_takes_its_patients_out_of_training():
    samples = sheet([6, 6], copies=2).assign(site=["x", "y"] * 6 + ["x", "y", "y", "y"] * 3)
    splits = leave_one_out(samples.drop(["s14", "s18"]), "site", 2).join(samples, on="sample")
    assert (splits.groupby(["fold", "patient"])["role"].nunique() == 1).all()
    tested = splits[splits["role"] == "test"]
    assert (tested["site"] == tested["held_out"]).all()


@given(st.integers(0, 999), st.integers(3, 5))
def test_metrics_equal_scikit_learn(seed, classes):
    random = np.random.default_rng(seed)
    truth = np.arange(40) % classes
    probabilities = softmax(random.normal(size=(40, classes)) + np.eye(classes)[truth], axis=1)
    called = probabilities.argmax(axis=1)
    expected = {
        "accuracy": metrics.accuracy_score(truth, called),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, called),
        "macro_f1": metrics.f1_score(truth, called, average="macro"),
        "weighted_f1": metrics.f1_score(truth, called, average="weighted"),
        "mcc": metrics.matthews_corrcoef(truth, called),
        "nll": metrics.log_loss(truth, probabilities),
        "brier": metrics.brier_score_loss(truth, probabilities),
    }
    found = score(Calls(list("abcde")[:classes], probabilities, truth))
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_calibration_error_of_a_worked_case():
    confidence, correct = np.array([0.95, 0.95, 0.65, 0.65]), np.array([True, True, True, False])
    assert calibration_error(confidence, correct) == pytest.approx((0.05 + 0.15) / 2)
    bins = reliability(confidence, correct)
    assert bins[["calls", "accuracy"]].to_numpy().tolist() == [[2, 0.5], [2, 1]]


def test_the_temperature_undoes_overconfidence():
    logits = np.random.default_rng(1).normal(scale=2, size=(4000, 3))
    assert fit_temperature(3 * logits, drawn(logits)) == pytest.approx(3, rel=0.1)


def test_a_small_faultless_validation_set_does_not_give_certainty():
    logits, truth = np.array([[1.0, 0], [0, 1]] * 5), np.array([0, 1] * 5)
    assert softmax(logits / fit_temperature(logits, truth), axis=1).max() < 0.96


def test_the_floor_of_the_calibration_error_falls_with_more_patients():
    few, many = (calibration_floor(np.full(size, 0.8))[0] for size in (100, 1600))
    assert (few, many) == pytest.approx((0.032, 0.008), rel=0.15)


def test_deferring_drops_the_least_confident_calls_first():
    sure = np.array([0.9, 0.8, 0.7, 0.6])
    calls = pd.DataFrame({"repeat": 1, "fold": 1, "label": list("aaab"), "p:a": sure, "p:b": 1 - sure})
    curve = accuracy_coverage(calls).set_index("coverage")["accuracy"]
    assert (curve[0.75], curve[1.0]) == (1, 0.75)


def test_only_informative_calls_beat_chance():
    logits = np.random.default_rng(2).normal(scale=2, size=(300, 3))
    truth, probabilities = drawn(logits), softmax(logits, axis=1)
    assert beats_chance(Calls(list("abc"), probabilities, truth))
    assert not beats_chance(Calls(list("abc"), probabilities, truth[::-1]))
