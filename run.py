"""Set Subtyper up in `.venv` and open it. Needs nothing but Python 3.11 or newer.

python run.py              open the app; further options go to Streamlit
python run.py test         run the tests; further options go to pytest
python run.py train ...    any other `subtyper` command
"""

import hashlib
import importlib.util
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
TESTED_TORCH = "torch==2.13.0"


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this script is where an older Python has to be told)
        sys.exit("Subtyper needs Python 3.11 or newer.")
    testing = arguments[:1] == ["test"]
    python = install(testing)
    if testing:
        return subprocess.call([python, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    return subprocess.call([python, "-P", "-m", "subtyper.core.cli", *arguments])


def install(testing: bool) -> str:
    """Bring the environment up to date with the requirements, and return its Python."""
    python = shutil.which("python", path=_folder("scripts"))
    if not (python and shutil.which("pip", path=_folder("scripts"))):
        _say(f"Making an environment in {ENVIRONMENT}")
        venv.create(ENVIRONMENT, with_pip=True, symlinks=sys.platform != "win32")
        python = str(shutil.which("python", path=_folder("scripts")))
    wanted = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(wanted + bytes(ROOT)).hexdigest()[:12]}"
    if stamp.exists() and (stamp.read_text() == "test" or not testing):
        return python
    _say("Installing. The first time takes a few minutes.")
    pip = [python, "-m", "pip", "install", "--disable-pip-version-check"]
    if not any(Path(_folder("purelib")).glob("torch-*.dist-info")) and not _borrow_torch():
        # If that release has no build for this platform, the requirements' range finds another.
        subprocess.call([*pip, TESTED_TORCH], stdout=sys.stderr)
    if subprocess.call([*pip, "--editable", ".[test]" if testing else "."], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed for the reason above. Mend it and run this again.")
    stamp.write_text("test" if testing else "app")
    return python


def _borrow_torch() -> bool:
    """Let the environment see this Python's torch, which may be the build that suits the user's GPU.

    The environment's own packages come first, and pip changes nothing outside it.
    """
    found = importlib.util.find_spec("torch")
    if not (found and found.origin):
        return False
    Path(_folder("purelib"), "borrowed-torch.pth").write_text(str(Path(found.origin).parents[1]))
    return True


def _folder(name: str) -> str:
    return sysconfig.get_path(name, "venv", vars={"base": ENVIRONMENT, "platbase": ENVIRONMENT})


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
