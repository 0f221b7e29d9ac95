"""A run survives whatever happens to the processes around it."""

import json
import subprocess
import sys
import time

import psutil
import pytest

from core.cohort.store import save_cohort
from core.errors import InputError
from core.runs import control, results
from core.runs.create import create_run
from core.runs.folder import Fit, list_runs, open_run
from core.runs.settings import RunSettings
from core.runs.status import losses, progress, status
from core.storage import ROOT, read_json, write_json

ENDLESS = {"gcoanet": {"epochs": 10_000, "patience": 10_000}}


def until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)


def processes(run):
    worker = next(p for p in psutil.process_iter(["cmdline"]) if str(run.path) in (p.info["cmdline"] or []))
    return [worker, *worker.children(recursive=True)]


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def endless(cohort):
    """A run whose stack has finished and whose GCOA-Net is training, started by a process that has ended."""
    save_cohort(cohort, "small")
    create_run("slow", RunSettings(cohort="small", models=("stack", "gcoanet"), folds=2, parameters=ENDLESS))
    script = "from core.runs import control, folder; control.start(folder.open_run('slow'))"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
    run = open_run("slow")
    until(lambda: run.finished_models() and run.has_losses(Fit("gcoanet", 1, 1)))
    return run


def test_progress_is_live_and_cancel_ends_every_process(endless):
    now = progress(endless)
    assert now.status.state == "running"
    assert now.seconds_left > 0
    assert now.status.device in now.describe()
    assert losses(endless, now.running)["validation"].notna().any()
    tree = processes(endless)
    control.cancel(endless)
    until(lambda: all(map(gone, tree)))
    assert status(endless).state == "cancelled"
    assert set(results.metrics(endless)["model"]) == {"stack"}


def test_a_killed_worker_is_noticed_and_resuming_keeps_finished_fits(endless):
    tree, kept = processes(endless), endless.folder(Fit("stack", 1, 1)) / "fit.json"
    before = kept.read_bytes()
    tree[0].kill()
    until(lambda: all(map(gone, tree)) and status(endless).state == "interrupted")
    manifest = read_json(endless.path / "run.json")
    manifest["settings"]["parameters"]["gcoanet"]["epochs"] = 1
    write_json(endless.path / "run.json", manifest)
    control.start(endless)
    control.wait(endless)
    assert all(endless.folder(fit).exists() for fit in endless.fits())
    assert kept.read_bytes() == before


def test_a_model_that_fails_does_not_stop_the_others(cohort):
    save_cohort(cohort, "small")
    run = create_run("mixed", RunSettings(cohort="small", models=("logistic", "stack"), folds=2))
    run.losses_file(Fit("logistic")).parent.mkdir()
    (run.path / "models").mkdir()
    (run.path / "models" / "logistic").write_text("a file where its folder belongs")
    control.start(run)
    with pytest.raises(InputError, match=r"failed\. logistic: "):
        control.wait(run)
    assert run.finished_models() == ["stack"]


@pytest.mark.parametrize(
    ("manifest", "message"), [("{", "damaged"), (json.dumps({"format": 99}), "newer Subtyper")]
)
def test_a_folder_that_cannot_be_opened_hides_no_other_run(cohort, manifest, message):
    save_cohort(cohort, "small")
    _, bad = (create_run(name, RunSettings(cohort="small")) for name in ("good", "bad"))
    (bad.path / "run.json").write_text(manifest)
    runs, problems = list_runs()
    assert [run.name for run in runs] == ["good"]
    assert message in problems[0]
