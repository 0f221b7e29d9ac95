import os
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import dataclass

import pytest
from playwright.sync_api import expect, sync_playwright

from core.io.storage import ROOT

PATIENCE = 180


@dataclass
class Server:
    address: str
    process: subprocess.Popen


@pytest.fixture
def browser_page():
    """A page in headless Chromium. Requests to other hosts are stopped, and fail the test."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        stop = pytest.fail if os.environ.get("SUBTYPER_REQUIRE_BROWSER") else pytest.skip
        stop("Chromium is not on the PATH")
    expect.set_options(timeout=PATIENCE * 1000)
    outside = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        context = browser.new_context(viewport={"width": 1400, "height": 1600})
        context.set_default_timeout(PATIENCE * 1000)
        context.route(
            lambda url: not url.startswith(("http://127.0.0.1:", "blob:", "data:")),
            lambda route: (outside.append(route.request.url), route.abort()),
        )
        yield context.new_page()
        browser.close()
    assert not outside


@pytest.fixture
def serve(tmp_path):
    """Start the app as a user would, from outside the checkout, on the workspace of the moment."""
    processes = []

    def start():
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        options = ["--server.port", str(port), "--server.headless", "true"]
        process = subprocess.Popen(
            [sys.executable, "-m", "streamlit", "run", ROOT / "app.py", *options], cwd=tmp_path
        )
        processes.append(process)
        for _ in range(PATIENCE * 10):
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", port)) or process.poll() is not None:
                    break
            time.sleep(0.1)
        return Server(f"http://127.0.0.1:{port}", process)

    yield start
    for process in processes:
        process.kill()
        process.wait()
