import ast
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.util import resolve_name

import pytest

from core.io.storage import ROOT

# Each may import those before it. docs/architecture.md gives the same order.
ORDER = [
    "common",
    "io",
    "knowledge",
    "kinds",
    "cohort",
    "importing",
    "evaluation",
    "models",
    "explain",
    "runs",
    "prediction",
    "worker",
    "results",
    "figures",
    "reporting",
    "api",
    "cli",
]


def python(*arguments, cwd=ROOT):
    done = subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True, check=False)
    assert not done.returncode, done.stderr
    return done.stdout


def test_the_list_of_packages_matches_the_tree():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {
        path.parent.relative_to(ROOT) for top in ("core", "pages") for path in (ROOT / top).rglob("*.py")
    }
    assert set(listed) == {"subtyper", *(".".join(["subtyper", *folder.parts]) for folder in folders)}


@pytest.mark.slow
def test_a_wheel_holds_the_app_and_trains_outside_the_checkout(tmp_path, monkeypatch):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".venv", ".git", "build", "*.egg-info", "*cache*")
    )
    python("-c", "from setuptools import build_meta; build_meta.build_wheel('..')", cwd=source)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    for name in (
        "app.py",
        ".streamlit/config.toml",
        "pages/icon.svg",
        "pages/style.css",
        "pages/browser.js",
        "data/README.md",
        "data/tcga_brca/LICENSE",
    ):
        assert (site / "subtyper" / name).exists()
    assert "subtyper = subtyper.core.cli:main" in next(site.glob("*/entry_points.txt")).read_text()
    monkeypatch.setenv("PYTHONPATH", str(site))
    train = ["train", "tcga-brca", "--name", "wheel", "--model", "stack", "--folds", "2"]
    assert "stack,accuracy,0." in python("-m", "subtyper.core.cli", *train, cwd=tmp_path)


def imports(folder):
    """Each file's own module, and each name that it imports, both in full."""
    for path in (ROOT / folder).rglob("*.py"):
        own = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                start = resolve_name("." * node.level + (node.module or ""), ".".join(own[:-1]))
                yield from ((own, (*start.split("."), name.name)) for name in node.names)
            elif isinstance(node, ast.Import):
                yield from ((own, tuple(name.name.split("."))) for name in node.names)


def test_imports_run_one_way_and_core_has_no_streamlit():
    assert {path.stem for path in (ROOT / "core").glob("[!_]*")} == set(ORDER)
    for own, used in imports("core"):
        assert used[0] not in ("pages", "subtyper")
        assert used[0] != "streamlit" or own[1] == "cli", own
        if used[0] == "core":
            assert ORDER.index(used[1]) <= ORDER.index(own[1]), (own, used)
        if used[:3] == ("core", "importing", "formats"):
            assert own[2] in ("formats", "reading", "folders", "joining", "proposals", "catalogue"), (
                own,
                used,
            )


def test_a_view_uses_only_shared_widgets_and_its_own_pages_views():
    for own, used in imports("pages"):
        if used[:2] == ("pages", "views"):
            assert used[2] == (own[2] if own[1] == "views" else own[1]), (own, used)


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The checkout under the name that it has once installed, seen from another folder."""
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "subtyper").symlink_to(ROOT)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))


@pytest.mark.parametrize("first", ["subtyper.core", "core"])
def test_both_names_give_the_same_classes(installed, tmp_path, first):
    script = (
        f"import {first}.runs.folder; from subtyper.core.runs.folder import Run; from subtyper.core import "
        "api;import core.api, core.runs.folder; print(api is core.api, Run is core.runs.folder.Run, "
        "Run.__module__)"
    )
    assert python("-c", script, cwd=ROOT if first == "core" else tmp_path) == "True True core.runs.folder\n"


def test_a_program_keeps_a_core_of_its_own(installed, tmp_path):
    (tmp_path / "core.py").write_text("MINE = 1")
    script = "from subtyper.core import api; import core; print(core.MINE, api.list_bin())"
    assert python("-c", script, cwd=tmp_path) == "1 []\n"


READER = """
import sys, threading
from streamlit.testing.v1 import AppTest
from core.cli import main

for table in "metrics", "biomarkers", "subnetwork":
    assert not main(["export", "example", table])
main(["models"])
test = AppTest.from_string("import app; app.main()", default_timeout=120)
test.session_state["run"] = "example"  # Other tests add runs to this workspace.
test.run()
for page in "data", "runs", "reliability", "biomarkers", "what_if":
    assert test.switch_page(f"{sys.argv[1]}/pages/{page}.py").run().get("plotly_chart")
for thread in threading.enumerate():
    if "quietly" in thread.name:
        thread.join()
print("torch" in sys.modules)
"""


def test_reading_a_run_needs_no_torch(run):
    assert python("-c", READER, ROOT).splitlines()[-1] == "False"
