"""Set Subtyper up in `.venv` and open it. Any Python from 3.9 can start this, and it finds the right one.

python run.py              open the app; further options go to Streamlit
python run.py test         run the tests; further options go to pytest
python run.py train ...    any other `subtyper` command
"""

import hashlib
import importlib.util
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
TORCH_BUILDS = "https://download.pytorch.org/whl/"


def main(arguments: list[str]) -> int:
    if sys.platform == "darwin" and platform.machine() == "x86_64":
        sys.exit(
            "PyTorch has no build for Intel Macs, so Subtyper cannot run here. If this Mac has an Apple "
            f"processor, install Python {PYTHON_VERSION} from https://www.python.org/downloads/ and use that."
        )
    if f"{sys.version_info.major}.{sys.version_info.minor}" != PYTHON_VERSION:
        return subprocess.call([*find_python(), str(ROOT / "run.py"), *arguments])
    testing = arguments[:1] == ["test"]
    python = install(testing)
    if testing:
        return subprocess.call([python, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    return subprocess.call([python, "-P", "-m", "subtyper.core.cli", *arguments])


def find_python() -> list[str]:
    """The command that starts the Python in `.python-version`."""
    for command in [f"python{PYTHON_VERSION}"], ["py", f"-{PYTHON_VERSION}"]:
        if _is_right_python(command):
            return command
    sys.exit(
        f"Subtyper needs Python {PYTHON_VERSION}, for which all of its libraries are built, and this is "
        f"{platform.python_version()}. Install {PYTHON_VERSION} from https://www.python.org/downloads/ or "
        f"with `uv python install {PYTHON_VERSION}`, and run this again. Your other Pythons can stay."
    )


def install(testing: bool) -> str:
    """Bring the environment up to date with the requirements, and return its Python."""
    python = str(Path(_folder("scripts"), "python"))
    outdated = not _is_right_python([python])
    if outdated or not shutil.which("pip", path=_folder("scripts")):
        _say(f"Making an environment for Python {PYTHON_VERSION} in {ENVIRONMENT}")
        venv.create(ENVIRONMENT, clear=outdated, with_pip=True, symlinks=sys.platform != "win32")
    wanted = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(wanted + bytes(ROOT)).hexdigest()[:12]}"
    if stamp.exists() and (stamp.read_text() == "test" or not testing):
        return python
    _say("Installing. The first time takes a few minutes.")
    pip = [python, "-m", "pip", "install", "--disable-pip-version-check"]
    if not any(Path(_folder("purelib")).glob("torch-*.dist-info")):
        _borrow_torch()
    if build := cuda_build():
        torch = re.findall(r"(?m)^torch[<>=].*", (ROOT / "requirements.txt").read_text())
        # To pip, a CUDA build is an upgrade of the same release without CUDA.
        upgrade = [*pip, "--upgrade", "--index-url", TORCH_BUILDS + build, *torch]
        if subprocess.call(upgrade, stdout=sys.stderr):
            _say("The build of PyTorch for your graphics card could not be installed. The CPU will train.")
    if subprocess.call([*pip, "--editable", ".[test]" if testing else "."], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed for the reason above. Mend it and run this again.")
    stamp.write_text("test" if testing else "app")
    return python


def cuda_build() -> str:
    """The build of PyTorch that this machine's NVIDIA card needs. It is blank if pip's own will do."""
    answer = _output(["nvidia-smi", "--query-gpu=compute_cap,driver_version", "--format=csv,noheader"])
    if not (card := re.match(r"(\d+\.\d+), (\d+)", answer)):
        return ""
    capability, driver = float(card[1]), int(card[2])
    # CUDA 13 needs capability 7.5 and driver 580. The builds for CUDA 12.6 end at capability 9.
    if capability < 7.5 or (driver < 580 and capability < 10):
        return "cu126"
    return "cu132" if sys.platform == "win32" else ""


def _is_right_python(command: list[str]) -> bool:
    """A name on the PATH proves nothing: pyenv keeps names for versions that it will not start."""
    return _output([*command, "--version"]).startswith(f"Python {PYTHON_VERSION}.")


def _output(command: list[str]) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return ""


def _borrow_torch() -> None:
    """Let the environment see this Python's torch, which may be the build that suits the user's GPU.

    The environment's own packages come first, and pip changes nothing outside it.
    """
    found = importlib.util.find_spec("torch")
    if found and found.origin:
        Path(_folder("purelib"), "borrowed-torch.pth").write_text(str(Path(found.origin).parents[1]))


def _folder(name: str) -> str:
    return sysconfig.get_path(name, "venv", vars={"base": ENVIRONMENT, "platbase": ENVIRONMENT})


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
