"""Start, wait for, cancel, resume, rename and annotate runs."""

import subprocess
import sys
import threading
import time
from collections.abc import Callable

from filelock import FileLock

from ..errors import InputError
from ..storage import ROOT, check_name, read_manifest, write_json
from .create import create_run
from .folder import Run, RunFolder, free_name, list_runs, runs_folder
from .settings import RunSettings
from .status import Progress, progress, record, status, worker_alive

EXAMPLE_RUN = "example"
POLL_SECONDS = 0.2
LONGEST_COMMENT = 10_000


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
    with FileLock(runs_folder() / ".example.lock"):
        runs, begun = list_runs()[0], runs_folder() / ".example.json"
        if not runs or not (begun.exists() or any(run.name == EXAMPLE_RUN for run in runs)):
            launch(EXAMPLE_RUN, RunSettings())
        if not begun.exists():
            write_json(begun, True)


def rename(run: Run, name: str) -> Run:
    if (name := check_name(name, "run")) == run.name:
        return run
    with free_name(name):
        amend(run, name=name)
    return Run.open(run.path)


def annotate(run: Run, comment: str, *, in_place_of: str | None = None) -> Run:
    """Keep a note with the run. If the stored note is no longer the one that was edited, both are kept."""
    if len(comment) > LONGEST_COMMENT:
        raise InputError(f"A note may have {LONGEST_COMMENT:,} characters, and this has {len(comment):,}.")
    with run.held():
        stored, comment = Run.open(run.path).comment, comment.strip()
        if in_place_of not in (None, stored) and stored not in comment:
            comment = f"{stored}\n\n{comment}".strip()
        amend(run, comment=comment)
    return Run.open(run.path)


def amend(run: RunFolder, **changes: str) -> None:
    """Change these entries of run.json, and leave the others as they now are."""
    with run.held():
        write_json(run.path / "run.json", read_manifest(run.path / "run.json") | changes)


def start(run: Run) -> None:
    """Start a worker that outlives this process. It does what is missing or damaged, so this also resumes."""
    with run.held():
        if status(run).active:
            return
        for stale in (run.path / "cancel", *map(run.failure_file, run.settings.models)):
            stale.unlink(missing_ok=True)
        record(run, "starting", error="")
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        with (run.path / "worker.log").open("ab") as log:
            worker = subprocess.Popen(
                [sys.executable, "-m", f"{__package__}.worker", str(run.path)],
                cwd=ROOT,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                creationflags=flags,
            )
    threading.Thread(target=worker.wait, daemon=True).start()  # Leaves no zombie in a long-lived app.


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


def cancel(run: RunFolder) -> None:
    """Ask the worker to stop, and wait until it has. Finished fits are kept."""
    with run.held():
        (run.path / "cancel").touch()
    while status(run).active or worker_alive(run):
        time.sleep(POLL_SECONDS)
