"""No part of a default network is dead, and a path round one shows."""

import numpy as np
import pandas as pd
import pytest

from core import api
from core.cli import main
from core.cohort.cohort import Layer, make_cohort
from core.models.registry import estimator
from core.reporting.modules import idle_modules
from core.results import modules
from core.runs.studies import PRINTED
from tests.synthetic import synthetic, tables

MECHANISMS = {
    "gcoanet": "messages",
    "mogola": "encoder neighbours gate confidence attention",
    "mogonet": "neighbours vcdn",
    "mosgat": "neighbours confidence attention",
    "supreme": "neighbours encoder",
    "mmdynamics": "gate confidence",
    "clclsa": "gate confidence completion",
    "gmu": "gate",
    "mobrca-net": "attention",
}


def changed(model, cohort):
    """For each module, the share of calls that change without it, and the largest change of a probability."""
    whole, found = model.predict_proba(cohort), {}
    for name in model.modules():
        with model.zeroing(name):
            without = model.predict_proba(cohort)
        found[name] = np.mean(without.argmax(axis=1) != whole.argmax(axis=1)), np.abs(without - whole).max()
    np.testing.assert_array_equal(model.predict_proba(cohort), whole)
    return pd.DataFrame(found, ["calls", "probability"]).T


@pytest.fixture(scope="module")
def doubtful():
    """Patients whose markers leave many calls open, and of whom some lack a layer."""
    layers, _ = tables(patients=600, seed=5, effect=1.5)
    layers["mirna"] = Layer("mirna", layers["mirna"].values[::2])
    return make_cohort(layers)


@pytest.mark.parametrize("name", MECHANISMS)
def test_no_module_of_a_default_network_is_dead(name, doubtful):
    found = changed(estimator(name)(device="cpu").fit(synthetic(effect=1.5)), doubtful)
    assert found.index.tolist() == MECHANISMS[name].split()
    assert (found["calls"] > 0).all(), found
    if name == "mogola":
        assert (found["calls"].drop("neighbours") > 0.25).all()


def test_a_path_round_a_module_shows(cohort, doubtful):
    bypassed = estimator("mogola")(device="cpu", skip=True, attention_residual=True).fit(cohort)
    assert (changed(bypassed, cohort).loc[["encoder", "attention"], "calls"] < 0.25).all()


def test_a_run_has_a_row_for_each_module(run):
    table = api.table(run, "modules").set_index(["model", "module"])
    assert table.index.tolist() == [
        (model, module) for model in ("gcoanet", "mogola") for module in MECHANISMS[model].split()
    ]
    calls = api.table(run, "predictions", models="mogola")
    encoder = table.loc["mogola", "encoder"]
    assert encoder["whole_accuracy"] == pytest.approx((calls["label"] == calls["predicted"]).mean())
    assert encoder["accuracy"] < 0.6 < encoder["whole_accuracy"]
    assert encoder["log_loss"] > encoder["whole_log_loss"]


def test_a_run_that_stored_no_module_scores_gets_the_same_from_its_weights(own_copy):
    stored = list(own_copy.path.rglob("modules.parquet"))
    assert len(stored) == 6
    expected = api.table(own_copy, "modules")
    for path in stored:
        path.unlink()
    modules._effects.cache_clear()
    pd.testing.assert_frame_equal(api.table(own_copy, "modules"), expected, atol=1e-5)


def test_an_idle_module_is_named():
    effects = pd.DataFrame({"model": "mogola", "module": ["gate", "attention"], "changed": [0.6, 0.3]})
    assert "Every part is in use" in idle_modules(effects)
    assert "without MOGOLA's attention" in idle_modules(effects.assign(changed=[0.6, 0]))


@pytest.mark.slow
def test_the_printed_forms_train_explain_and_predict(own_copy, tmp_path):
    short = ["--set", "mogola.epochs=20", "--set", "gcoanet.epochs=3"]
    assert main(["train", "small", "--name", "printed", "--preset", "printed", "--folds", "2", *short]) == 0
    run = api.open_run("printed")
    assert {
        model: values["activation"] for model, values in run.settings.parameters.items()
    } == dict.fromkeys(PRINTED, "relu")
    assert set(api.table(run, "biomarkers")["model"]) == set(PRINTED)
    tables(patients=3, seed=9)[0]["mrna"].values.to_csv(tmp_path / "new.csv")
    for model in PRINTED:
        assert api.predict(run, {"mrna": tmp_path / "new.csv"}, model).filter(like="p:").sum(
            axis=1
        ).tolist() == pytest.approx([1] * 3)
