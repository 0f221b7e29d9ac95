"""The detached process that fills a run's folder."""

import contextlib
import gc
import multiprocessing
import os
import shutil
import sys
import threading
import time
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

import joblib
import pandas as pd
import psutil
from joblib.externals.loky import ProcessPoolExecutor, process_executor
from safetensors.numpy import load_file

from ..cohort.store import read_cohort
from ..common.errors import DamageError
from ..io.locks import lock
from ..io.storage import if_damaged, read_json, remove_folder
from ..models.device import Device, find_device
from ..models.registry import entry
from ..runs.folder import DeletedError, Run
from ..runs.status import POLL_SECONDS, State, failures, record, worker_lock
from .cluster import work_on_cluster
from .jobs import Job, attempt, disk_is_full, explain, phases
from .standby import IDLE_SECONDS

PROCESS_BYTES = 2**30
COPIES_OF_COHORT = 10
MOST_WARM = 4
SMALL_COHORT, MOST_SHARES = 20_000_000, 3


def main(run: Run) -> NoReturn:
    # The lock is kept until the process ends.
    with worker_lock(run).acquire(timeout=10):
        ending = threading.Lock()

        def end(state: State, **details: Any) -> NoReturn:
            with ending:
                _kill_helpers()
                # On a full disk even this fails, and the free lock then shows the run as interrupted.
                with contextlib.suppress(OSError, DeletedError):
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
            with contextlib.nullcontext() if run.settings.scheduler else lock("queue"):
                work(run)
                end("failed" if failures(run) else "finished")
        except Exception as error:
            if disk_is_full(error):
                end("interrupted", error="The disk is full. Free some space, and resume.")
            end("failed", error=explain(error))


def work(run: Run) -> None:
    """Do the jobs that are missing, after clearing away what is half done or damaged."""
    for draft in run.path.glob("models/*/.draft-*/"):
        shutil.rmtree(draft)
    for fit in run.fits():
        if not _intact(run.folder(fit)):
            remove_folder(run.folder(fit))
    waiting = [fit for fit in run.fits() if not run.folder(fit).exists()]
    for fit in waiting:
        run.losses_file(fit).unlink(missing_ok=True)
    record(run, "running")
    if run.settings.scheduler:
        return work_on_cluster(run)
    networks = any(entry(model).uses_gpu for model in run.settings.models)
    device = find_device(run.settings.device if networks else "cpu")
    device = replace(device, shares=_shares(run))
    on_gpu = sum(Job(fit).on_gpu(device) for fit in waiting)
    cores = _cores(run, device, len(waiting) - on_gpu)
    workers = cores + min(device.count * device.shares, on_gpu)
    record(run, "running", device=device.name, advice=device.advice, workers=workers)
    with (
        joblib.parallel_config("loky", inner_max_num_threads=1, **_helper_setup()),
        joblib.Parallel(cores, batch_size=1) as parallel,
        # Processes of their own feed the cards, so that only they hold GPU memory and no core waits for one.
        ProcessPoolExecutor(max(1, device.count * device.shares), **_helper_setup()) as cards,
    ):
        for jobs in phases(run):
            on_cards = [cards.submit(_logged, run, job, device) for job in jobs if job.on_gpu(device)]
            parallel(joblib.delayed(_logged)(run, job, device) for job in jobs if not job.on_gpu(device))
            for future in on_cards:
                future.result()
    return None


def wait_for_run() -> Run:
    """Load the helpers that will train, and wait for a run's folder on standard input."""
    leaving = threading.Timer(IDLE_SECONDS, _leave)
    leaving.start()
    with joblib.parallel_config("loky", inner_max_num_threads=1, **_helper_setup()):
        helpers = min(MOST_WARM, joblib.cpu_count(only_physical_cores=True))
        joblib.Parallel(helpers, batch_size=1)(joblib.delayed(_load)() for _ in range(helpers))
    path = os.fsdecode(sys.stdin.buffer.read())
    leaving.cancel()
    if not path:
        _leave()
    _write_to_log(run := Run.open(Path(path)))
    return run


def _load() -> None:
    gc.disable()  # The libraries' objects stay for good, so searching them for garbage only takes time.
    for module in "worker.fitting", "models.stack.model", "models.logistic.model":
        import_module(f"core.{module}")
    gc.freeze()
    gc.enable()


def _leave() -> NoReturn:
    _kill_helpers()
    os._exit(0)


def _logged(run: Run, job: Job, device: Device) -> None:
    if multiprocessing.parent_process():  # A helper may have started before there was a run.
        _write_to_log(run)
    attempt(run, job, device)


def _write_to_log(run: Run) -> None:
    with (run.path / "worker.log").open("ab") as log:
        for stream in sys.stdout, sys.stderr:
            os.dup2(log.fileno(), stream.fileno())


def _intact(folder: Path) -> bool:
    """Whether each of a fit's files can be read."""
    try:
        with if_damaged(folder.name):
            for path in folder.glob("*.json"):
                read_json(path)
            for path in folder.glob("*.parquet"):
                pd.read_parquet(path)
            for path in folder.glob("*.safetensors"):
                load_file(path)
    except DamageError:
        return False
    return True


def _cores(run: Run, device: Device, fits: int) -> int:
    """How many fits to run side by side on the CPU. Each card's process takes memory too."""
    room = psutil.virtual_memory().available // (PROCESS_BYTES + COPIES_OF_COHORT * 4 * _values(run))
    return max(1, min(joblib.cpu_count(only_physical_cores=True), room - device.count * device.shares, fits))


def _shares(run: Run) -> int:
    """How many fits share a card. A small one waits on its own core, and leaves the card mostly idle."""
    small = _values(run) <= SMALL_COHORT
    return max(1, min(MOST_SHARES, joblib.cpu_count(only_physical_cores=True) // 2)) if small else 1


def _values(run: Run) -> int:
    return sum(layer.values.size for layer in read_cohort(run.cohort_id).layers.values())


def _kill_helpers() -> None:
    for helper in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            helper.kill()


def _helper_setup() -> dict[str, Any]:
    return {"initializer": _start_helper, "initargs": (os.getpid(),)}


def _start_helper(worker: int) -> None:
    """Load the libraries, and end with the worker: joblib's helpers outlive a parent that is killed."""
    # joblib takes one network's memory for a leak, and would replace this helper, loading PyTorch again.
    process_executor._MAX_MEMORY_LEAK_SIZE = PROCESS_BYTES

    def watch() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            parent = psutil.Process(worker)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(POLL_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    _load()


if __name__ == "__main__":
    main(Run.open(Path(sys.argv[1])) if sys.argv[1:] else wait_for_run())
