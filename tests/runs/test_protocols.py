"""Protocols, restrictions, tuning and studies, fitted in this process."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.cli import main
from core.cohort.cohort import make_cohort
from core.cohort.store import save_cohort
from core.common.errors import InputError
from core.results import markers, patients, performance, reliability, survival
from core.results.comparing import comparisons
from core.results.training import fit_details, notes
from core.runs import editing
from core.runs.create import create_run
from core.runs.folder import Fit, list_runs, open_run
from core.runs.logits import stored_logits
from core.runs.settings import RunSettings
from core.runs.studies import STUDIES
from core.worker.fitting import run_fit
from tests.synthetic import QUICK, tables


def fitted(name="trial", models=("logistic",), effect=4.0, **settings):
    layers, samples = tables(effect=effect)
    survival = {"days": np.where(samples["label"] == "A", 10.0, 99.0), "died": 1.0}
    samples = samples.assign(split=["train"] * 60 + ["test"] * 30, **survival)
    save_cohort(make_cohort(layers, samples, roles={"time": "days", "event": "died"}), "small")
    parameters = settings.pop("parameters", {model: QUICK[model] for model in models})
    run = create_run(
        name, RunSettings(cohort="small", models=models, parameters=parameters, **{"folds": 3, **settings})
    )
    for fit in run.fits():
        run_fit(run, fit, "cpu")
    return run


def test_the_published_split_is_the_same_in_each_repeat():
    calls = performance.predictions(fitted(protocol="published", repeats=2))
    assert calls["sample"].tolist() == [f"P{number:03}" for number in range(60, 90)] * 2


def test_chosen_sites_are_tested_and_may_be_all_that_is_trained_on():
    run = fitted(holdout="site", sites=("north", "west"), only_sites=True, effect=1)
    assert [set(part.samples["site"]) for part in run.split(Fit("logistic", 1, 1))] == [{"west"}, {"north"}]
    calls, row = performance.predictions(run), performance.metrics(run).iloc[0]
    assert row["worst"] == (calls["label"] == calls["predicted"]).groupby(calls["held_out"]).mean().min()


@pytest.mark.parametrize(
    ("settings", "sizes"),
    [
        ({"layers": ("mirna",)}, {"mirna": 8}),
        ({"genes": ("her2", "2099", "MET", "nonsense")}, {"methylation": 2, "mirna": 8, "mrna": 3}),
        ({"genes": ("MET", "miR-21-5p")}, {"mirna": 1, "mrna": 1}),
        ({"without_genes": ("ESR1", "hsa-mir-21")}, {"methylation": 9, "mirna": 7, "mrna": 19}),
    ],
)
def test_a_restricted_run_sees_nothing_else(settings, sizes):
    run = fitted(**settings)
    for fit in run.fits():
        scaler = run.load_model(fit).scaler_
        assert dict(zip(scaler.layers, scaler.sizes, strict=True)) == sizes
    assert ("'nonsense'" in " ".join(notes(run))) == ("nonsense" in run.settings.genes)


def test_tuning_keeps_what_the_user_set_and_its_choice_is_the_stored_models():
    run = fitted(models=("stack",), folds=2, tune=3, parameters={"stack": {"inner_folds": 2, "features": 9}})
    chosen = fit_details(run).iloc[0]
    assert "features" not in chosen
    model = run.load_model(Fit("stack", 1, 1))
    assert (model.features, model.linear_penalty, model.kernel_gamma) == (
        9,
        *chosen[["linear_penalty", "kernel_gamma"]],
    )


@pytest.mark.parametrize(
    "study", ["mogola-modules", "mogola-graphs", "gcoanet-graph", "as-printed", "layers"]
)
def test_each_variant_of_a_study_differs_from_its_original_and_keeps_no_weights(study):
    parameters = {
        model: {"inner_folds": 2} if model == "stack" else {"epochs": 2, "width": 4}
        for model in STUDIES[study].models
    }
    run = create_and_fit(study, parameters)
    logits = [run.table("logits", run.folds(model)[0])["z:A"].tolist() for model in run.finished_models()]
    assert len(set(map(tuple, logits))) == len(run.settings.models) > 1
    assert not list(run.path.rglob("*.safetensors"))


def create_and_fit(study, parameters):
    save_cohort(make_cohort(*tables()), "small")
    run = create_run(
        study,
        RunSettings(
            cohort="small", models=tuple(parameters), parameters=parameters, study=study, protocol="splits"
        ),
    )
    for fit in run.fits():
        run.settings.parameters[fit.model].update(parameters[fit.model.partition(":")[0]])  # Short schedules.
        run_fit(run, fit, "cpu")
    return run


def test_the_shuffled_study_finds_that_the_labels_matter():
    run = fitted(study="shuffled", repeats=3)
    assert comparisons([run])["verdict"].tolist() == [
        "Logistic regression beats Logistic regression: shuffled labels"
    ]
    with pytest.raises(InputError, match="is a study"):
        markers.biomarkers(run)


def test_only_runs_on_the_same_folds_are_paired():
    whole = fitted("whole", effect=1)
    part = fitted("part", effect=1, layers=("mirna",))
    other = fitted("other", effect=1, seed=1)
    row = comparisons([part, whole]).iloc[0]
    assert row["a"] == "whole · Logistic regression"
    assert row["difference"] == pytest.approx(
        performance.metrics(whole)["mean"][0] - performance.metrics(part)["mean"][0]
    )
    with pytest.raises(InputError, match="not paired"):
        comparisons([whole, other])


def test_1_thresholds_ignore_the_test_fold():
    run = fitted(effect=1)
    before = reliability.abstention(run)
    for fit in run.folds("logistic"):
        logits = run.table("logits", fit)
        logits.loc[logits["role"] == "test", "temperature"] = 99.0
        logits.to_parquet(run.folder(fit) / "logits.parquet")
    stored_logits.cache_clear()
    after = reliability.abstention(run)
    pd.testing.assert_series_equal(after["threshold"], before["threshold"])
    assert after["coverage"].max() < 0.1 < before["coverage"].min()


def test_the_map_and_survival_follow_the_calls():
    run = fitted(models=("stack",))
    points = patients.embedding_map(run, "stack")
    centres = points.groupby("label")[["x", "y"]].mean()
    nearest = (
        np.square(points[["x", "y"]].to_numpy()[:, None] - centres.to_numpy()).sum(axis=2).argmin(axis=1)
    )
    assert (centres.index[nearest] == points["label"]).mean() > 0.95
    assert survival.survival_by_call(run, "stack").groupby("group")["time"].median().tolist() == [10, 99, 99]


@pytest.mark.slow
def test_a_run_is_renamed_annotated_repeated_and_deleted():
    run = fitted(seed=7)
    for command in (
        "rename trial first",
        "annotate first Kept",
        "train small --name second --like first --folds 2",
    ):
        assert main(command.split()) == 0
    assert open_run("first").comment == "Kept"
    assert open_run("second").settings == replace(run.settings, folds=2)
    with pytest.raises(InputError, match="already a run"):
        editing.rename(run, "second")
    assert main(["delete", "first"]) == 0
    assert [left.name for left in list_runs()[0]] == ["second"]
    assert not list(run.path.parent.glob(f"*{run.id}"))
