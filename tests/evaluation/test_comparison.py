import numpy as np
import pandas as pd
import pytest
from scipy import stats

from core.evaluation.comparison import compare, corrected_test, holm


def calls(right, repeats=1, folds=1):
    rows = pd.DataFrame({"sample": range(len(right)), "label": "a", "p:a": np.where(right, 0.9, 0.1)})
    rows = rows.assign(**{"p:b": 1 - rows["p:a"], "fold": rows["sample"] % folds})
    return pd.concat(rows.assign(repeat=repeat) for repeat in range(repeats))


def test_the_corrected_test_of_a_worked_case():
    # The mean is 0.02 and the variance 0.00025, so the standard error is √((1/5 + 1/4) × 0.00025).
    error = 0.010607
    expected = 0.02, 0.02 - 2.7764 * error, 0.02 + 2.7764 * error, 2 * stats.t.sf(0.02 / error, 4)
    assert corrected_test(np.array([0, 0.01, 0.02, 0.03, 0.04]), 0.25) == pytest.approx(expected, abs=1e-4)


def test_holm_of_a_worked_case():
    assert holm(np.array([0.04, 0.01, 0.03, 0.5])).tolist() == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_the_corrected_test_holds_its_false_positive_rate_where_the_plain_one_does_not():
    """Two nearest-centroid classifiers, each on its own equally informative features, in 5 × 5 folds."""
    random, signs, corrected, plain = np.random.default_rng(0), np.tile([1, -1], 50), [], []
    for _ in range(600):
        values = random.normal(size=(2, 100, 40)) + 0.15 * signs[:, None]
        test = (
            random.permuted(np.tile(np.arange(100), (5, 1)), axis=1)[:, None] % 5 == np.arange(5)[:, None]
        ).reshape(25, 100)
        right = ((~test * signs) @ values @ values.transpose(0, 2, 1)) * signs > 0
        differences = ((right[0] * 1 - right[1]) * test).sum(axis=1) / 20
        corrected.append(corrected_test(differences, 0.25)[3] < 0.05)
        plain.append(stats.ttest_1samp(differences, 0).pvalue < 0.05)
    assert np.mean(corrected) < 0.07
    assert np.mean(plain) > 0.3


def test_verdicts_name_the_model_ahead():
    draws = np.random.default_rng(0).random((3, 500))
    models = {
        name: calls(draw < skill, folds=10)
        for name, draw, skill in zip("ABC", draws, (0.6, 0.9, 0.9), strict=True)
    }
    for metric in "accuracy", "nll":
        verdicts = compare(models, metric, 1 / 9)["verdict"].tolist()
        assert verdicts[:2] == ["B beats A", "C beats A"]
        assert verdicts[2].startswith("No evidence that")


def test_seeds_on_one_test_set_do_not_make_luck_look_like_skill():
    first, second = np.arange(100) < 80, (np.arange(100) >= 5) & (np.arange(100) < 88)
    row = compare({"A": calls(first, repeats=5), "B": calls(second, repeats=5)}, "accuracy", 0.4).iloc[0]
    assert row["difference"] == pytest.approx(0.03)
    assert row["high"] - row["difference"] == pytest.approx(1.96 * np.sqrt(13) / 100, rel=0.15)
