"""Every feature through the command line, Python and the pages, on a small cohort and a large one."""

import os
import statistics
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pandas as pd

from core import api
from core.cohort.cohort import Cohort
from core.common.errors import InputError
from core.common.settings import options_of
from core.results.tables import TABLES

from .browser import served, views
from .cohorts import enlarged
from .shared import command_seconds, empty_workspace, fresh_processes, seconds

RUN = "example"


def features() -> Iterator[dict[str, str]]:
    whole = api.load_cohort("tcga-brca")
    some = {name: layer.values.columns[::10].tolist() for name, layer in whole.layers.items()}
    columns = {}
    for cohort in whole.take(whole.ids[::4]).with_features(some), enlarged(whole, 4, 4):
        size = f"{len(cohort):,} × {sum(layer.values.shape[1] for layer in cohort.layers.values()):,}"
        with empty_workspace() as folder:
            columns[size] = {name: f"{taken:.1f} s" for name, taken in _commands(cohort, folder)}
            with fresh_processes() as fresh:
                columns[size] |= _summed_up("Python's tables", fresh.submit(_tables).result())
            with served() as (page, address, _):
                page.goto(address)
                page.get_by_text("of unseen patients").wait_for()
                columns[size] |= _summed_up("The app's views", views(page))
    yield from pd.DataFrame(columns).reset_index(names="Samples × features").to_dict("records")


def _commands(cohort: Cohort, folder: Path) -> Iterator[tuple[str, float]]:
    for name, layer in cohort.layers.items():
        layer.values.round(3).to_csv(folder / f"{name}.csv")
    cohort.samples.to_csv(folder / "sheet.csv")
    cohort.layers["mrna"].values[:1].to_csv(folder / "one.csv")
    os.sync()
    layers = [f"--layer={name}={folder / name}.csv" for name in cohort.layers]
    commands: dict[str, list[object]] = {
        "`import`": ["import", "own", *layers, "--labels", folder / "sheet.csv"],
        "`train`, the main models on two folds": ["train", "own", "--name", RUN, "--folds", 2],
        "`export metrics`": ["export", RUN, "metrics"],
        "`export biomarkers`": ["export", RUN, "biomarkers"],
        "`predict`, one patient": ["predict", RUN, f"--layer=mrna={folder / 'one.csv'}"],
        "`predict`, every patient": ["predict", RUN, *layers],
        "`report`": ["report", RUN, "--output", folder / "report.html"],
        "`pack --with-cohort`": ["pack", RUN, "--with-cohort", "--output", folder / "run.zip"],
    }
    for name, arguments in commands.items():
        yield name, command_seconds(*arguments)


def _tables() -> dict[str, float]:
    """Each table of the stack in turn, in one process that starts without PyTorch."""
    run, times = api.open_run(RUN), {}
    asked = {"sample": run.cohort().ids[0], "without": ("mrna",)}
    for name, table in TABLES.items():
        query = {key: value for key, value in asked.items() if key in options_of(table)}
        query["models"] = [] if name.startswith(("subnetwork", "comparisons")) else ["stack"]
        with suppress(InputError):  # Such as drugs, which need a download.
            times[f"`{name}`"] = seconds(lambda: api.table(run, name, **query))  # noqa: B023 (called at once)
    return times


def _summed_up(what: str, times: dict[str, float]) -> dict[str, str]:
    slowest = sorted(times, key=times.__getitem__, reverse=True)[:3]
    return {
        f"{what}, median": f"{statistics.median(times.values()):.2f} s",
        f"{what}, the slowest": "; ".join(f"{name} {times[name]:.1f} s" for name in slowest),
    }
