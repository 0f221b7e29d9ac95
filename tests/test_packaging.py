import ast
import shutil
import subprocess
import sys
import tomllib
import zipfile

from core.storage import ROOT

ORDER = [
    "errors",
    "settings",
    "csv_text",
    "storage",
    "bin",
    "files",
    "downloads",
    "knowledge",
    "cohort",
    "importing",
    "evaluation",
    "models",
    "explain",
    "runs",
    "prediction",
    "figures",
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
        "data/README.md",
        "data/tcga_brca/LICENSE",
    ):
        assert (site / "subtyper" / name).exists()
    assert "subtyper = subtyper.core.cli:main" in next(site.glob("*/entry_points.txt")).read_text()
    monkeypatch.setenv("PYTHONPATH", str(site))
    train = ["train", "tcga-brca", "--name", "wheel", "--model", "stack", "--folds", "2"]
    assert "stack,accuracy,0." in python("-m", "subtyper.core.cli", *train, cwd=tmp_path)


def test_imports_run_one_way_and_core_has_no_streamlit():
    for path in (ROOT / "core").rglob("*.py"):
        parts = path.relative_to(ROOT / "core").with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts) and node.module:
                assert ORDER.index(node.module.split(".")[0]) <= ORDER.index(parts[0]), path
            elif isinstance(node, ast.Import | ast.ImportFrom) and parts[0] != "cli":
                assert "streamlit" not in ast.unparse(node), path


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
