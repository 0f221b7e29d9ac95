"""The detached process that fills a run's folder."""

import contextlib
import os
import shutil
import sys
import threading
import time
from pathlib import Path
from typing import Any, NoReturn

import joblib
import psutil
from filelock import FileLock

from ..cohort.store import read_cohort
from ..models.device import Device, find_device
from .cluster import work_on_cluster
from .folder import Run, runs_folder
from .jobs import attempt, disk_is_full, explain, phases
from .status import State, failures, record, worker_lock

POLL_SECONDS = 0.2
PROCESS_BYTES = 2**30
COPIES_OF_COHORT = 10


def main(run: Run) -> NoReturn:
    # The lock is kept until the process ends.
    with worker_lock(run).acquire(timeout=10):
        ending = threading.Lock()

        def end(state: State, **details: Any) -> NoReturn:
            with ending:
                _kill_helpers()
                # On a full disk even this fails, and the free lock then shows the run as interrupted.
                with contextlib.suppress(OSError):
                    record(run, state, **details)
                    sys.stderr.flush()
                os._exit(0)

        def end_on_cancel() -> None:
            while not (run.path / "cancel").exists():
                if not run.path.exists():
                    _kill_helpers()
                    os._exit(1)
                time.sleep(POLL_SECONDS)
            end("cancelled")

        threading.Thread(target=end_on_cancel, daemon=True).start()
        try:
            record(run, "queued")
            with (
                contextlib.nullcontext()
                if run.settings.scheduler
                else FileLock(runs_folder() / ".queue.lock")
            ):
                work(run)
                end("failed" if failures(run) else "finished")
        except Exception as error:
            if disk_is_full(error):
                end("interrupted", error="The disk is full. Free some space, and resume.")
            end("failed", error=explain(error))


def work(run: Run) -> None:
    """Do the jobs that are missing, after clearing away what an earlier worker left half done."""
    for draft in run.path.glob("models/*/.draft-*/"):
        shutil.rmtree(draft)
    waiting = [fit for fit in run.fits() if not run.folder(fit).exists()]
    for fit in waiting:
        run.losses_file(fit).unlink(missing_ok=True)
    record(run, "running")
    if run.settings.scheduler:
        return work_on_cluster(run)
    device = find_device(run.settings.device)
    workers = _workers(run, device, len(waiting))
    record(run, "running", device=device.name, advice=device.advice, workers=workers)
    with (
        joblib.parallel_config(
            "loky", inner_max_num_threads=1, initializer=_end_with, initargs=(os.getpid(),)
        ),
        joblib.Parallel(workers, batch_size=1) as parallel,
    ):
        for jobs in phases(run):
            parallel(joblib.delayed(attempt)(run, job, device) for job in jobs)
    return None


def _workers(run: Run, device: Device, fits: int) -> int:
    values = sum(layer.values.size for layer in read_cohort(run.cohort_id).layers.values())
    room = psutil.virtual_memory().available // (PROCESS_BYTES + COPIES_OF_COHORT * 4 * values)
    return max(1, min(device.count or joblib.cpu_count(only_physical_cores=True), room, fits))


def _kill_helpers() -> None:
    for helper in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            helper.kill()


def _end_with(worker: int) -> None:
    """End this helper when the worker is gone: joblib's helpers outlive a parent that is killed."""

    def watch() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            parent = psutil.Process(worker)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(POLL_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    main(Run.open(Path(sys.argv[1])))
