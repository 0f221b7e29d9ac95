"""Where things are kept, and writes that a crash cannot leave half done."""

import json
import os
import re
import shutil
import sys
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import platformdirs
from safetensors import SafetensorError

from ..common.errors import DamageError, InputError, out_of_memory

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "data"
FORMAT_VERSION = 1
LONGEST_NAME = 80


def workspace() -> Path:
    """The folder that holds the user's cohorts and runs."""
    home = os.environ.get("SUBTYPER_HOME") or platformdirs.user_data_dir("subtyper", False)
    return Path(home).expanduser().resolve()


def module_process(module: str, *arguments: str) -> dict[str, Any]:
    """The arguments of `subprocess.Popen` that run one of our modules, from this copy of Subtyper."""
    command = [sys.executable, "-m", module, *arguments]
    return {"args": command, "cwd": ROOT, "env": os.environ | {"PYTHONSAFEPATH": ""}}


def check_name(name: str, what: str) -> str:
    """Return the name of a run or cohort, trimmed. Any printable text will do."""
    name = name.strip()
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise InputError(f"A {what} needs a name of 1 to {LONGEST_NAME} printable characters.")
    return name


def unused_name(name: str, taken: Collection[str]) -> str:
    """The name or, if it is taken, the first of "name (2)", "name (3)" and so on that is not."""
    numbered = (f"{name[: LONGEST_NAME - 8]} ({number})" for number in count(2))
    return name if name not in taken else next(each for each in numbered if each not in taken)


def slug(text: str) -> str:
    """A hint of the text that is safe in a file name on every platform."""
    return re.sub(r"[^a-z0-9]+", "-", text.lower())[:40].strip("-") or "unnamed"


@contextmanager
def atomically(target: Path) -> Iterator[Path]:
    """Yield a hidden path to make a file or folder at; it becomes `target` only once complete."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".draft-{uuid.uuid4().hex[:12]}")
    try:
        yield draft
        draft.replace(target)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)


def remove_folder(folder: Path) -> None:
    """Remove the folder if it is there. It is hidden first, so that nobody finds it half removed."""
    if folder.exists():
        shutil.rmtree(folder.rename(folder.with_name(f".draft-{uuid.uuid4().hex[:12]}")))


def write_json(path: Path, content: Any) -> None:
    with atomically(path) as draft:
        draft.write_text(json.dumps(content, indent=1), encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


@contextmanager
def if_damaged(message: str) -> Iterator[None]:
    """Raise this message should the stored files that are read here be missing, cut short or garbled."""
    try:
        yield
    except (OSError, EOFError, ValueError, KeyError, TypeError, SafetensorError) as error:
        intact = isinstance(error, InputError | PermissionError) and not isinstance(error, DamageError)
        if intact or out_of_memory(error):
            raise
        raise DamageError(message) from error


def read_manifest(path: Path) -> dict[str, Any]:
    """Read the file that describes a stored run or cohort, if this version understands it."""
    with if_damaged(f"The folder {path.parent} is damaged: cannot read {path.name}."):
        manifest: dict[str, Any] = read_json(path)
        if manifest["format"] > FORMAT_VERSION:
            raise InputError(f"The folder {path.parent} was written by a newer Subtyper. Upgrade to open it.")
    return manifest
