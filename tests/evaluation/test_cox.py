import numpy as np
import pandas as pd
import pytest

from core import api
from core.cohort.cohort import make_cohort
from core.common.errors import InputError
from core.evaluation.cox import concordance, hazard_table
from core.reporting import survival
from core.results.survival import CALL
from tests.synthetic import fitted_here, tables

PATIENTS = pd.DataFrame(
    {
        "time": [5, 8, 8, 12, 3, 20, 15, 15, 9, 30, 2, 7, 7, 11, 25, 18, 4, 6, 22, 13, 10, 1, 16, 28],
        "event": [1, 1, 1, 0, 1, 0, 1, 1, 0, 0, 1, 1, 0, 1, 1, 0, 1, 1, 0, 1, 1, 1, 0, 1],
        "group": list("aaaaaaaaaabbbbbbbccccccc"),
        "age": [
            61.0,
            55,
            70,
            48,
            66,
            39,
            52,
            58,
            45,
            50,
            72,
            64,
            49,
            60,
            44,
            51,
            69,
            75,
            42,
            57,
            63,
            59,
            47,
            53,
        ],
    }
)


def test_hazard_ratios_and_concordance_equal_those_of_rs_coxph():
    found = hazard_table(PATIENTS, PATIENTS[["group", "age"]].to_dict("series"))
    assert found["hazard_ratio"][0] == 1
    expected = [
        [1.81637, 0.505711, 6.52387, 0.360258],
        [0.762587, 0.21977, 2.64612, 0.66939],
        [1.20533, 1.09972, 1.32109, 6.56403e-05],
    ]
    np.testing.assert_allclose(found.loc[1:, ["hazard_ratio", "low", "high", "p"]], expected, rtol=1e-4)
    ratios = hazard_table(PATIENTS, {"group": PATIENTS["group"]}).set_index("level")["hazard_ratio"]
    assert concordance(PATIENTS, PATIENTS["group"].map(ratios)) == pytest.approx(0.53917051)


def test_a_group_with_no_event_has_no_ratio_and_a_repeated_variable_is_refused():
    spared = PATIENTS.assign(event=PATIENTS["event"] * (PATIENTS["group"] != "a"))
    assert hazard_table(spared, {"group": spared["group"]})["hazard_ratio"].isna().tolist() == [
        True,
        False,
        False,
    ]
    with pytest.raises(InputError, match="repeats the others"):
        hazard_table(PATIENTS, {"group": PATIENTS["group"], "again": PATIENTS["group"]})


@pytest.mark.parametrize(
    ("scale", "shape", "words"),
    [
        (1, 1, "no subtype's hazard clearly differs"),
        (3, 1, "the hazard differs"),
        (3, 1, "no evidence that a ratio changes"),
        (1, 3, "The ratio changes with time"),
    ],
)
def test_the_verdicts_come_out_both_ways(scale, shape, words):
    random = np.random.default_rng(0)
    times = np.r_[random.weibull(1, 100), scale * random.weibull(shape, 100)]
    followed = pd.DataFrame({"time": times, "event": 1, "group": np.repeat(["a", "b"], 100)})
    said = survival.hazards(hazard_table(followed, {CALL: followed["group"]}).assign(analysis="unadjusted"))
    assert words in said
    assert "So few events" not in said


def test_what_age_explains_goes_when_it_is_adjusted_for():
    layers, samples = tables(patients=240)
    random = np.random.default_rng(0)
    age = random.normal(50, 6, 240) + 10 * (samples["label"] == "B")
    samples = samples.assign(
        age=age, days=1000 * random.exponential(np.exp((50 - age) / 8)), died=np.arange(240) % 10 > 0
    )
    run = fitted_here("run", make_cohort(layers, samples, roles={"time": "days", "event": "died"}))
    found = api.table(run, "hazards", adjust=["Age"]).query("level == 'B'").set_index("analysis")["p"]
    assert found["unadjusted"] < 0.001
    assert found["adjusted"] > 0.05
    assert api.table(run, "concordance")["concordance"].min() > 0.55
    assert api.table(run, "at-risk").query("time == 0")["at_risk"].sum() == 240
    assert len(api.figure(run, "hazards").data) == 1
    with pytest.raises(InputError, match="survival itself"):
        api.table(run, "hazards", adjust=["died"])
