"""The small jobs, which are mostly start-up, and the stack against the R tools."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import pandas as pd
import torch
from threadpoolctl import threadpool_limits

from core import api
from core.cohort.store import save_cohort
from core.models.registry import estimator

from .browser import served
from .panel import cohort_of, panel_folder, tasks
from .shared import command_seconds, empty_workspace, median_seconds

TASK, REPEATS, READING_SECONDS = "mixomics", 5, 8


def small_jobs() -> Iterator[dict[str, str]]:
    cohort, names = cohort_of(panel_folder(), TASK), map(str, count())
    unit = median_seconds(REPEATS, subprocess.check_call, [sys.executable, "-c", "import torch"])
    with empty_workspace() as folder:
        save_cohort(cohort, "own")
        cohort.layers["mrna"].values[:1].to_csv(one := folder / "one.csv")
        api.train("own", "example", models=("svm",))
        jobs = {
            "`train --model stack`": lambda: command_seconds(
                "train", "own", "--name", next(names), "--model", "stack"
            ),
            "`predict`, one patient": lambda: command_seconds("predict", "0", f"--layer=mrna={one}"),
            "`report`, of a comparator": lambda: command_seconds(
                "report", "example", "--output", folder / "report.html"
            ),
        }
        times = {name: median_seconds(REPEATS, job) for name, job in jobs.items()}
        times["In the app, from Start to the first result"] = _start_to_result()
    for name, taken in times.items():
        yield {"Work": name, "Time": f"{taken:.1f} s", "In units of `import torch`": f"{taken / unit:.1f}"}


def _start_to_result() -> float:
    with served() as (page, address, _):
        page.goto(f"{address}/runs?runs-tab=New+run")
        page.get_by_role("combobox", name="Cohort").click()
        page.get_by_role("option", name="own", exact=True).click()
        time.sleep(READING_SECONDS)
        started = time.perf_counter()
        page.get_by_role("button", name="Start training").click()
        page.wait_for_function("document.body.innerText.includes('of unseen patients')", polling=50)
        taken = time.perf_counter() - started
    api.delete_run(api.open_run("run 1"))
    return taken


def against_r() -> Iterator[dict[str, str]]:
    """Processor seconds on one core, to fit and call every fold of the ten tasks. It needs `Rscript`."""
    panel, stack, ours = panel_folder(), estimator("stack"), 0.0
    torch.set_num_threads(1)
    with threadpool_limits(1):
        for task in tasks(panel)["task"].unique():
            cohort = cohort_of(panel, task)
            for _, test in cohort.samples.groupby("fold"):
                training, started = cohort.take(cohort.ids.difference(test.index)), time.process_time()
                stack(device="cpu").fit(training).predict(cohort.take(test.index))
                ours += time.process_time() - started
    with tempfile.TemporaryDirectory() as folder:
        command = ["Rscript", *map(str, (panel / "peers.R", panel, calls := Path(folder, "calls.tsv")))]
        subprocess.run(command, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}, check=True)
        rows = pd.read_csv(calls, sep="\t")
    # Each call repeats the seconds of its fit, and one fit's calls are consecutive.
    fits = rows[(rows[["task", "model"]] != rows[["task", "model"]].shift()).any(axis=1)]
    yield {"Tool": "Stack", "Time": f"{ours:.0f} s", "Against the stack": ""}
    for tool, taken in fits.groupby("model")["seconds"].sum().sort_values().items():
        yield {"Tool": str(tool), "Time": f"{taken:.0f} s", "Against the stack": f"{taken / ours:.1f}×"}
