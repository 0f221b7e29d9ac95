"""A worker that loads PyTorch before its run is started. This file itself must load quickly."""

import atexit
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

from ..io.storage import module_process, workspace

if TYPE_CHECKING:
    from ..runs.folder import Run

IDLE_SECONDS = 240
_waiting: dict[Path, subprocess.Popen[bytes]] = {}
_turn = threading.RLock()


def warm_up() -> None:
    """Have a worker wait for the next run. It leaves when idle, or when this process ends."""
    with _turn:
        if (worker := _waiting.get(workspace())) is None or worker.poll() is not None:
            dismiss()
            _waiting[workspace()] = detached("core.worker.main", waits=True)


def hand_over(run: Run) -> subprocess.Popen[bytes] | None:
    """Give the run to the waiting worker and return it, if there is one."""
    with _turn:
        if (worker := _waiting.pop(run.path.parents[1], None)) is None:
            return None
    return worker if _tell(worker, bytes(run.path)) else None


@atexit.register
def dismiss() -> None:
    with _turn:
        while _waiting:
            _tell(_waiting.popitem()[1], b"")


def detached(
    module: str, *arguments: str, log: IO[bytes] | None = None, waits: bool = False
) -> subprocess.Popen[bytes]:
    """Start one of our modules in a process that outlives this one. One that `waits` is written to later."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    process = subprocess.Popen(
        **module_process(module, *arguments),
        stdin=subprocess.PIPE if waits else subprocess.DEVNULL,
        stdout=log or subprocess.DEVNULL,
        stderr=log or subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
    )
    threading.Thread(target=process.wait, daemon=True).start()  # Leaves no zombie in a long-lived app.
    return process


def _tell(worker: subprocess.Popen[bytes], message: bytes) -> bool:
    """Whether the worker was still there to hear it."""
    assert worker.stdin is not None
    with suppress(OSError), worker.stdin:
        worker.stdin.write(message)
        worker.stdin.flush()
        return True
    return False
