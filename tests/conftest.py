import os
import shutil
import threading
from pathlib import Path

import pytest
import torch
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from core.cohort.store import save_cohort
from core.models.registry import MAIN_MODELS, MODELS
from core.runs.folder import list_runs, open_run
from core.runs.settings import RunSettings
from core.runs.status import cancel
from core.worker import control, standby
from tests.host import Host
from tests.synthetic import QUICK, synthetic

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=25,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# On tensors this small, threads only wait for each other.
torch.set_num_threads(1)
threadpool_limits(1)


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """Every test starts in an empty workspace, and leaves no worker behind in it."""
    home = tmp_path / "workspace"
    monkeypatch.setenv("SUBTYPER_HOME", str(home))
    yield home
    monkeypatch.setenv("SUBTYPER_HOME", str(home))
    for run in list_runs()[0]:
        cancel(run)
    standby.dismiss()


@pytest.fixture(scope="session")
def cohort():
    return synthetic()


@pytest.fixture(scope="session")
def _trained(tmp_path_factory, cohort):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUBTYPER_HOME", str(tmp_path_factory.mktemp("trained")))
        save_cohort(cohort, "small")
        # Under this name the app does not start its own example run.
        return control.train(control.EXAMPLE_RUN, RunSettings(cohort="small", folds=3, parameters=QUICK))


@pytest.fixture
def run(_trained, workspace, monkeypatch):
    """A finished run of all models, in a workspace that tests share."""
    monkeypatch.setenv("SUBTYPER_HOME", str(_trained.path.parents[1]))
    return _trained


@pytest.fixture
def own_copy(run, workspace, monkeypatch):
    """The shared run alone, in a workspace that the test may change."""
    for folder in run.path, run.cohort_folder.parent:
        shutil.copytree(folder, workspace / folder.relative_to(run.path.parents[1]))
    monkeypatch.setenv("SUBTYPER_HOME", str(workspace))
    return open_run(run.name)


@pytest.fixture
def reference():
    if not (folder := os.environ.get("SUBTYPER_REFERENCE")):
        pytest.skip("SUBTYPER_REFERENCE does not name a folder of third-party files")
    return Path(folder)


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("core.io.downloads.PAUSES", (0, 0, 0))
    with Host(monkeypatch) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def pytest_collection_modifyitems(items):
    """Beside those marked slow: tests that need one of these fixtures, and comparators' turns at a check."""
    slow_fixtures = {"_trained", "_planted", "browser_page", "reference"}
    for item in items:
        values = item.callspec.params.values() if hasattr(item, "callspec") else ()
        comparator = any(isinstance(value, str) and value in MODELS.keys() - MAIN_MODELS for value in values)
        if comparator or slow_fixtures & set(item.fixturenames):
            item.add_marker("slow")
