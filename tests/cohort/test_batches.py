import numpy as np
import pandas as pd
import pytest

from core import api
from core.cohort import quality
from core.cohort.batches import batch_shifts, inseparable
from core.cohort.cohort import Layer, make_cohort
from core.common.errors import InputError
from core.prediction.portable import from_file, to_bytes
from core.prediction.predictor import final_predictor
from core.prediction.scoring import predict
from core.reporting import findings
from core.reporting.report import report
from core.results.performance import caveats
from tests.synthetic import fitted_here

BIOLOGY, TECHNICAL = [f"f{n}" for n in range(30)], [f"f{n}" for n in range(100, 200)]


def batched(share=0.85, effect=1.0, shift=2.5, *, seed=0, given=True):
    """The batch `late` holds this share of class A, and the rest's of B."""
    random, ids = np.random.default_rng(seed), pd.Index([f"S{seed}-{number:03}" for number in range(160)])
    truth = np.arange(160) % 2 == 0
    late = (np.arange(160) < 160 * share) == truth
    values = pd.DataFrame(random.normal(size=(160, 600)), ids).add_prefix("f")
    values.loc[truth, BIOLOGY] += effect
    values.loc[late, TECHNICAL] += shift
    samples = pd.DataFrame(
        {"label": np.where(truth, "A", "B"), "plate": np.where(late, "late", "early")}, ids
    )
    return make_cohort({"x": Layer("other", values)}, samples, roles={"batch": "plate"} if given else {})


@pytest.mark.parametrize(("keep_batch", "least", "most"), [(False, 0, 2), (True, 6, 20)])
def test_a_batch_that_goes_with_the_class_gives_no_markers(keep_batch, least, most):
    run = fitted_here("run", batched(effect=0.8), ("stack",), keep_batch=keep_batch)
    markers = api.table(run, "biomarkers", subtype="A").query("rank <= 20")
    assert least <= markers["feature"].isin(TECHNICAL).sum() <= most
    differing = api.table(run, "contrast", subtype="A").set_index("feature")
    assert (differing.loc[TECHNICAL, "q"] < 0.05).sum() <= 2
    assert (differing.loc[BIOLOGY, "q"] < 0.05).sum() >= 10
    assert differing.loc[TECHNICAL, "unadjusted"].mean() == pytest.approx(0.7 * 2.5, abs=0.1)
    assert ("The shift of each batch" in report(run)) != keep_batch
    assert not caveats(run)


@pytest.mark.parametrize(
    "settings", [{"data": batched(effect=0)}, {"data": batched(), "shuffle_labels": True}]
)
def test_the_correction_creates_no_signal(settings):
    scores = api.table(fitted_here("run", **settings, folds=5), "batches")
    assert scores["balanced_accuracy"].mean() == pytest.approx(0.5, abs=0.1)
    assert "Guessing would get up to 50%" in findings.within_batches(scores)


def test_shifts_that_chance_explains_are_shrunk_and_tiny_batches_get_none():
    cohort = batched(shift=0)
    cohort.samples["plate"] = np.r_[np.arange(157) // 8, [99] * 3]
    shifts = batch_shifts(cohort, "x")
    assert "99" not in shifts
    assert shifts.to_numpy().std() < 0.2 / 8**0.5
    shifts = batch_shifts(batched(), "x").loc[TECHNICAL]
    assert (shifts["late"] - shifts["early"]).mean() == pytest.approx(2.5, abs=0.1)


def test_a_new_patient_is_corrected_by_her_batch_alone(tmp_path):
    predictor = final_predictor(fitted_here("run", batched(), ("stack",)), "stack")
    (tmp_path / "saved").write_bytes(to_bytes(predictor))
    new = batched(seed=1)
    late = new.take(new.ids[new.batches == "late"][-12:])
    bare = make_cohort(late.layers)
    expected = predictor.model.predict_proba(late)
    for each in predictor, from_file(tmp_path / "saved"):
        found = predict(each, bare, batch="LATE")
        np.testing.assert_allclose(found.calls.filter(like="p:").astype(float), expected, atol=1e-4)
        assert "no batch that the model knows" not in " ".join(found.notes)
    assert "12 samples are of no batch that the model knows" in " ".join(predict(predictor, bare).notes)
    with pytest.raises(InputError, match="It knows 'early'"):
        predict(predictor, bare, batch="third")


def test_a_class_that_has_a_batch_to_itself_is_said_to_be_inseparable():
    run = fitted_here("run", batched(share=1))
    assert "cannot be told apart" in caveats(run)[0]
    assert "cannot be told apart" in report(run)
    assert api.table(run, "contrast", subtype="A")["p"].isna().all()
    assert "No batch holds two classes" in findings.within_batches(api.table(run, "batches"))
    assert not inseparable(batched())
    assert "confounded (Cramér's V 0.70)" in quality.warnings(batched())[0]


@pytest.mark.parametrize("shift", [0, 2.5])
def test_a_column_that_explains_a_component_is_pointed_out(shift):
    said = " ".join(quality.warnings(batched(0.6, shift=shift, given=False)))
    assert ("The column 'plate' explains" in said) == bool(shift)
