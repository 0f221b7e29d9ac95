"""`run.py`, with stand-ins for the programs that it calls."""

import shutil
import subprocess
import sys

import pytest

import run as script
from core.io.storage import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")
THIS_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


def program(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def started_by_another_python(folder):
    shutil.copy(ROOT / "run.py", folder)
    (folder / ".python-version").write_text("3.99\n")
    command = [sys.executable, folder / "run.py", "runs"]
    return subprocess.run(command, env={"PATH": folder}, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("name", ["python3.99", "py"])
def test_another_python_hands_over_to_the_right_one(tmp_path, name):
    program(tmp_path / "python3.99", "exit 127")  # As pyenv does for a version that is not switched on.
    program(tmp_path / name, 'case "$*" in *--version) echo Python 3.99.1;; *) echo "$*"; exit 7;; esac')
    done = started_by_another_python(tmp_path)
    assert done.stdout.endswith("run.py runs\n")
    assert done.returncode == 7


def test_without_the_right_python_it_says_how_to_get_it_and_installs_nothing(tmp_path):
    done = started_by_another_python(tmp_path)
    assert done.returncode
    assert "Install 3.99 from https://www.python.org" in done.stderr
    assert not (tmp_path / ".venv").exists()


def test_an_intel_mac_is_told_at_once(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(script.platform, "machine", lambda: "x86_64")
    with pytest.raises(SystemExit, match="no build for Intel Macs"):
        script.main([])


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """The commands that would have installed something, into an environment in `tmp_path`."""
    commands = []
    monkeypatch.setattr(script, "ENVIRONMENT", tmp_path / ".venv")
    monkeypatch.setattr(script, "PYTHON_VERSION", THIS_PYTHON)
    monkeypatch.setattr(subprocess, "call", lambda command, **_: commands.append(" ".join(command)))
    return commands


def test_an_environment_of_another_python_is_made_anew_and_then_kept(tmp_path, installs, monkeypatch):
    monkeypatch.setattr(script, "cuda_build", lambda: "")
    for name in "python", "pip", "left-over":
        program(tmp_path / ".venv" / "bin" / name, "echo Python 3.11.9")
    python = script.install(testing=False)
    assert subprocess.check_output([python, "--version"], text=True).startswith(f"Python {THIS_PYTHON}.")
    assert not (tmp_path / ".venv" / "bin" / "left-over").exists()
    script.install(testing=False)
    assert len(installs) == 1


def test_a_cuda_build_is_installed_first_and_within_the_requirements(installs, monkeypatch):
    monkeypatch.setattr(script, "cuda_build", lambda: "cu132")
    script.install(testing=False)
    index, requirement = installs[0].split()[-2:]
    assert index == "https://download.pytorch.org/whl/cu132"
    assert requirement.startswith("torch>=")
    assert requirement in (ROOT / "requirements.txt").read_text().splitlines()


@pytest.mark.parametrize(
    ("system", "answer", "build"),
    [
        ("win32", "echo 8.9, 591.44", "cu132"),
        ("win32", "echo 8.6, 560.94", "cu126"),
        ("win32", "exit 9", ""),
        ("linux", "echo 8.9, 590.48.01", ""),
        ("linux", "echo 6.1, 580.95.05", "cu126"),
    ],
)
def test_the_build_of_torch_follows_the_card(tmp_path, monkeypatch, system, answer, build):
    program(tmp_path / "nvidia-smi", answer)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "platform", system)
    assert script.cuda_build() == build
