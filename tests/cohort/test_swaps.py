import numpy as np
import pandas as pd
import pytest

from core import api
from core.cli import main
from core.cohort import components, swaps
from core.cohort.cohort import Layer, make_cohort
from core.cohort.store import load_cohort, save_cohort
from core.common.errors import InputError
from core.reporting import findings
from tests.synthetic import fitted_here, tables

IDS = pd.Index([f"S{number:03}" for number in range(200)])


def layered(shared=1.0, taken=None, layer="mirna", kinds=("mrna", "methylation", "mirna")):
    """Layers that share 20 factors. In `layer`, each key of `taken` has the profile of its value."""
    random = np.random.default_rng(0)
    factors, layers = shared * random.normal(size=(200, 20)), {}
    for kind in kinds:
        values = pd.DataFrame(
            factors @ random.normal(size=(20, 150)) + 3 * random.normal(size=(200, 150)), IDS
        )
        if kind == layer and taken:
            values.loc[list(taken)] = values.loc[list(taken.values())].to_numpy()
        layers[kind] = Layer(kind, values.add_prefix("f"))
    return make_cohort(layers, pd.DataFrame({"label": np.arange(200) % 2}, IDS))


MIXED = {"S001": "S003", "S003": "S001", "S010": "S020", "S020": "S031", "S031": "S010"}


@pytest.mark.parametrize("layer", ["mrna", "mirna"])
def test_swapped_profiles_are_found_with_their_layer_and_their_owner(layer):
    found = swaps.swaps(layered(taken=MIXED, layer=layer))
    assert found.set_index("sample")["matches"].to_dict() == MIXED
    assert set(found["layer"]) == {layer}


def test_a_second_tube_of_one_patient_is_found_and_can_only_be_dropped():
    cohort = layered(taken={"S005": "S006"}, kinds=("mrna", "mirna"))
    assert swaps.swaps(cohort)[["sample", "matches"]].to_numpy().tolist() == [["S005", "S006"]]
    assert swaps.mended(cohort, "swap").layers["mirna"].values.index.equals(IDS.drop("S005"))


@pytest.mark.parametrize(
    ("shared", "words"), [(1, "No profile fits another"), (0, "share too little to judge")]
)
def test_nobody_is_named_in_a_clean_cohort_or_in_noise(shared, words):
    cohort = layered(shared)
    assert swaps.swaps(cohort).empty
    assert words in swaps.verdict(cohort)
    assert components.outliers(cohort).empty
    with pytest.raises(InputError, match="nothing to mend"):
        swaps.mended(cohort, "swap")


def test_mending_makes_a_new_cohort_and_keeps_the_old(capsys):
    save_cohort(layered(taken=MIXED), "mixed")
    assert main(["describe", "mixed", "swaps"]) == 0
    printed = capsys.readouterr()
    assert printed.out.startswith("sample,layer,matches")
    assert "5 profiles fit another" in printed.err
    assert main(["mend", "mixed", "--name", "mended"]) == 0
    pd.testing.assert_frame_equal(
        load_cohort("mended").layers["mirna"].values, layered().layers["mirna"].values
    )
    assert len(api.mend("mixed", "fewer", "drop", ["S001"]).layers["mirna"].values) == 199
    assert main(["mend", "mixed", "--name", "mixed"]) != 0
    assert len(api.describe("mixed", "swaps")) == 5


def test_an_outlying_sample_is_listed():
    cohort = layered()
    values = cohort.layers["mrna"].values.mul(np.where(IDS == "S007", 3, 1), axis=0)
    found = components.outliers(make_cohort({"mrna": Layer("mrna", values)}, cohort.samples))
    assert found["sample"].tolist() == ["S007"]


@pytest.mark.parametrize("wrong", [[], ["P000"]])
def test_a_label_that_every_model_contradicts_is_listed(wrong):
    layers, samples = tables()
    samples.loc[wrong, "label"] = "B"
    found = api.table(fitted_here("run", make_cohort(layers, samples), ("stack", "logistic")), "contradicted")
    assert found[["sample", "predicted"]].to_numpy().tolist() == [[name, "A"] for name in wrong]
    assert ("no label that" in findings.contradicted(found)) != bool(wrong)
