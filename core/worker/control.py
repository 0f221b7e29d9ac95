"""Start or resume a run's worker, and wait for it."""

import subprocess
import time
from collections.abc import Callable

from ..common.errors import InputError
from ..io.locks import lock
from ..io.storage import write_json
from ..runs.create import create_run
from ..runs.folder import Run, list_runs, runs_folder
from ..runs.settings import RunSettings
from ..runs.status import POLL_SECONDS, Progress, birth, cancel, progress, record, status
from . import standby
from .standby import detached

EXAMPLE_RUN = "example"


def launch(name: str, settings: RunSettings) -> Run:
    """Make a run and start its worker, without waiting."""
    run = create_run(name, settings)
    start(run)
    return run


def train(name: str, settings: RunSettings, watch: Callable[[Progress], None] = lambda progress: None) -> Run:
    """Make a run and wait for its end."""
    return wait(launch(name, settings), watch)


def launch_example() -> None:
    """Start the example run at the first start, and whenever there is no run to show."""
    begun = runs_folder() / ".example.json"
    if begun.exists() and list_runs()[0]:
        return
    with lock("names"):
        runs = list_runs()[0]
        if not runs or not (begun.exists() or any(run.name == EXAMPLE_RUN for run in runs)):
            launch(EXAMPLE_RUN, RunSettings())
        if not begun.exists():
            write_json(begun, True)


def start(run: Run) -> None:
    """Start a worker that outlives this process. It does what is missing or damaged, so this also resumes."""
    with run.held():
        if status(run).active:
            return
        for stale in (run.path / "cancel", *map(run.failure_file, run.settings.models)):
            stale.unlink(missing_ok=True)
        worker = standby.hand_over(run) or detach(run, "core.worker.main")
        record(run, "starting", error="", pid=worker.pid, born=birth(worker.pid))


def request_ablation(run: Run, model: str) -> None:
    """Have the worker hide each of a slow model's features in turn."""
    with run.held():
        run.ablation_request(model).touch()
    start(run)


def detach(run: Run, module: str, *arguments: str) -> subprocess.Popen[bytes]:
    """Start a module on the run's folder, in a process that outlives this one."""
    with (run.path / "worker.log").open("ab") as log:
        return detached(module, str(run.path), *arguments, log=log)


def wait(run: Run, watch: Callable[[Progress], None] = lambda progress: None) -> Run:
    """Return once the run has finished, or raise with the reason why it did not. Ctrl-C cancels it."""
    try:
        while (now := progress(run)).status.active:
            watch(now)
            time.sleep(POLL_SECONDS)
    except KeyboardInterrupt:
        cancel(run)
        raise
    watch(now)
    if now.status.state != "finished":
        ending = "failed" if now.status.state == "failed" else f"was {now.status.state}"
        causes = [now.status.error, *(f"{model}: {cause}" for model, cause in now.failures.items())]
        raise InputError(" ".join([f"The run '{run.name}' {ending}.", *filter(None, causes)]))
    return run
