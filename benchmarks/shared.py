"""Timing, and tables as Markdown."""

import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pandas as pd

from core.io.storage import ROOT


def markdown(rows: Iterable[Mapping[str, object]]) -> str:
    table = pd.DataFrame(rows).fillna("")
    lines = [f"| {' | '.join(map(str, row))} |" for row in (table.columns, *table.to_numpy())]
    return "\n".join([lines[0], "|---" * table.shape[1] + "|", *lines[1:]])


def seconds(work: Callable[..., object], *arguments: Any) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def median_seconds(repeats: int, work: Callable[..., object], *arguments: Any) -> float:
    return statistics.median(seconds(work, *arguments) for _ in range(repeats))


def command_seconds(*arguments: object) -> float:
    command = [sys.executable, "-m", "core.cli", *map(str, arguments)]
    return seconds(lambda: subprocess.run(command, cwd=ROOT, capture_output=True, check=True))


def peak_gigabytes() -> float:
    """From Linux's own record: `getrusage` would count the memory of this process's parent."""
    line = next(line for line in Path("/proc/self/status").read_text().splitlines() if "VmHWM" in line)
    return int(line.split()[1]) * 1024 / 1e9


@contextmanager
def empty_workspace() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, SUBTYPER_HOME=home):
        yield Path(home)


def fresh_processes(count: int = 1) -> ProcessPoolExecutor:
    """Each task gets a new process, so that its peak memory is its own."""
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
