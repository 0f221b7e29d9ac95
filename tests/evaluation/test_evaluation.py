from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import softmax
from sklearn import metrics

from core.common.errors import InputError
from core.evaluation.abstention import accuracy_coverage, threshold
from core.evaluation.calibration import calibration_error, calibration_floor, reliability
from core.evaluation.calls import Calls
from core.evaluation.conformal import cutoffs, fewest_for_guarantee, prediction_sets
from core.evaluation.metrics import beats_chance, class_scores, score
from core.evaluation.splits import cross_validation, leave_one_out, random_splits
from core.evaluation.survival import kaplan_meier, log_rank
from core.evaluation.temperature import fit_temperature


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
    calls = Calls.from_table(pd.DataFrame({"label": list("aaab"), "p:a": sure, "p:b": 1 - sure}))
    curve = accuracy_coverage([(calls, calls)]).set_index("target")
    assert curve.loc[[0.6, 1.0], ["coverage", "accuracy"]].to_numpy().tolist() == [[0.75, 1], [1, 0.75]]


def test_only_informative_calls_beat_chance():
    logits = np.random.default_rng(2).normal(scale=2, size=(300, 3))
    truth, probabilities = drawn(logits), softmax(logits, axis=1)
    assert beats_chance(Calls(list("abc"), probabilities, truth))
    assert not beats_chance(Calls(list("abc"), probabilities, truth[::-1]))


@given(st.integers(0, 999), st.integers(2, 4))
def test_curves_and_class_scores_equal_scikit_learn_with_ties(seed, classes):
    truth, names = np.arange(40) % classes, list("abcd")[:classes]
    votes = np.random.default_rng(seed).integers(1, 4, (40, classes)) + np.eye(classes)[truth]
    probabilities = votes / votes.sum(axis=1, keepdims=True)
    targets, called = np.eye(classes)[truth], probabilities.argmax(axis=1)
    found = score(Calls(names, probabilities, truth))
    assert found["auroc"] == pytest.approx(metrics.roc_auc_score(targets, probabilities))
    assert found["auprc"] == pytest.approx(
        metrics.average_precision_score(targets, probabilities, average="macro")
    )
    if classes == 2:
        assert found["f1"] == pytest.approx(metrics.f1_score(truth, called))
        assert found["auc"] == pytest.approx(metrics.roc_auc_score(truth, probabilities[:, 1]))
    rows = {"sample": range(40), "model": "m", "repeat": 1, "fold": 1, "label": np.array(names)[truth]}
    table = class_scores(pd.DataFrame(probabilities, columns=names).add_prefix("p:").assign(**rows))
    expected = metrics.precision_recall_fscore_support(truth, called, average=None, zero_division=np.nan)
    np.testing.assert_allclose(table[["precision", "recall", "f1", "samples"]].T, expected)


def test_the_control_is_not_the_positive_class():
    calls = Calls(
        ["Alzheimer's", "Control"],
        np.array([[0.9, 0.1], [0.6, 0.4], [0.2, 0.8], [0.3, 0.7]]),
        np.array([0, 1, 1, 1]),
    )
    assert score(calls)["f1"] == pytest.approx(2 / 3)


def test_random_splits_are_stratified_and_differ():
    samples = sheet([40, 10], copies=2)
    splits = random_splits(samples, 0.3, 2, 0).join(samples, on="sample")
    tested = splits[splits["role"] == "test"]
    assert pd.crosstab(tested["repeat"], tested["label"]).to_numpy().tolist() == [[24, 6]] * 2
    assert (splits.groupby(["repeat", "patient"])["role"].nunique() == 1).all()
    assert tested["sample"].nunique() > 30


def test_a_threshold_from_validation_gives_its_coverage_on_new_patients():
    random = np.random.default_rng(0)
    batches = [
        Calls(list("ab"), softmax(random.normal(size=(49, 2)), axis=1), np.zeros(49, int)) for _ in range(400)
    ]
    called = [np.mean(new.confidence >= threshold(old, 0.8)) for old, new in pairwise(batches)]
    assert np.mean(called) == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize("by_class", [False, True])
def test_prediction_sets_keep_their_level_even_for_a_miscalibrated_model(by_class):
    logits = np.random.default_rng(0).normal(size=(30_000, 3)) + np.array([1.5, 0, -1])
    calls, covered = Calls(list("abc"), softmax(3 * logits, axis=1), drawn(logits, 1)), []
    for held, new in np.arange(30_000).reshape(50, 2, -1):
        sets = prediction_sets(calls.probabilities[new], cutoffs(calls.rows(held), 0.9, by_class=by_class))
        covered.append(pd.Series(sets[np.arange(len(new)), calls.truth[new]], calls.truth[new]))
    covered = pd.concat(covered)
    assert 0.89 < covered.mean() < 0.94
    assert (covered.groupby(level=0).mean().min() > 0.88) == by_class


def test_a_class_with_too_few_validation_patients_is_never_ruled_out():
    calls = Calls(list("ab"), np.array([[0.8, 0.2]] * 9 + [[0.3, 0.7]] * 8), np.repeat([0, 1], [9, 8]))
    assert fewest_for_guarantee(0.9) == 9
    assert cutoffs(calls, 0.9, by_class=True).tolist() == [0.8, 0]


def test_survival_equals_scipy():
    random = np.random.default_rng(0)
    patients = pd.DataFrame(
        {"group": list("ab") * 30, "time": random.integers(1, 15, 60), "event": random.random(60) < 0.6}
    )
    a, b = (
        stats.CensoredData.right_censored(rows["time"], ~rows["event"])
        for _, rows in patients.groupby("group")
    )
    curve = kaplan_meier(patients).query("group == 'a'")
    np.testing.assert_allclose(curve["survival"], stats.ecdf(a).sf.evaluate(curve["time"]))
    assert log_rank(patients) == pytest.approx(stats.logrank(a, b).pvalue)
