"""The report, and the command in it."""

import re
import shlex
import tempfile

import pytest

from core.cli import main
from core.cohort.cohort import Layer, make_cohort
from core.cohort.store import save_cohort
from core.reporting.methods import command
from core.reporting.report import report
from core.runs.create import create_run
from core.runs.folder import open_run
from core.runs.settings import RunSettings
from core.worker.fitting import run_fit
from tests.synthetic import tables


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
    monkeypatch.setattr("core.worker.control.start", lambda run: None)
    main(shlex.split(command(run))[1:])
    assert open_run("first again").settings == run.settings
