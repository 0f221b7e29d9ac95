"""Patients from another platform, of another mix of classes, or of a class that the model never saw."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core import api
from core.cohort.cohort import Layer, make_cohort
from core.common.errors import InputError
from core.prediction import refit, scoring
from core.prediction.portable import from_file, to_bytes
from core.prediction.predictor import final_predictor
from core.reporting.patient_sheet import NOTICE, patient_sheet
from core.worker.refitting import refit_progress
from tests.prediction.test_predict import tissue
from tests.synthetic import fitted_here


def cohort_of(values, labels=None):
    return make_cohort(
        {"mrna": Layer("mrna", values, {"scale": "log"})}, None if labels is None else labels.to_frame()
    )


def other_platform(values):
    return 3 + 0.6 * (values + np.random.default_rng(0).normal(0, 0.5, values.shape[1]))


@pytest.fixture
def trained():
    return fitted_here("trained", cohort_of(*tissue(150, 1)))


@pytest.fixture
def calls(trained, tmp_path):
    def call(values, **options):
        values.to_csv(tmp_path / "new.csv")
        found = api.predict(trained, {"mrna": tmp_path / "new.csv"}, **options)
        return found.set_index("sample")

    return call


def test_one_patient_from_another_platform_is_called_by_rank_as_in_a_batch(calls):
    values, labels = tissue(45, 2)
    array = 2 ** other_platform(values.iloc[:, :80])
    assert "--by-rank" in calls(array[:1])["reason"].iloc[0]
    together = calls(array, by_rank=True)
    assert (together["predicted"] == labels[together.index]).mean() > 0.9
    alone = calls(np.log(array[7:8]), by_rank=True)
    pd.testing.assert_frame_equal(
        alone.filter(like="p:"), together.loc[alone.index].filter(like="p:"), atol=1e-6
    )
    assert "cross-validation in the training cohort got" in " ".join(alone.attrs["notes"])
    assert set(calls(tissue(30, 2, kind=1)[0].iloc[:, :80], by_rank=True)["status"]) == {"refused"}
    with pytest.raises(InputError, match="needs 20 of the training features"):
        calls(array.iloc[:, :12], by_rank=True)
    with pytest.raises(InputError, match="Choose one of"):
        calls(array, by_rank=True, align=True)


@pytest.mark.parametrize(("classes", "words"), [(2, "estimate of its own"), (3, "training mix")])
def test_alignment_follows_the_cohorts_own_mix_from_a_run_or_a_file(trained, tmp_path, classes, words):
    values, labels = tissue(120, 2)
    array = cohort_of(other_platform(values[np.arange(120) % 3 < classes]))
    predictor = final_predictor(trained, "logistic")
    (tmp_path / "saved").write_bytes(to_bytes(predictor))
    for each in predictor, from_file(tmp_path / "saved"):
        found = scoring.predict(each, array, align=True)
        assert (found.calls["predicted"] == labels[found.calls["sample"]].to_numpy()).mean() > 0.9
        assert words in " ".join(found.notes)


def test_a_mix_that_cannot_be_told_is_refused(trained):
    values, labels = tissue(120, 2)
    markers = api.table(trained, "biomarkers").query("rank <= 4")["feature"].unique()
    predictor = final_predictor(trained, "logistic")
    mixed, pure = (
        scoring.predict(predictor, cohort_of(rows[markers]), align=True).calls
        for rows in (values, values[::3])
    )
    assert (mixed["predicted"] == labels[mixed["sample"]].to_numpy()).mean() > 0.8
    assert set(pure["status"]) == {"refused"}
    unknowing = replace(predictor, summaries=replace(predictor.summaries, mixture=lambda layer: None))
    with pytest.raises(InputError, match="save it again"):
        scoring.predict(unknowing, cohort_of(values), align=True)


def test_a_class_that_the_model_never_saw_is_deferred(trained, tmp_path):
    values, labels = tissue(150, 1)
    familiar = tissue(90, 2)[0]
    means = values.groupby(labels).mean()
    # It lies beyond one class, so that the model is all the surer of it.
    strange = familiar[::3] + 2.4 * (means.iloc[0] - means.mean())
    predictor = final_predictor(trained, "logistic")
    (tmp_path / "saved").write_bytes(to_bytes(predictor))
    for each in predictor, from_file(tmp_path / "saved"):
        assert (scoring.predict(each, cohort_of(familiar)).calls["status"] == "called").mean() > 0.85
        found = scoring.predict(each, cohort_of(strange)).calls
        assert (found["status"] == "called").mean() < 0.25
        assert (found["reason"] == scoring.UNLIKE_EVERY_CLASS).mean() > 0.5


def test_a_patients_sheet_says_what_was_found_and_names_nobody_else(trained):
    values = tissue(3, 2)[0].set_axis(["<b>one", "two", "three"])
    values.loc["three"] **= 3
    found = scoring.predict(final_predictor(trained, "logistic"), cohort_of(values))
    sheet = patient_sheet(found, "<b>one").rpartition("</script>\n<h1>")[2]
    for words in (
        "&lt;b&gt;one",
        "Called Basal-like",
        "Against it",
        "This patient",
        "Passed: she is like",
        "research only",
    ):
        assert words in sheet
    assert "1x1" not in sheet
    refused = patient_sheet(found, "three")
    assert ("No call" in refused, "Passed:" in refused, NOTICE[:20] in refused) == (True, False, True)
    with pytest.raises(InputError, match="Name the patient"):
        patient_sheet(found)


@pytest.mark.slow
def test_a_refit_is_made_by_a_worker_and_kept(trained, monkeypatch):
    predictor, fewer = final_predictor(trained, "logistic"), cohort_of(tissue(9, 2)[0].iloc[:, :40])
    wanted, shares = predictor.refit_for(fewer), [0]
    while shares[-1] < 1:
        shares.append(refit_progress(wanted))
        time.sleep(0.05)
    assert shares == sorted(shares)
    with monkeypatch.context() as patch:
        patch.delattr(refit.Refit, "make")
        assert "refitted" in scoring.predict(predictor, fewer).notes[0]
    (wanted.folder / "weights.safetensors").write_bytes(b"cut")
    assert wanted.load()[0].classes_.tolist() == trained.classes


def test_unlabelled_samples_are_called_under_the_same_checks():
    values, labels = tissue(170, 1)
    values.iloc[-1] = values.iloc[-1] ** 3
    run = fitted_here("partly", cohort_of(values, labels[:150]))
    found = api.table(run, "unlabelled").set_index("sample").loc[labels.index[150:]]
    assert found["status"].iloc[-1] == "refused"
    assert (found["predicted"] == labels[150:])[:-1].mean() > 0.9
    with pytest.raises(InputError, match="has a label"):
        api.table(fitted_here("whole", cohort_of(values, labels)), "unlabelled")
