"""The app in headless Chromium, and the time that each of its views takes."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from playwright.sync_api import Page, sync_playwright

from core.io.storage import ROOT

PAGES = ("Data", "Runs", "Reliability", "Biomarkers", "What if", "Panel", "Predict")
READING_SECONDS = 1
# Settles once the script has started and ended again. It is set up before the click that starts the script.
_WATCH = """() => { const app = document.querySelector('[data-testid=stApp]');
    window.ran = new Promise(done => { setTimeout(done, 30000);
        new MutationObserver(() => app.dataset.testScriptState === 'notRunning' && done())
            .observe(app, {attributeFilter: ['data-test-script-state']}) }) }"""


@contextmanager
def served() -> Iterator[tuple[Page, str, float]]:
    """A browser's page, the app's address, and the seconds that its server took to start."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "core.cli", "--server.port", str(port), "--server.headless", "true"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(300_000)
        started = time.perf_counter()
        with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout
                next(line for line in server.stdout if b"URL" in line)
                yield page, f"http://127.0.0.1:{port}", time.perf_counter() - started
            finally:
                server.kill()


def views(page: Page) -> dict[str, float]:
    """Each page and tab the first time that it is opened, and a slider that runs the models."""
    times = {}
    for name in PAGES:
        times[name] = _after(page, page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click)
        for tab in page.get_by_role("tab").all_inner_texts()[:0:-1] if name != "Data" else ():
            found = page.get_by_role("tab", name=tab, exact=True)
            if found.count() and found.get_attribute("aria-selected") != "true":
                times[f"{name}: {tab}"] = _after(page, found.click)
        for move in ("first", "second") if name == "What if" else ():
            press = partial(page.get_by_role("slider").first.press, "ArrowRight")
            times[f"{name}: a slider's {move} move"] = _after(page, press)
    return times


def _after(page: Page, click: Callable[[], None]) -> float:
    time.sleep(READING_SECONDS)
    page.evaluate(_WATCH)
    started = time.perf_counter()
    click()
    page.evaluate("window.ran")
    return time.perf_counter() - started
