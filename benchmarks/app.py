"""The first start in an empty workspace, then each page and tab in headless Chromium, and some commands."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

from playwright.sync_api import Page, sync_playwright

from core.cohort.store import load_cohort
from core.runs import control
from core.runs.folder import open_run
from core.storage import ROOT

from .shared import seconds

PAGES = ("Data", "Runs", "Reliability", "Biomarkers", "What if", "Predict")
QUICK = 1.0
# Settles once the script has started and ended again. It is set up before the click that starts the script.
_WATCH = """() => { const app = document.querySelector('[data-testid=stApp]');
    window.ran = new Promise(done => { setTimeout(done, 30000);
        new MutationObserver(() => app.dataset.testScriptState === 'notRunning' && done())
            .observe(app, {attributeFilter: ['data-test-script-state']}) }) }"""


def app() -> Iterator[dict[str, str]]:
    with (
        tempfile.TemporaryDirectory() as home,
        patch.dict(os.environ, SUBTYPER_HOME=home),
        sync_playwright() as playwright,
    ):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        options = ["--server.port", str(port), "--server.headless", "true"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(300_000)
        started = time.perf_counter()
        server = subprocess.Popen(
            [sys.executable, "-m", "core.cli", *options], cwd=ROOT, stdout=subprocess.PIPE
        )
        try:
            assert server.stdout
            next(line for line in server.stdout if b"URL" in line)
            for what, taken in (
                ("Starting the server", time.perf_counter() - started),
                *_first_start(page, f"http://127.0.0.1:{port}"),
                *_views(page),
                *_commands(Path(home)),
            ):
                yield {"What": what, "Time": f"{taken:.1f} s"}
        finally:
            server.kill()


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


def _views(page: Page) -> Iterator[tuple[str, float]]:
    """Each view the first time that it is opened. The quick ones are summed up."""
    times = {}
    for name in PAGES:
        times[name] = _after(page, page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click)
        for tab in page.get_by_role("tab").all_inner_texts()[:0:-1] if name != "Data" else ():
            if (found := page.get_by_role("tab", name=tab, exact=True)).count() and found.get_attribute(
                "aria-selected"
            ) != "true":
                times[f"{name}: {tab}"] = _after(page, found.click)
        if name == "What if":
            slider = page.get_by_role("slider").first
            times["What if: the first control that runs the models"] = _after(
                page, partial(slider.press, "ArrowRight")
            )
            times["What if: the same again"] = _after(page, partial(slider.press, "ArrowRight"))
    quick = sorted(taken for taken in times.values() if taken <= QUICK)
    yield (
        f"Median of the {len(quick)} pages, tabs and controls that answer within a second",
        quick[len(quick) // 2],
    )
    yield from ((name, taken) for name, taken in times.items() if taken > QUICK)


def _after(page: Page, click: Callable[[], None]) -> float:
    page.evaluate(_WATCH)
    taken = seconds(lambda: (click(), page.evaluate("window.ran")))  # type: ignore[func-returns-value]
    time.sleep(0.7)
    return taken


def _commands(folder: Path) -> Iterator[tuple[str, float]]:
    values = load_cohort("tcga-brca").layers["mrna"].values
    values[:1].to_csv(folder / "one.csv")
    values.to_csv(folder / "all.csv")
    values.iloc[:, ::25].to_csv(folder / "panel.csv")
    commands = {
        "`export example metrics`": ["export", "example", "metrics"],
        "`export example biomarkers`": ["export", "example", "biomarkers"],
        "`predict`, one patient": ["predict", "example", "--layer", f"mrna={folder / 'one.csv'}"],
        "`predict`, 664 patients": ["predict", "example", "--layer", f"mrna={folder / 'all.csv'}"],
        "`predict`, with a refit on 201 genes": [
            "predict",
            "example",
            "--layer",
            f"mrna={folder / 'panel.csv'}",
        ],
    }
    for name, arguments in commands.items():
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "core.cli", *arguments], cwd=ROOT, capture_output=True, check=True
        )
        yield name, time.perf_counter() - started
