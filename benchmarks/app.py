"""The first start in an empty workspace, and then each view of the example."""

import statistics
import time
from collections.abc import Iterator

from playwright.sync_api import Page

from core.runs.folder import open_run
from core.worker import control

from .browser import served, views
from .shared import empty_workspace

QUICK = 1.0


def app() -> Iterator[dict[str, str]]:
    with empty_workspace(), served() as (page, address, starting):
        rows = {"Starting the server": starting, **dict(_first_start(page, address))}
        times = views(page)
    quick = [taken for taken in times.values() if taken <= QUICK]
    rows[f"Median of the {len(quick)} views that answer within a second"] = statistics.median(quick)
    rows |= {name: taken for name, taken in times.items() if taken > QUICK}
    yield from ({"What": what, "Time": f"{taken:.1f} s"} for what, taken in rows.items())


def _first_start(page: Page, address: str) -> Iterator[tuple[str, float]]:
    started = time.perf_counter()
    page.goto(address)
    for what, text in (
        ("First page, in an empty workspace", "subtypes be told apart"),
        ("First results", "of unseen patients"),
    ):
        page.get_by_text(text).first.wait_for()
        yield what, time.perf_counter() - started
    page.goto("about:blank")
    control.wait(open_run(control.EXAMPLE_RUN))
    yield "The example run, complete", time.perf_counter() - started
    started = time.perf_counter()
    page.goto(address)
    page.get_by_text("of unseen patients").wait_for()
    yield "First page, on the stored run", time.perf_counter() - started
    time.sleep(1)
