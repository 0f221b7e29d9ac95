import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from core.cohort.cohort import Layer, make_cohort
from core.evaluation.splits import deal_folds
from core.models.linear import fit_linear
from core.models.logistic.model import Logistic
from core.models.logistic.path import fit_path
from core.models.preprocessing import rank_features
from core.models.registry import estimator
from core.models.stack.experts import RIDGE_PENALTIES, best_penalty
from tests.synthetic import synthetic


def test_the_closed_form_picks_the_penalty_that_refitting_would():
    random = np.random.default_rng(0)
    values = random.normal(size=(20, 3))
    kernel, targets = rbf_kernel(values), values[:, :2] + random.normal(size=(20, 2))
    ridges = [KernelRidge(alpha=penalty, kernel="precomputed") for penalty in RIDGE_PENALTIES]
    errors = [
        np.square(cross_val_predict(r, kernel, targets, cv=LeaveOneOut()) - targets).sum() for r in ridges
    ]
    assert best_penalty(kernel, targets) == RIDGE_PENALTIES[np.argmin(errors)]


def test_logistic_in_the_span_of_the_patients_equals_a_fit_on_all_features():
    cohort = synthetic(patients=24)
    model = Logistic(penalty=3.0).fit(cohort)
    values = np.hstack(model.inputs(cohort).values)
    plain = LogisticRegression(alpha=3, tol=1e-8).fit(values, cohort.labels)
    np.testing.assert_allclose(model.decision_function(cohort), plain.decision_function(values), atol=0.05)


@pytest.mark.parametrize(("classes", "features"), [(2, 5), (3, 5), (3, 90)])
def test_folds_fitted_side_by_side_equal_fits_of_their_own(classes, features):
    truth, folds = np.arange(42) % classes, np.arange(42) // 14
    values = (np.random.default_rng(0).normal(size=(42, features)) + truth[:, None] / 2).astype(np.float32)
    *_, weights, biases = fit_path(values, truth, folds, [5.0], tolerance=1e-6)
    for fold, (weight, bias) in enumerate(zip(weights, biases, strict=True)):
        plain = LogisticRegression(alpha=5, tol=1e-8).fit(values[folds != fold], truth[folds != fold])
        found = softmax(values @ weight.T + bias, axis=1)
        np.testing.assert_allclose(found, plain.predict_proba(values), atol=2e-3)


def test_a_fit_on_more_features_than_patients_equals_the_plain_one():
    values, truth = np.random.default_rng(0).normal(size=(20, 90)).astype(np.float32), np.arange(20) % 3
    plain = LogisticRegression(alpha=10, tol=1e-8).fit(values, truth)
    np.testing.assert_allclose(fit_linear(values, truth, 3, 10)[0], plain.coef_, atol=2e-3)


@pytest.mark.parametrize(("classes", "features"), [(2, 3), (3, 200)])
def test_a_fit_on_many_patients_equals_the_plain_one(classes, features):
    truth = np.arange(1600) % classes
    values = np.random.default_rng(0).normal(size=(1600, features)) + truth[:, None] / 10
    plain = LogisticRegression(alpha=100, tol=1e-8).fit(values, truth)
    weight, bias = fit_linear(values.astype(np.float32), truth, classes, 100)
    np.testing.assert_allclose(
        softmax(values @ weight.T + bias, axis=1), plain.predict_proba(values), atol=0.01
    )


def test_a_small_class_gets_its_turn_in_choosing_features():
    truth = np.repeat([0, 1, 2], [50, 50, 4])
    values = np.random.default_rng(0).normal(size=(104, 30))
    values[:, :20] += 5 * (truth == 0)[:, None]
    values[:, 29] += 4 * (truth == 2)
    assert 29 in rank_features(values - values.mean(axis=0), truth)[:3]


def test_the_stack_finds_a_few_drivers_among_rare_mutations():
    random, truth = np.random.default_rng(0), np.arange(120) % 2
    mutated = random.random((120, 1500)) < random.beta(0.6, 30, 1500)
    mutated[:, :4] = random.random((120, 4)) < np.where(truth[:, None] == np.array([0, 0, 1, 1]), 0.45, 0.05)
    layer = Layer("mutation", pd.DataFrame(mutated * 1.0).add_prefix("g"))
    cohort = make_cohort({"mutations": layer}, pd.DataFrame({"label": truth}))
    folds, right = deal_folds(cohort.samples, 5, 0), []
    for fold in range(5):
        training, test = cohort.take(cohort.ids[folds != fold]), cohort.take(cohort.ids[folds == fold])
        right += list(estimator("stack")().fit(training).predict(test) == test.labels)
    assert np.mean(right) > 0.7


def test_logistic_regression_keeps_as_many_features_as_help():
    random, truth = np.random.default_rng(0), np.arange(100) % 2

    def fitted(effects):
        layer = Layer(
            "other", pd.DataFrame(random.normal(size=(100, 3000)) + truth[:, None] * effects).add_prefix("f")
        )
        return estimator("logistic")().fit(make_cohort({"assay": layer}, pd.DataFrame({"label": truth})))

    assert fitted(2.0 * (np.arange(3000) < 5)).scaler_.sizes == [50]
    assert fitted(np.full(3000, 0.15)).scaler_.sizes[0] >= 1000
    # Each inner fold chooses its own features, so noise looks like noise to it.
    logits = pd.concat(fitted(np.zeros(3000)).held_out_["assay",] for _ in range(6))
    assert np.mean(logits.idxmax(axis=1) == pd.Series(truth, dtype="str").rename(str)[logits.index]) < 0.58


def test_the_stack_does_not_pass_over_a_small_class():
    random = np.random.default_rng(0)

    def cohort(truth):
        values = random.normal(size=(len(truth), 200)) + truth[:, None] * 0.8 * (np.arange(200) < 10)
        return make_cohort(
            {"assay": Layer("other", pd.DataFrame(values).add_prefix("f"))}, pd.DataFrame({"label": truth})
        )

    rare, trainings = cohort(np.ones(200, int)), [cohort(1 * (np.arange(60) < 8)) for _ in range(4)]

    def found(**settings):
        return np.mean([estimator("stack")(**settings).fit(each).predict(rare) == "1" for each in trainings])

    assert found() > found(class_padding=0) + 0.1
