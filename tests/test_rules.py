"""The six rules of docs/architecture.md. The second is in the conformance suite, and more in tests/pages."""

import ast
import io
import socket
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.cli import main
from core.cohort.cohort import Layer, make_cohort
from core.cohort.store import read_cohort, save_cohort
from core.evaluation.metrics import fold_scores, summarise
from core.figures.comparison import fold_plot
from core.io.csv_text import to_csv
from core.io.storage import ROOT
from core.models.registry import MAIN_MODELS, MODELS
from core.reporting import findings
from core.reporting.tables import leaderboard
from core.results import markers, performance, subnetworks
from core.results.training import notes
from core.runs.create import create_run
from core.runs.folder import Fit, open_run
from core.runs.settings import RunSettings
from core.worker.fitting import run_fit
from tests.synthetic import QUICK, quick, synthetic, tables


def laid_out(cohort, name, models=MAIN_MODELS, **settings):
    save_cohort(cohort, name)
    settings |= {"models": models, "parameters": {model: quick(model) for model in models}}
    return create_run(name, RunSettings(cohort=name, folds=3, device="cpu", **settings))


def fill(run, model):
    for fit in run.folds(model):
        run_fit(run, fit, "cpu")


@pytest.mark.parametrize("model", MODELS)
def test_1_nothing_is_learnt_from_a_test_fold(cohort, model):
    plain, fit = laid_out(cohort, "plain", (model,)), Fit(model, 1, 1)
    folds = plain.table("folds")
    tested = folds.query("fold == 1 and role == 'test'")["sample"]
    layers, samples = tables()
    for layer in layers.values():
        layer.values.loc[tested] = np.random.default_rng(0).normal(50, 9, layer.values.loc[tested].shape)
    samples.loc[tested, "label"] = np.roll(samples.loc[tested, "label"], 1)
    spoilt = laid_out(make_cohort(layers, samples), "spoilt", (model,))
    folds.to_parquet(spoilt.path / "folds.parquet")
    for run in plain, spoilt:
        run_fit(run, fit, "cpu")
    for file in "weights.safetensors", "model.json":
        assert (plain.folder(fit) / file).read_bytes() == (spoilt.folder(fit) / file).read_bytes()
    assert not plain.table("logits", fit).equals(spoilt.table("logits", fit))


@pytest.mark.parametrize("model", ["stack", "gcoanet"])
def test_1_nor_do_the_batch_correction_and_the_clinical_layer_learn_from_one(model):
    layers, samples = tables()
    layers["mrna"].values.loc[samples["site"] == "north"] += 2
    samples = samples.assign(age=np.arange(90.0), smoker=np.resize(["yes", "no", None, "no"], 90))
    fit, stored, folds = Fit(model, 1, 1), [], None
    for name in "plain", "spoilt":
        run = laid_out(
            make_cohort(layers, samples, roles={"batch": "site"}), name, (model,), clinical=("age", "smoker")
        )
        folds = run.table("folds") if folds is None else folds
        folds.to_parquet(run.path / "folds.parquet")
        run_fit(run, fit, "cpu")
        stored.append((run.folder(fit) / "weights.safetensors").read_bytes())
        tested = folds.query("fold == 1 and role == 'test'")["sample"]
        layers["mrna"].values.loc[tested] += 30
        samples.loc[tested, ["age", "smoker", "site"]] = 500.0, "formerly", "south"
        samples.loc[tested, "label"] = np.roll(samples.loc[tested, "label"], 1)
    scaler = run.load_model(fit).scaler_
    assert ("mrna" in scaler.shifts, "clinical" in scaler.layers) == (True, True)
    assert stored[0] == stored[1]


@pytest.mark.parametrize("model", [*MAIN_MODELS, "svm", "cf"])
def test_1_shuffled_labels_score_at_chance(model):
    # With far more features than patients, choosing them with the test labels would score near 1.
    noise = np.random.default_rng(0).normal(size=(90, 2000))
    layers, samples = tables()
    wide = Layer("other", pd.DataFrame(noise, samples.index))
    run = laid_out(make_cohort({**layers, "wide": wide}, samples), "null", (model,), shuffle_labels=True)
    fill(run, model)
    assert performance.metrics(run).set_index("metric").loc["balanced_accuracy", "mean"] < 1 / 3 + 0.15


def test_3_nothing_changes_silently():
    layers, samples = tables()
    layers["mrna"].values["mystery"] = np.arange(90.0)
    layers["mrna"].values["MET"] = 1.0
    layers["mrna"].values.iloc[0, :2] = np.nan
    layers["mirna"].values.loc["P007"] = np.nan
    samples.loc["P011", "label"] = None
    samples.loc["ghost"] = "A"
    run = laid_out(make_cohort(layers, samples), "ragged")
    fill(run, "logistic")
    said = " ".join(notes(run))
    for words in "'mystery'", "'MET'", "2 missing value", "'P007'", "'P011'", "'ghost'":
        assert words in said


def test_4_every_figure_comes_from_this_run_with_its_spread():
    run = laid_out(synthetic(effect=0.8), "hard")
    fill(run, "logistic")
    calls = performance.predictions(run)
    by_fold = (calls["label"] == calls["predicted"]).groupby(calls["fold"]).mean()
    mean, sd, scores = by_fold.mean(), by_fold.std(), fold_scores(calls)
    assert 0.4 < mean < 0.9
    assert leaderboard(summarise(scores))["Accuracy"].tolist() == [f"{mean:.3f} ± {sd:.3f}"]
    assert f"{mean:.1%} of unseen patients correctly (± {sd:.1%}" in findings.accuracy(
        summarise(scores), calls["label"]
    )
    dots, diamond = fold_plot(scores, "accuracy").data
    assert (*dots.x, *diamond.x, *diamond.error_x.array) == pytest.approx((*by_fold, mean, sd))


def test_5_the_same_seed_gives_the_same_result_from_python_and_the_command_line(run, capsys):
    changes = [f"--set={model}.{key}={value}" for model in QUICK for key, value in QUICK[model].items()]
    assert main(["train", "small", "--name", "again", "--folds", "3", *changes]) == 0
    tolerance = 0.02 if "on the GPU" in capsys.readouterr().err else 0
    for table in performance.predictions, markers.biomarkers:
        pd.testing.assert_frame_equal(table(open_run("again")), table(run), rtol=0, atol=tolerance)
    other = create_run("other seed", replace(run.settings, seed=1))
    assert not other.same_folds(run)


def test_6_training_and_reading_use_no_network(cohort, monkeypatch):
    attempts = []
    for method in "connect", "connect_ex", "sendto":
        monkeypatch.setattr(socket.socket, method, lambda *arguments: attempts.append(arguments))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **_: attempts.append(arguments))
    run = laid_out(cohort, "offline")
    fill(run, "gcoanet")
    assert len(subnetworks.subnetwork(run, "A", picture="paper").edges)
    assert not attempts


def test_6_nothing_is_unpickled(run, cohort, workspace, monkeypatch):
    stored = {path.suffix for path in run.path.parents[1].rglob("*.*") if path.is_file()}
    assert stored <= {".json", ".jsonl", ".parquet", ".npy", ".safetensors", ".lock", ".log"}
    forbidden = {"pickle", "torch.load", "joblib.load", "pd.read_pickle", "dill", "cloudpickle", "shelve"}
    for path in [*ROOT.glob("core/**/*.py"), *ROOT.glob("pages/**/*.py")]:
        nodes = ast.walk(ast.parse(path.read_bytes()))
        used = {ast.unparse(node) for node in nodes if isinstance(node, ast.alias | ast.Attribute | ast.Name)}
        assert not used & forbidden, path
    monkeypatch.setenv("SUBTYPER_HOME", str(workspace))
    identity = save_cohort(cohort, "tampered")
    np.save(workspace / "cohorts" / identity / "layer-0.npy", np.array([{}], dtype=object))
    with pytest.raises(ValueError, match=r"objects|damaged"):
        read_cohort(identity)


def test_6_names_stay_text_in_paths_and_spreadsheets(cohort, workspace):
    run = laid_out(cohort, "../../=cmd|x")
    assert run.path.parent == workspace / "runs"
    assert open_run("../../=cmd|x").path == run.path
    table = pd.DataFrame({"=head": ["=1+1", "@x", "+a", "-2", "plain"], "number": -1.5})
    read = pd.read_csv(io.StringIO(to_csv(table)))
    assert read["'=head"].tolist() == ["'=1+1", "'@x", "'+a", "-2", "plain"]
    assert set(read["number"]) == {-1.5}
