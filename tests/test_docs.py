"""The manual's commands, run on a small cohort that stands in for the example."""

import re
import shlex

import pytest

from core.cli import main
from core.cohort import store
from core.cohort.cohort import make_cohort
from core.io.storage import ROOT
from core.models.device import Device
from core.runs.status import record
from core.worker import control, jobs
from tests.synthetic import quick, tables

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CLASSES = ("HER2-enriched", "Luminal A", "Luminal B")


@pytest.mark.slow
def test_the_manuals_commands_run(tmp_path, monkeypatch, capsys):
    layers, samples = tables(classes=CLASSES)
    store._save(make_cohort(layers, samples), "tcga-brca")
    monkeypatch.chdir(tmp_path)
    for name in "counts.tsv.gz", "expression.csv", "new.csv", "array.tsv":
        layers["mrna"].values.T.to_csv(name)
    for name in "450k.csv", "methylation.csv":
        layers["methylation"].values.to_csv(name)
    samples.to_csv("sheet.csv")
    samples.rename(columns={"label": "PAM50"}).to_excel("clinical.xlsx")

    def start_here(run):
        for model, values in run.settings.parameters.items():
            values.update(quick(model.partition(":")[0]))
        for phase in jobs.phases(run):
            for job in phase:
                jobs.attempt(run, job, Device("cpu", "CPU"))
        record(run, "finished")

    monkeypatch.setattr(control, "start", start_here)
    assert main(["train", "tcga-brca", "--name", "example", "--folds", "2"]) == 0
    lines = [
        line
        for page in PAGES
        for line in page.read_text("utf-8").splitlines()
        if line.startswith("subtyper ")
    ]
    # The test that has a cluster is in tests/worker/test_cluster.py.
    commands = [line for line in lines if "--scheduler" not in line]
    assert len(commands) > 15
    for line in commands:
        assert main(shlex.split(line.partition(" > ")[0])[1:]) == 0, (line, capsys.readouterr().err)
    for page in PAGES:
        for code in re.findall(r"(?s)```python\n(.*?)```", page.read_text("utf-8")):
            exec(code.replace("subtyper.core", "core"), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8")) if anchor else [""]
        assert anchor in [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]
