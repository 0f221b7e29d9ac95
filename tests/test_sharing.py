import json
import re
import shlex
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core import api
from core.cli import main
from core.cohort.cohort import Layer, make_cohort
from core.cohort.store import cohort_id, save_cohort
from core.errors import InputError
from core.figures.report import report
from core.runs.create import create_run
from core.runs.fitting import run_fit
from core.runs.folder import Fit, list_runs, open_run
from core.runs.methods import command
from core.runs.packing import pack, unpack
from core.runs.settings import RunSettings
from tests.synthetic import synthetic, tables


def test_the_report_has_every_section_and_names_no_sample_unless_asked(run):
    body = report(run).rpartition("</script>\n<h1>")[2]
    for words in (
        "The cohort",
        "Reliability",
        "<svg",
        "gene sets",
        "Missing layers",
        "Nadeau",
        "stack.inner_folds=3",
    ):
        assert words in body

    layers, samples = tables(classes=("<b>x</b>", "y"))
    layers["mirna"] = Layer("mirna", layers["mirna"].values[5:])
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as home:
        patch.setenv("SUBTYPER_HOME", home)
        save_cohort(make_cohort(layers, samples), "ragged")
        ragged = create_run("<script>", RunSettings(cohort="ragged", models=("logistic",), folds=2))
        for fit in ragged.fits():
            run_fit(ragged, fit, "cpu")
        plain, named = (report(ragged, with_ids=asked).rpartition("<h1>")[2] for asked in (False, True))
    assert "P003" in named
    assert not re.search(r"\bP0\d\d\b", plain)
    assert "5 samples lack this layer" in plain
    assert "<b>x" not in plain
    assert "&lt;script&gt;" in plain


def test_the_reports_command_repeats_the_run(cohort, monkeypatch):
    save_cohort(cohort, "-odd name")
    settings = RunSettings(
        cohort="-odd name",
        models=("mogola",),
        parameters={"mogola": {"skip": False}},
        holdout="site",
        sites=("west",),
        seed=3,
        shuffle_labels=True,
    )
    run = create_run("first", settings)
    monkeypatch.setattr("core.runs.control.start", lambda run: None)
    main(shlex.split(command(run))[1:])
    assert open_run("first again").settings == run.settings


def test_a_packed_run_opens_elsewhere_and_displaces_nothing(run, workspace, tmp_path, monkeypatch):
    expected = api.table(run, "predictions")
    pack(run, tmp_path / "bare.zip")
    pack(run, tmp_path / "whole.zip", with_cohort=True)
    with zipfile.ZipFile(tmp_path / "whole.zip", "a") as archive:
        archive.writestr("runs/../../outside.json", "{}")
    monkeypatch.setenv("SUBTYPER_HOME", str(workspace))
    other = save_cohort(synthetic(seed=4), "small")
    with pytest.raises(InputError, match="packed without its cohort"):
        unpack(tmp_path / "bare.zip")
    assert not list_runs()[0]
    carried = unpack(tmp_path / "whole.zip")
    pd.testing.assert_frame_equal(api.table(carried, "predictions"), expected)
    assert (cohort_id("small"), cohort_id(carried.settings.cohort)) == (other, run.cohort_id)
    assert not list(tmp_path.rglob("outside.json"))
    assert unpack(tmp_path / "bare.zip", "again").load_model(Fit("stack")).classes_.tolist() == run.classes


def test_a_workspace_of_format_1_still_opens(workspace):
    """Never write this file again: a new format adds its own, and a migration."""
    with zipfile.ZipFile(Path(__file__).with_name("stored") / "format-1.zip") as archive:
        archive.extractall(workspace)
    run, expected = open_run("example"), json.loads((workspace / "expected.json").read_text())
    for name in "metrics", "biomarkers", "subnetwork", "abstention", "map":
        assert len(api.table(run, name))
    patients = api.load_cohort("small").take(["P000", "P001"])
    for model, probabilities in expected.items():
        np.testing.assert_allclose(
            run.load_model(Fit(model)).predict_proba(patients), probabilities, atol=1e-4
        )
    tables(patients=3, seed=9)[0]["mrna"].values.to_csv(workspace / "new.csv")
    assert (
        main(["predict", str(workspace / "model.subtyper"), "--layer", f"mrna={workspace / 'new.csv'}"]) == 0
    )


@pytest.mark.parametrize("name", ["folds", "confusion", "reliability", "markers", "subnetwork"])
def test_each_figure_for_notebooks_is_drawn(run, name):
    assert api.figure(run, name).data
