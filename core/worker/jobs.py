"""The pieces of a run's work, each of which any process can do."""

import errno
import traceback
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import cycle

from filelock import FileLock, Timeout

from ..common.errors import InputError, out_of_memory
from ..io.storage import write_json
from ..models.device import Device, DeviceChoice, on_gpu_or_cpu
from ..models.registry import entry
from ..runs.folder import Fit, Run

DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass(frozen=True)
class Job:
    """A fit to train or, with `ablation`, a trained one to ablate."""

    fit: Fit
    ablation: bool = False

    def on_gpu(self, device: Device) -> bool:
        return device.kind == "cuda" and entry(self.fit.model).uses_gpu


def phases(run: Run) -> Iterator[list[Job]]:
    """What is missing. The folds come first, because the final models are calibrated on them."""
    waiting = [Job(fit) for fit in run.fits() if not run.folder(fit).exists()]
    # Quick models first bring results soonest; later, slow ones first leave no core idle at the end.
    waiting.sort(key=lambda job: entry(job.fit.model).cost)
    yield [job for job in waiting if not job.fit.final]
    ready = run.finished_models()
    # Slow ablation waits until someone asks for it.
    models = [
        model
        for model in ready
        if (entry(model).fast_ablation or run.ablation_request(model).exists()) and not run.settings.study
    ]
    finals = [job for job in waiting[::-1] if job.fit.final and job.fit.model in ready]
    yield finals + [Job(fit, ablation=True) for model in models for fit in run.lacking_ablation(model)]


def attempt(run: Run, job: Job, device: Device) -> None:
    """A model that fails is given up, and the others go on. A full disk stops the run."""
    if run.failure_file(job.fit.model).exists():
        return
    try:
        _do(run, job, device)
    except Exception as error:
        if disk_is_full(error):
            raise
        write_json(run.failure_file(job.fit.model), explain(error))


def disk_is_full(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in DISK_FULL


def explain(error: Exception) -> str:
    """The cause of a failure, for the user."""
    if out_of_memory(error):
        return "The machine ran out of memory. Close other programs and resume, or keep fewer features."
    if isinstance(error, BrokenExecutor):
        return (
            "A training process was ended, most likely for lack of memory. Close other programs and resume."
        )
    if isinstance(error, InputError):
        return str(error)
    traceback.print_exception(error)
    return f"{type(error).__name__}: {str(error).partition(chr(10))[0]} (details are in the run's worker.log)"


@contextmanager
def free_gpu(run: Run, count: int, shares: int = 1) -> Iterator[int]:
    """The number of a GPU that fewer than `shares` other jobs of this run are using, an idle one first."""
    with ExitStack() as held:
        for number in cycle(range(count * shares)):
            with suppress(Timeout):
                held.enter_context(FileLock(run.path / f"gpu-{number}.lock").acquire(timeout=0.05))
                break
        yield number % count


def _do(run: Run, job: Job, device: Device) -> None:
    # Only the processes that train pay for these imports.
    import torch

    from .fitting import run_ablation, run_fit

    work = run_ablation if job.ablation else run_fit

    def work_on(choice: DeviceChoice) -> None:
        if choice == "cpu":
            work(run, job.fit, choice)
        else:
            with free_gpu(run, device.count, device.shares) as number, torch.cuda.device(number):
                work(run, job.fit, choice)

    if job.on_gpu(device):
        on_gpu_or_cpu(work_on)
    else:
        work_on("cpu")
