import numpy as np
import pandas as pd
import pytest

from core.cohort.cohort import Layer, make_cohort
from core.cohort.names import cohort_names
from core.cohort.store import load_cohort, read_cohort, save_cohort
from core.common.errors import InputError
from tests.synthetic import synthetic


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (pd.DataFrame({"a": [1, 2]}, ["s", "s"]), "repeats the sample 's'"),
        (pd.DataFrame([[1, 2]], ["s"], ["a", "a"]), "repeats the feature 'a'"),
        (pd.DataFrame({"a": [1, np.inf]}), "infinite values in 'a'"),
        (pd.DataFrame({"a": ["high"]}), "not a number"),
        (pd.DataFrame({"a": [np.nan]}), "holds no values"),
    ],
)
def test_a_bad_layer_is_refused_with_the_cause(values, message):
    with pytest.raises(InputError, match=message):
        make_cohort({"layer": Layer("other", values)})


def test_a_saved_cohort_comes_back_whole(cohort):
    save_cohort(cohort, "../up")
    loaded = load_cohort("../up")
    assert cohort_names() == ["tcga-brca", "../up"]
    pd.testing.assert_frame_equal(loaded.samples, cohort.samples)
    pd.testing.assert_frame_equal(loaded.graph.edges, cohort.graph.edges)
    for name, layer in cohort.layers.items():
        pd.testing.assert_frame_equal(loaded.layers[name].values, layer.values)


def test_a_cohort_is_addressed_by_its_content_and_outlives_its_name(cohort):
    first = save_cohort(cohort, "mine")
    assert save_cohort(synthetic(), "copy") == first
    assert save_cohort(synthetic(patients=30), "mine") != first
    assert (len(read_cohort(first)), len(load_cohort("mine"))) == (90, 30)


def test_the_example_has_its_patients_and_its_graph():
    example = load_cohort("tcga-brca")
    assert list(example.layers) == ["mrna", "methylation", "mirna"]
    assert example.labels.value_counts().tolist() == [359, 119, 114, 40, 32]
    report = example.graph.report()
    assert (report["matched"] / report["features"] > 0.9).all()
    assert (
        (example.graph.edges["source"] == "hsa-mir-21")
        & example.graph.edges["target"].str.startswith("ERBB2|")
    ).any()
