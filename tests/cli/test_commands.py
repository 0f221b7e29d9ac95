import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from core.cli import main
from core.cohort.store import save_cohort
from core.io.storage import ROOT
from core.runs.folder import Fit, list_runs


@pytest.fixture
def table(capsys):
    def call(*arguments):
        assert main(arguments) == 0
        return pd.read_csv(io.StringIO(capsys.readouterr().out))

    return call


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("predictions", "sample model repeat fold label predicted p:A p:B p:C"),
        ("metrics", "model metric mean sd"),
        ("folds", "model repeat fold metric value"),
        ("classes", "model class samples precision recall f1"),
        ("curves", "model class false_positive_rate recall precision"),
        ("comparisons", "a b metric difference low high p p_adjusted verdict"),
        ("abstention", "model target class threshold coverage accuracy"),
        ("conformal", "model class coverage set_size"),
        ("map", "model sample label predicted x y"),
        ("biomarkers", "model class layer feature symbol score rank stability"),
        ("subsets", "model layers accuracy macro_f1"),
        ("staging", "model budget fixed_policy"),
        ("degraded", "model metric mean sd"),
        ("layer-weights", "model class layer weight sd"),
        ("subnetwork-summary", "class nodes edges hubs edge_overlap node_overlap"),
        ("hubs", "model gene degree betweenness stress hub"),
        ("subnetwork", "source target relation score"),
    ],
)
def test_tables_keep_their_columns(run, table, name, columns):
    found = table("export", run.name, name, *(["--picture", "paper"] if name == "subnetwork" else []))
    assert found.columns.tolist()[: len(columns.split())] == columns.split()
    assert len(found)


def test_exported_calls_are_those_of_the_stored_fold_model(run, cohort, table):
    calls = table("export", run.name, "predictions", "--without", "mrna").query("fold == 2")
    assert set(calls["model"]) == {"stack"}
    expected = run.load_model(Fit("stack", 1, 2)).predict_proba(
        cohort.take(calls["sample"]).without(["mrna"])
    )
    np.testing.assert_allclose(calls.filter(like="p:"), expected, atol=1e-5)


@pytest.mark.slow
def test_a_site_can_be_held_out(cohort, table):
    save_cohort(cohort, "small")
    table("train", "small", "--name", "sites", "--model", "logistic", "--holdout", "site")
    calls = table("export", "sites", "predictions")
    assert calls["held_out"].tolist() == cohort.samples.loc[calls["sample"], "site"].tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train nowhere --name x", "no cohort 'nowhere'"),
        ("train small --name example", "already a run"),
        ("train small --name x --model oracle", "no model 'oracle'"),
        ("train small --name x --folds 1", "'folds' must be"),
        ("train small --name x --folds 40", "Use 30 folds"),
        ("train small --name x --holdout ward", "no column 'ward'"),
        ("train small --name x --set mogola.width=wide", "'mogola.width' must be"),
        ("train small --name x --holdout site --site east", "has no 'east'"),
        ("train small --name x --protocol published", "no published split"),
        ("train small --name x --layer protein", "no layer 'protein'"),
        ("export example survival", "no survival data"),
        ("export example metrics --level 0.5", "does not take --level"),
        ("export nothing metrics", "no run 'nothing'"),
        ("export example figures", "no table 'figures'"),
        ("export example biomarkers --class Z", "no class 'Z'"),
        ("export example metrics --without protein", "no layer 'protein'"),
        ("export example metrics --without mrna --without mirna --without methylation", "has to remain"),
        ("export example subnetwork --model stack", "Only 'gcoanet'"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_no_run(run, capsys, arguments, message):
    before = len(list_runs()[0])
    assert main(arguments.split()) == 1
    printed = capsys.readouterr()
    assert message in printed.err
    assert not printed.out
    assert len(list_runs()[0]) == before


def test_a_command_that_loads_a_graph_network_prints_only_its_own_notes(run, cohort, tmp_path, capsys):
    cohort.layers["mrna"].values[:1].to_csv(tmp_path / "one.csv")
    arguments = ["predict", run.name, "--model", "mogola", "--layer", f"mrna={tmp_path / 'one.csv'}"]
    assert main(arguments) == 0
    program = [sys.executable, "-m", "core.cli", *arguments]
    done = subprocess.run(program, cwd=ROOT, capture_output=True, text=True, check=True)
    assert done.stderr == capsys.readouterr().err
