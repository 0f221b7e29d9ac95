"""A run survives whatever happens to the processes around it."""

import json
import os
import subprocess
import sys
import time

import pandas as pd
import psutil
import pytest

from core.cohort.store import save_cohort
from core.common.errors import InputError
from core.io.storage import ROOT, read_json, write_json
from core.reporting.report import report
from core.results import performance
from core.runs.create import create_run
from core.runs.folder import Fit, list_runs, open_run
from core.runs.settings import RunSettings
from core.runs.status import cancel, losses, progress, record, status
from core.worker import control, standby
from core.worker.fitting import run_fit

pytestmark = pytest.mark.slow
START = "from core import api; from core.worker import control; control.start(api.open_run({!r}))"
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
    script = START.format("slow")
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
    cancel(endless)
    until(lambda: all(map(gone, tree)))
    assert status(endless).state == "cancelled"
    assert set(performance.metrics(endless)["model"]) == {"stack"}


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


def test_a_worker_that_is_slow_to_start_counts_as_dead_only_once_it_is(cohort, monkeypatch):
    monkeypatch.setattr("core.runs.status.START_SECONDS", 0)
    save_cohort(cohort, "small")
    standby.warm_up()
    (waiting,) = standby._waiting.values()
    psutil.Process(waiting.pid).suspend()
    try:
        run = control.launch("slow", RunSettings(cohort="small", models=("logistic",)))
        assert status(run).state == "starting"
    finally:
        waiting.kill()
        waiting.wait()
    assert status(run).state == "interrupted"
    record(run, "starting", pid=os.getpid())  # Another process has come by its id.
    assert status(run).state == "interrupted"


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
    assert message in problems[0].reason


def launched_by_another_process(name):
    settings = "RunSettings(cohort='small', models=('logistic',), folds=3)"
    script = f"from core.worker.control import launch, RunSettings; launch({name!r}, {settings})"
    return subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, stderr=subprocess.DEVNULL)


def test_runs_launched_at_once_take_turns_and_one_name_goes_to_one(cohort):
    save_cohort(cohort, "small")
    assert sorted(process.wait() for process in list(map(launched_by_another_process, "aab"))) == [0, 0, 1]
    runs = list_runs()[0]
    until(lambda: sorted(status(run).state for run in runs) == ["queued", "running"])
    pd.testing.assert_frame_equal(*(performance.predictions(control.wait(run)) for run in runs))


@pytest.mark.skipif(sys.platform == "win32", reason="it limits the size of files in the POSIX way")
def test_a_full_disk_interrupts_the_run_and_resuming_gives_the_same_result(cohort):
    save_cohort(cohort, "small")
    run = create_run("full", RunSettings(cohort="small", models=("logistic",), folds=3))
    run_fit(run, Fit("logistic", 1, 1), "cpu")
    script = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000));"
    script += START.format("full")
    subprocess.run(
        [sys.executable, "-B", "-c", script],
        cwd=ROOT,
        check=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    with pytest.raises(InputError, match=r"was interrupted\. The disk is full"):
        control.wait(run)
    assert len(progress(run).done) == 1
    control.start(run)
    whole = create_run("whole", run.settings)
    for fit in whole.folds("logistic"):
        run_fit(whole, fit, "cpu")
    pd.testing.assert_frame_equal(performance.predictions(control.wait(run)), performance.predictions(whole))
    assert not list(run.path.rglob(".draft-*"))


def test_a_training_process_that_is_killed_is_put_down_to_memory(endless):
    if not (helpers := [each for each in processes(endless)[1:] if "popen_loky" in " ".join(each.cmdline())]):
        pytest.skip("On one core the worker has no helpers")
    helpers[0].kill()
    with pytest.raises(InputError, match="most likely for lack of memory"):
        control.wait(endless)


@pytest.mark.slow
def test_a_warm_worker_takes_the_next_run_or_leaves(cohort):
    save_cohort(cohort, "small")
    for wanted in True, False:
        standby.warm_up()
        (waiting,) = standby._waiting.values()
        if wanted:
            run = control.launch("warm", RunSettings(cohort="small", models=("svm",), folds=2))
        else:
            standby.dismiss()
        assert waiting.wait(120) == 0
    assert status(run).state == "finished"
    assert run.lacking_ablation("svm")
    assert "not been measured yet" in report(run)
    control.request_ablation(run, "svm")
    assert not control.wait(run).lacking_ablation("svm")
    assert "not been measured yet" not in report(run)
