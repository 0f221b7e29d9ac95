"""A run's jobs on a Dask cluster. Files travel with the jobs, so no file system has to be shared."""

import tempfile
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import astuple
from pathlib import Path

from ..common.errors import InputError
from ..io.storage import atomically
from ..models.device import find_device
from ..runs.folder import Fit, Run
from ..runs.status import record
from .jobs import Job, attempt, phases

CONNECT_SECONDS = 10
Files = dict[str, bytes]
# Seeds belong to the process, so a worker with several threads still does one job at a time.
_ONE_AT_A_TIME = threading.Lock()


def work_on_cluster(run: Run) -> None:
    from distributed import Client, as_completed

    def task(*arguments: object) -> Files:
        """Sent as code with plain arguments, so that the cluster may have Subtyper under either name."""
        from importlib import import_module, util

        package = "subtyper.core" if util.find_spec("subtyper") else "core"
        return import_module(f"{package}.worker.cluster").do_remotely(*arguments)

    try:
        client = Client(address := run.settings.scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at '{address}'. Check the address, and resume."
        ) from error
    with client, warnings.catch_warnings(action="ignore", category=UserWarning):
        record(run, "running", device=f"cluster at {address}", workers=max(1, len(client.nthreads())))
        # As a task's argument the data stay with the scheduler, which can give them to any worker again.
        shared = client.submit(
            dict,
            _read(run, [*run.cohort_folder.iterdir(), run.path / "run.json", *run.path.glob("*.parquet")]),
            pure=False,
        )
        for jobs in phases(run):
            futures = {
                client.submit(
                    task, shared, _read(run, _needed(run, job)), run.id, astuple(job), pure=False
                ): job
                for job in jobs
            }
            for future in as_completed(futures):
                _keep(run, futures[future], future.result())


def do_remotely(shared: Files, own: Files, run_id: str, plain_job: tuple) -> Files:
    """Do a job in a temporary workspace, and return the files that it wrote."""
    job = Job(Fit(*plain_job[0]), plain_job[1])
    with _ONE_AT_A_TIME, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        for name, content in (shared | own).items():
            Path(home, name).parent.mkdir(parents=True, exist_ok=True)
            Path(home, name).write_bytes(content)
        run = Run.open(Path(home, "runs", run_id))
        attempt(run, job, find_device(run.settings.device))
        written = _read(
            run, [*run.folder(job.fit).glob("*"), run.losses_file(job.fit), run.failure_file(job.fit.model)]
        )
        return {name: content for name, content in written.items() if name not in own}


def _needed(run: Run, job: Job) -> Iterator[Path]:
    if job.ablation:
        yield from (run.folder(job.fit) / name for name in ("model.json", "weights.safetensors"))
    elif job.fit.final:
        yield from (run.folder(fit) / "logits.parquet" for fit in run.folds(job.fit.model))


def _read(run: Run, paths: Iterable[Path]) -> Files:
    return {
        path.relative_to(run.path.parents[1]).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file()
    }


def _keep(run: Run, job: Job, files: Files) -> None:
    """Write only where the job may have written. A new fit's folder appears whole."""
    folder = run.folder(job.fit)
    paths = {run.path.parents[1] / name: content for name, content in files.items()}
    with ExitStack() as finishing:
        if not job.ablation and folder / "fit.json" in paths:
            draft = finishing.enter_context(atomically(folder))
        else:
            draft = folder
        for path, content in paths.items():
            if path.parent == folder or path in (run.losses_file(job.fit), run.failure_file(job.fit.model)):
                with atomically(draft / path.name if path.parent == folder else path) as file:
                    file.write_bytes(content)
