"""Each sentence says what was computed, of the patients and models that it was computed from."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest

from core import api
from core.cli import main
from core.cohort.cohort import Layer, make_cohort
from core.evaluation.calibration import pooled_calibration
from core.evaluation.staging import next_assay
from core.reporting import assays, findings, molecules
from core.reporting.report import report
from core.reporting.tables import subset_table
from core.results import costs, performance, reliability, what_if
from core.runs.folder import Fit, open_run
from tests.results.test_what_if import BY_SUBSET
from tests.synthetic import fitted_here, synthetic, tables


def text_of(run):
    return re.sub(r"(?s)<script.*?</script>", "", report(run))


def test_a_report_describes_only_the_models_that_have_finished(own_copy):
    whole = text_of(own_copy)
    assert all(words in whole for words in ("MOGOLA", "GCOA-Net", "compared by", "subnetworks"))
    assert "had not finished" not in whole
    for model in "stack", "gcoanet", "mogola":
        shutil.rmtree(own_copy.folder(Fit(model, 1, 3)))
    partial = text_of(own_copy)
    assert not re.search(r"(?i)mogola|gcoa|stack|compared by|subnetworks", partial)
    assert "3 more models of this run had not finished" in partial


@pytest.mark.slow
def test_the_shuffled_study_takes_the_runs_models_and_states_chance(cohort, capsys):
    fitted_here("first", cohort, models=("svm",))
    assert main(["train", "small", "--name", "control", "--like", "first", "--study", "shuffled"]) == 0
    study = open_run("control")
    assert study.settings.models == ("svm", "svm: shuffled labels")
    scores = performance.metrics(study).set_index(["model", "metric"])["mean"]
    for said in capsys.readouterr().err, text_of(study):
        assert "chance is a balanced accuracy of 33.3%" in said
        assert f"shuffled labels: SVM {scores['svm: shuffled labels', 'balanced_accuracy']:.1%}" in said
    assert "chance is a" not in text_of(open_run("first"))


def test_hiding_some_patients_only_layer_compares_the_rest_and_counts_them():
    layers, samples = tables()
    layers["mrna"].values[:30] = tables(effect=0)[0]["mrna"].values[:30]  # These are hard to call.
    for name in "methylation", "mirna":
        layers[name] = Layer(name, layers[name].values[30:])
    run = fitted_here("ragged", make_cohort(layers, samples))
    scores = what_if.subset_scores(run)
    row = scores[scores["layers"] == "methylation + mirna"].iloc[0]
    same = performance.predictions(run).query("sample >= 'P030'")
    expected = (same["label"] == same["predicted"]).groupby(same["fold"]).mean().mean()
    assert (row["patients"], row["uncalled"], row["whole_accuracy"]) == (60, 30, pytest.approx(expected))
    assert abs(expected - scores["accuracy"][0]) > 0.02
    said = assays.hidden_layers(row, 3)
    assert f"against {expected:.1%} for the same 60 patients" in said
    assert "30 other patients have no layer left" in said
    assert f"({expected:.3f} from every layer)" in subset_table(scores, "accuracy").to_csv()
    assert "no layer left" not in assays.hidden_layers(scores[scores["layers"] == "mrna"].iloc[0], 3)
    assert costs.complete_patients(run, "logistic") == (60, pytest.approx(expected))


@pytest.mark.parametrize(
    ("only_a", "only_b", "words"),
    [
        # Without a, the score is the lower, but those patients score as low with it.
        ((0.8, 0.9, 0), (0.6, 0.6, 30), "can least spare b: without that, it gets 80.0%."),
        ((0.9, 0.9, 0), (0.6, 0.7, 30), "60.0%, against 70.0% for the same patients with it. 30 other"),
        ((0.9, 0.9, 0), (0.95, 0.9, 0), "does as well without any one of them."),
    ],
)
def test_the_layer_least_spared_is_judged_on_the_same_patients(only_a, only_b, words):
    scores = pd.DataFrame([(0.9, 0.9, 0), only_a, only_b], columns=["accuracy", "whole_accuracy", "uncalled"])
    assert words in assays.missing_layers(scores.assign(model="stack", layers=["a + b", "a", "b"]), "ab")


@pytest.mark.parametrize("last", ["a, then b", "b, then a"])
def test_staging_names_one_policy_only_if_the_figures_are_of_that_one(run, last):
    chosen = {"kind": ["staged"] * 3 + ["fixed"] * 3, "policy": ["a, then b", "a, then b", last, *"aaa"]}
    folds = pd.DataFrame(chosen).assign(budget=5, cost=4, accuracy=[0.9, 0.9, 0.6, 0.7, 0.7, 0.7])
    row = costs.staging_summary(run, folds).iloc[0]
    said, own = assays.staging_verdict(row), costs.staging_policies(folds).iloc[0]
    if last == "a, then b":
        assert "staging (a, then b) gets 80.0%" in said
        assert "chose differently" not in said
    else:
        assert "staging (a mix of 2 policies) gets 80.0%" in said
        assert row["staged_policy"] == "a, then b (2 of 3 folds); b, then a (1 of 3 folds)"
        assert own[["policy", "folds", "accuracy"]].tolist() == ["a, then b", 2, 0.9]


@pytest.mark.parametrize(
    ("patients", "shown", "sure", "words"),
    [
        (40, ("cheap",), 0.9, "dear is the likeliest to settle the call. It left 100% of the 14"),
        (4, ("cheap",), 0.9, "Too few to say: only 2 validation patients are like her"),
        (40, ("cheap",), 0.999, "No assay is likely"),
        (40, ("dear",), 0.9, "cheap and idle do equally well"),
    ],
)
def test_the_next_assay_is_advised_only_on_evidence(patients, shown, sure, words):
    held_out = {subset: calls.rows(np.arange(patients)) for subset, calls in BY_SUBSET.items()}
    advice = next_assay(held_out, shown, np.array([0.5, 0.5]), sure)
    assert words in assays.next_assay(advice, sure)
    assert advice["settled"].isna().all() == (patients == 4)


def test_one_name_has_one_figure():
    run = fitted_here("hard", synthetic(effect=1, patients=100), repeats=2)
    calls, curve = performance.predictions(run), reliability.deferral_curve(run, "logistic")
    subsets, metrics = (
        api.table(run, "subsets").iloc[0],
        api.table(run, "metrics").set_index("metric")["mean"],
    )
    assert subsets["ece"] == pytest.approx(metrics["ece"])
    assert subsets["pooled_ece"] == pytest.approx(pooled_calibration(calls)["ece"])
    deferring = api.table(run, "abstention", coverage=0.8)
    assert f"{deferring['accuracy'][0]:.1%} of those calls" in findings.deferral(deferring)
    expected = f"from {metrics['accuracy']:.1%} to {deferring['accuracy'][0]:.1%}"
    assert expected in findings.trust("logistic", calls, curve)
    assert "it defers nobody" in findings.trust("logistic", calls, curve.assign(coverage=1.0))


def deferring(coverage):
    return pd.DataFrame({"target": 0.2, "class": ["(all)", "A"], "coverage": coverage, "accuracy": 0.9})


FOLLOWED = pd.DataFrame({"group": list("ab") * 10, "time": [1, 9] * 10, "event": 1})
SETS = pd.DataFrame({"q": [0.5], "cluster": 1})
ROWS = pd.DataFrame({"sample": ["x"], "drug": "d", "gene": "g", "lead": True})


@pytest.mark.parametrize(
    ("said", "words"),
    [
        (
            findings.confident_mistakes(ROWS[:0], 0.99),
            "No patient got a wrong call with 99% confidence or more.",
        ),
        (findings.confident_mistakes(ROWS, 0.99), "1 patient got a wrong call"),
        (findings.deferral(deferring(0.0)), "no test patient was sure enough"),
        (findings.deferral(deferring(1.0)), "Nobody was deferred"),
        (findings.deferral(deferring(0.5)), "A is deferred most"),
        (molecules.pathways(SETS[:0]), "None of these gene sets"),
        (molecules.pathways(SETS), "1 gene set passes"),
        (molecules.agreement([], 4, 50), "No marker is in"),
        (molecules.agreement(["MET"], 4, 50), "1 of these markers is in"),
        (molecules.drugs(ROWS[:0], []), "no hub"),
        (molecules.drugs(ROWS[:0], ["g"]), "no such drug"),
        (molecules.drugs(ROWS, ["g"]), "1 such drug for 1"),
        (findings.survival(FOLLOWED.assign(event=0)), "nothing to compare"),
        (findings.survival(FOLLOWED.assign(group="a")), "nothing to compare"),
        (findings.survival(FOLLOWED.assign(time=1)), "no evidence that survival differs"),
        (findings.survival(FOLLOWED), "Survival differs"),
    ],
)
def test_a_view_with_nothing_in_it_says_so(said, words):
    assert words in said
    assert "nan" not in said
