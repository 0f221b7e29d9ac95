"""The bin, where deleted runs and cohorts wait until the user empties it.

A run's folder moves here whole. Of a cohort only the name does, since runs may still use its folder.
"""

import uuid
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from ..common.errors import InputError
from ..common.wording import listing
from .storage import read_json, workspace, write_json


@dataclass(frozen=True)
class Binned:
    """A deleted run or cohort. `cohort_id` is the cohort that it is, or that it was trained on."""

    kind: Literal["run", "cohort"]
    name: str
    cohort_id: str
    deleted: datetime
    path: Path

    def __str__(self) -> str:
        return f"the {self.kind} '{self.name}'"


def bin_run(folder: Path) -> Binned:
    """Move a run's folder into the bin."""
    target = workspace() / "bin" / "runs" / folder.name
    target.parent.mkdir(parents=True, exist_ok=True)
    folder.rename(target).touch()
    return _run(target)


def bin_cohort(name: str, identity: str) -> Binned:
    """Note in the bin that this name pointed at this cohort."""
    path = workspace() / "bin" / "cohorts" / f"{identity}-{uuid.uuid4().hex[:8]}.json"
    write_json(path, name)
    return _cohort(path)


def list_bin() -> list[Binned]:
    """What is in the bin, the last deleted first."""
    folder = workspace() / "bin"
    items = [*map(_run, folder.glob("runs/[!.]*/")), *map(_cohort, folder.glob("cohorts/[!.]*.json"))]
    return sorted(items, key=lambda item: item.deleted, reverse=True)


def find_in_bin(name: str) -> Binned:
    """The last deleted run or cohort of this name, or the one with this id."""
    items = list_bin()
    for item in items:
        if name.strip() in (item.name, item.path.stem):
            return item
    held = f"It holds {listing(item.name for item in items)}." if items else "It is empty."
    raise InputError(f"The bin has no '{name}'. {held}")


def run_identity(folder: Path) -> tuple[str, str]:
    """A run's name and its cohort's id or, if it is damaged, its folder's name and a blank."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        manifest = read_json(folder / "run.json")
        return str(manifest["name"]), str(manifest["cohort_id"])
    return folder.name, ""


def _run(folder: Path) -> Binned:
    return Binned("run", *run_identity(folder), _changed(folder), folder)


def _cohort(path: Path) -> Binned:
    name = identity = path.stem.partition("-")[0]
    with suppress(ValueError):
        name = read_json(path)
    return Binned("cohort", name, identity, _changed(path), path)


def _changed(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)
