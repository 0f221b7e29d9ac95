"""How far a run has come, read from its folder alone."""

import json
import math
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import pandas as pd
import psutil
from filelock import FileLock, Timeout

from ..common.errors import DamageError
from ..io.storage import read_json, write_json
from ..models.registry import entry
from .folder import DeletedError, Fit, Run, RunFolder

State = Literal["starting", "queued", "running", "finished", "failed", "cancelled", "interrupted", "deleted"]
ACTIVE = ("starting", "queued", "running")
# How long a new worker has to take its lock if its process is not to be seen, as from another machine.
START_SECONDS = 30
POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Status:
    """What the worker last said. `since` is when the state began; `pid` and `born` name its process."""

    state: State = "interrupted"
    since: float = field(default_factory=time.time)
    device: str = ""
    advice: str = ""
    workers: int = 1
    error: str = ""
    pid: int = 0
    born: float | None = None

    @property
    def active(self) -> bool:
        return self.state in ACTIVE


@dataclass(frozen=True)
class Progress:
    """A run's fits so far. `share` is of the work, and `failures` are by model."""

    status: Status
    done: list[Fit]
    running: list[Fit]
    total: int
    share: float
    seconds_left: float | None
    failures: dict[str, str]

    def describe(self, *, time_left: bool = True) -> str:
        count, device = f"{len(self.done)} of {self.total} fits", self.status.device
        if self.status.state == "queued":
            return "Waiting for its turn: runs train one at a time."
        if self.status.active and not device:
            return "Starting."
        if not self.status.active:
            return f"{self.status.state.capitalize()}: {count} done" + (
                f", on the {device}." if device else "."
            )
        if len(self.done) == self.total:
            return f"Training on the {device} is done. Measuring what each feature adds."
        left = ""
        if time_left and (seconds := self.seconds_left) is not None:
            left = (
                f", about {seconds / 60:.0f} min left"
                if seconds > 90
                else f", about {5 * math.ceil(seconds / 5) or 5} s left"
            )
        return f"Training on the {device}: {count} done{left}."


def worker_lock(run: RunFolder) -> FileLock:
    """Held by a live worker. Unlike a process id it is released even when the worker is killed."""
    return FileLock(run.path / "worker.lock")


def worker_alive(run: RunFolder) -> bool:
    # Readers take turns, or one reader's try at the lock would look to another like a worker.
    try:
        with run.held(), worker_lock(run).acquire(blocking=False):
            return False
    except DeletedError:
        return False
    except Timeout:
        return True


def birth(pid: int) -> float | None:
    """When a live process began, which tells it from a later one with the same id."""
    with suppress(psutil.Error):
        if (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
            return process.create_time()
    return None


def record(run: RunFolder, state: State, **changes: Any) -> None:
    """Store the run's new state, and changes to the rest of its `Status`."""
    with run.held():
        write_json(
            run.path / "status.json",
            {**asdict(_recorded(run)), "state": state, "since": time.time(), **changes},
        )


def status(run: RunFolder) -> Status:
    """What the worker last said or, if it has died since, that the run is interrupted."""
    try:
        with run.held():
            alive, recorded = worker_alive(run), _recorded(run)
    except DeletedError:
        return Status("deleted")
    if recorded.state == "starting" and recorded.born and birth(recorded.pid) == recorded.born:
        return recorded  # A busy machine can take minutes to load the libraries, and the lock comes after.
    just_changed = time.time() - recorded.since < (START_SECONDS if recorded.state == "starting" else 1)
    if recorded.active and not alive and not just_changed:
        return Status(**{**asdict(recorded), "state": "interrupted"})
    return recorded


def progress(run: Run) -> Progress:
    now, fits = status(run), run.fits()
    done = [fit for fit in fits if run.folder(fit).exists()]
    failed = failures(run)
    waiting = [fit for fit in fits if fit not in done and fit.model not in failed]
    running = [fit for fit in waiting if now.state == "running" and run.losses_file(fit).exists()]
    share = sum(entry(fit.model).cost for fit in done) / sum(entry(fit.model).cost for fit in fits)
    left = None
    if done and now.state == "running":
        with suppress(DamageError):  # The worker is about to do that fit again.
            left = _seconds_left(run, done, waiting, running) / now.workers
    return Progress(now, done, running, len(fits), share, left, failed)


def failures(run: Run) -> dict[str, str]:
    """Why each model that failed did so."""
    causes = {}
    for model in run.settings.models:
        try:
            causes[model] = read_json(run.failure_file(model))
        except FileNotFoundError:
            continue
        except ValueError:
            causes[model] = "The record of the cause is damaged. Resume to try again."
    return causes


def losses(run: Run, fits: list[Fit]) -> pd.DataFrame:
    """Rows of `model, fit, stage, epoch, training, validation`, also for fits that are still going."""
    rows = [
        {"model": fit.model, "fit": fit.key, **json.loads(line)}
        for fit in fits
        if run.losses_file(fit).exists()
        # What follows the last line break is a line still being written.
        for line in run.losses_file(fit).read_bytes().split(b"\n")[:-1]
    ]
    return pd.DataFrame(rows, columns=["model", "fit", "stage", "epoch", "training", "validation"])


def _recorded(run: RunFolder) -> Status:
    try:
        return Status(**read_json(run.path / "status.json"))
    except FileNotFoundError, ValueError, TypeError:
        return Status()


def _seconds_left(run: Run, done: list[Fit], waiting: list[Fit], running: list[Fit]) -> float:
    """A model's own finished fits predict its next; until it has one, the others' pace and its cost do."""
    timed = pd.Series([run.fit_record(fit)["seconds"] for fit in done], [fit.model for fit in done])
    typical = timed.groupby(level=0).median()
    pace = typical.sum() / sum(entry(model).cost for model in typical.index)
    return float(
        sum(
            typical.get(fit.model, pace * entry(fit.model).cost) * (0.5 if fit in running else 1)
            for fit in waiting
        )
    )


def cancel(run: RunFolder) -> None:
    """Ask the worker to stop, and wait until it has. Finished fits are kept."""
    with run.held():
        (run.path / "cancel").touch()
    while status(run).active or worker_alive(run):
        time.sleep(POLL_SECONDS)
