import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from core import api
from core.cohort.cohort import Layer, make_cohort
from core.common.errors import InputError
from core.explain.contrast import compare_groups
from core.reporting import molecules
from tests.synthetic import fitted_here, tables

# Eight features of three patients and four others.
VALUES = pd.DataFrame(
    [
        [6, 6.4, 6.2, 5.1, 4.8, 5.3, 5.1],
        [np.nan, 5.7, 5, 4.9, 4.4, 5.1, 4.3],
        [3.9, 3.6, 2.9, 6.3, 5.9, 6.3, 4.3],
        [6.2, 5, 4.4, 6.8, 4.2, 1.6, 3.8],
        [5.8, 5.4, 5.8, 4.7, 4.9, np.nan, 5],
        [5.6, 5, 5.1, 6, 5.7, 4.3, 5.3],
        [6.1, 8.1, 10, 5.2, 4.3, 5.1, 8],
        [4.9, 5.1, 5.6, 5.5, 4.7, 4.8, 4.7],
    ]
).T
# logFC, CI.L, CI.R, P.Value and adj.P.Val of limma 3.54's lmFit, eBayes and topTable.
LIMMA = [
    [1.125, 0.621767, 1.62823, 0.00129455, 0.0103564],
    [0.675, -0.231104, 1.5811, 0.116416, 0.186266],
    [-2.23333, -3.57528, -0.891389, 0.00599106, 0.0239642],
    [1.1, -1.71934, 3.91934, 0.382942, 0.443275],
    [0.8, 0.226208, 1.37379, 0.014874, 0.0396641],
    [-0.0916667, -1.13653, 0.953197, 0.83988, 0.83988],
    [2.41667, -0.414985, 5.24832, 0.0827467, 0.165493],
    [0.275, -0.437634, 0.987634, 0.387866, 0.443275],
]


def test_the_test_equals_limmas():
    found = compare_groups(VALUES[:3], VALUES[3:])
    np.testing.assert_allclose(found[["effect", "low", "high", "p", "q"]], LIMMA, rtol=1e-4)
    areas = [roc_auc_score(values.dropna().index < 3, values.dropna()) for _, values in VALUES.items()]
    np.testing.assert_allclose(found["auroc"], areas)


def test_a_tie_counts_a_half_towards_the_auroc():
    first, second = pd.DataFrame({"a": [0, 1, 1, np.nan]}), pd.DataFrame({"a": [0, np.nan, 0, 1]})
    assert compare_groups(first, second)["auroc"].item() == pytest.approx(6 / 9)


def test_noise_gives_even_p_values_and_no_discovery():
    random = np.random.default_rng(0)
    values = pd.DataFrame(random.normal(size=(12, 4000)) * random.lognormal(0, 0.4, 4000))
    found = compare_groups(values[:4], values[4:])
    assert (found["p"] < 0.05).mean() == pytest.approx(0.05, abs=0.012)
    assert found["q"].min() > 0.05
    rows = found.assign(layer="mrna", versus="B", symbol="x", **{"class": "A"})
    assert molecules.contrast(rows).startswith("There is no evidence that any of 4,000 features")


def test_a_class_is_compared_with_the_rest_or_with_another(run, cohort):
    esr1 = cohort.layers["mrna"].values["ESR1"]
    for versus, others in ("", cohort.labels != "A"), ("b", cohort.labels == "B"):
        rows = api.table(run, "contrast", subtype="A", versus=versus)
        found = rows.query("layer == 'mrna' and feature == 'ESR1'").iloc[0]
        assert found["effect"] == pytest.approx(esr1[cohort.labels == "A"].mean() - esr1[others].mean(), 1e-4)
        assert (len(rows), found["rank"]) == (38, 1)
        assert "The surest: higher ESR1" in molecules.contrast(rows.query("layer == 'mrna'"))
    with pytest.raises(InputError, match="cannot be compared with itself"):
        api.table(run, "contrast", subtype="A", versus="A")


def test_replicates_count_as_one_patient(cohort):
    layers, samples = tables()
    twice = {
        name: Layer(layer.kind, pd.concat([layer.values, layer.values.add_suffix("b", axis=0)]))
        for name, layer in layers.items()
    }
    samples = samples.assign(patient=samples.index)
    doubled = make_cohort(twice, pd.concat([samples, samples.add_suffix("b", axis=0)]))
    found = [
        api.table(fitted_here(name, data, cohort=name), "contrast", subtype="A")[["feature", "p", "n"]]
        for name, data in (("once", cohort), ("twice", doubled))
    ]
    pd.testing.assert_frame_equal(*found)
