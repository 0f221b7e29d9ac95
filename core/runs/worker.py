"""The detached process that fills a run's folder."""

import contextlib
import os
import sys
import threading
import time
import traceback
from pathlib import Path
from typing import Any, NoReturn

import joblib
import psutil
from filelock import FileLock

from ..cohort.store import read_cohort
from ..errors import InputError
from ..models.device import Device, DeviceChoice, find_device
from ..models.registry import MAIN_MODELS
from ..storage import write_json
from .folder import Fit, Run, runs_folder
from .markers import lacking_ablation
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
            with FileLock(runs_folder() / ".queue.lock"):
                work(run)
                end("failed" if failures(run) else "finished")
        except Exception as error:
            end("failed", error=_explain(error))


def work(run: Run) -> None:
    """Do the fits that are missing: the folds first, because the final models are calibrated on them."""
    waiting = [fit for fit in run.fits() if not run.folder(fit).exists()]
    for fit in waiting:
        run.losses_file(fit).unlink(missing_ok=True)
    record(run, "running")
    device = find_device(run.settings.device)
    workers = _workers(run, device, len(waiting))
    record(run, "running", device=device.name, advice=device.advice, workers=workers)
    with (
        joblib.parallel_config(
            "loky", inner_max_num_threads=1, initializer=_end_with, initargs=(os.getpid(),)
        ),
        joblib.Parallel(workers, batch_size=1) as parallel,
    ):
        for final in (False, True):
            parallel(joblib.delayed(_attempt)(run, fit, device.kind) for fit in waiting if fit.final == final)
        # The other models' ablation is slow, so it waits until someone asks for it.
        models = [model for model in run.finished_models() if model in MAIN_MODELS and not run.settings.study]
        lacking = [fit for model in models for fit in lacking_ablation(run, model)]
        parallel(joblib.delayed(_attempt)(run, fit, device.kind, ablation=True) for fit in lacking)


def _attempt(run: Run, fit: Fit, device: DeviceChoice, *, ablation: bool = False) -> None:
    """A model that fails is given up, and the others go on."""
    if run.failure_file(fit.model).exists():
        return
    try:
        from .fitting import run_ablation, run_fit  # Only the processes that train pay for importing it.

        (run_ablation if ablation else run_fit)(run, fit, device)
    except Exception as error:
        write_json(run.failure_file(fit.model), _explain(error))


def _workers(run: Run, device: Device, fits: int) -> int:
    if device.kind == "cuda":
        return 1
    values = sum(layer.values.size for layer in read_cohort(run.cohort_id).layers.values())
    room = psutil.virtual_memory().available // (PROCESS_BYTES + COPIES_OF_COHORT * 4 * values)
    return max(1, min(joblib.cpu_count(only_physical_cores=True), room, fits))


def _explain(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    traceback.print_exception(error)
    return f"{type(error).__name__}: {str(error).partition(chr(10))[0]} (details are in the run's worker.log)"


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
