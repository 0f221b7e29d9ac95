import socket
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest

from core.cohort.store import save_cohort
from core.common.errors import InputError
from core.io.storage import ROOT
from core.results import markers, performance
from core.runs.create import create_run
from core.runs.folder import Fit
from core.runs.settings import RunSettings
from core.runs.status import progress
from core.worker import cluster, control
from tests.worker.test_worker import until


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return f"tcp://127.0.0.1:{free.getsockname()[1]}"


@pytest.fixture
def dask(tmp_path, monkeypatch):
    """A scheduler's address and two workers on loopback. Their workspace is not the run's."""
    address, command = free_address(), [sys.executable, "-m", "dask"]
    options = {"cwd": ROOT, "stderr": subprocess.DEVNULL}
    local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--host"]
    with monkeypatch.context() as patch:
        patch.setenv("SUBTYPER_HOME", str(tmp_path / "elsewhere"))
        processes = [subprocess.Popen([*command, "scheduler", *local, address], **options)]
        worker = [*command, "worker", address, "--no-nanny", "--nthreads", "1", *local, "127.0.0.1"]
        processes += [subprocess.Popen(worker, **options) for _ in range(2)]
    yield address, processes[1:]
    for process in processes:
        process.kill()
        process.wait()


def test_a_cluster_gives_the_same_results_even_if_it_loses_a_worker(
    run, cohort, dask, workspace, monkeypatch
):
    models, (address, workers) = ("stack", "gcoanet"), dask
    expected = performance.predictions(run, models), markers.biomarkers(run, models, method="ablation")
    monkeypatch.setenv("SUBTYPER_HOME", str(workspace))
    save_cohort(cohort, "small")
    parameters = {model: run.settings.parameters[model] for model in models}
    remote = control.launch(
        "remote", replace(run.settings, models=models, parameters=parameters, scheduler=address)
    )
    until(lambda: progress(remote).done or not progress(remote).status.active)
    workers[0].kill()
    control.wait(remote)
    assert not remote.lacking_ablation("gcoanet")
    pd.testing.assert_frame_equal(performance.predictions(remote), expected[0])
    pd.testing.assert_frame_equal(markers.biomarkers(remote, method="ablation"), expected[1])
    assert remote.load_model(Fit("stack")).temperatures_ == run.load_model(Fit("stack")).temperatures_


@pytest.mark.filterwarnings("ignore")
def test_a_scheduler_that_does_not_answer_is_named(cohort, monkeypatch):
    save_cohort(cohort, "small")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with pytest.raises(InputError, match="No Dask scheduler answers at 'tcp"):
        cluster.work_on_cluster(create_run("lost", RunSettings(cohort="small", scheduler=free_address())))
