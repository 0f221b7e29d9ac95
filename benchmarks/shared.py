"""Timing, and tables as Markdown."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import pandas as pd


def markdown(rows: Iterable[Mapping[str, object]]) -> str:
    table = pd.DataFrame(rows).fillna("")
    lines = [f"| {' | '.join(map(str, row))} |" for row in (table.columns, *table.to_numpy())]
    return "\n".join([lines[0], "|---" * table.shape[1] + "|", *lines[1:]])


def seconds(work: Callable[..., object], *arguments: Any) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def peak_gigabytes() -> float:
    return (
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    )


def fresh_processes(count: int = 1) -> ProcessPoolExecutor:
    """Each task gets a new process, so that its peak memory is its own."""
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
