"""A run as one file, to carry to another machine. docs/storage.md describes it."""

import json
import re
import tempfile
import uuid
import zipfile
from pathlib import Path
from shutil import copytree
from typing import IO

from ..cohort.example import EXAMPLE
from ..cohort.names import bare_name, cohort_names, cohorts_folder, named_ids
from ..cohort.store import cohort_id, identify, open_cohort, read_cohort, save_cohort
from ..common.errors import DamageError, InputError
from ..io.files import check_size, readable, signature
from ..io.storage import FORMAT_VERSION, atomically, check_name, if_damaged, read_manifest, slug, write_json
from .folder import Run, free_name, runs_folder
from .sealing import seal, unseal
from .status import status

_MEMBER = re.compile(r"(runs|cohorts)(/[a-z0-9][\w-]*)+\.(json|jsonl|parquet|npy|safetensors)", re.ASCII)
_LABEL, _SEALED = "seal.json", "run.sealed"


def pack(run: Run, target: Path | IO[bytes], *, with_cohort: bool = False) -> None:
    """With the cohort, anyone can read the file. Without it, the file is sealed to those who have it."""
    if status(run).active:
        raise InputError(f"The run '{run.name}' is still training. Wait for its end, or cancel it.")
    cohort = open_cohort(run.cohort_folder)
    if with_cohort:
        _archive(run, [run.path, run.cohort_folder], target)
        return
    label = {"format": FORMAT_VERSION, "cohort_id": run.cohort_id}
    with tempfile.TemporaryFile() as plain, zipfile.ZipFile(target, "w") as archive:
        _archive(run, [run.path], plain)
        plain.seek(0)
        archive.writestr(_LABEL, json.dumps(label | {"example": run.settings.cohort == EXAMPLE}))
        with archive.open(_SEALED, "w", force_zip64=True) as sealed:
            seal(plain, sealed, cohort)


def pack_notice(*, with_cohort: bool) -> str:
    """Who can read a pack."""
    if with_cohort:
        return "It holds the samples' names, labels and measurements. Share it only as you would the cohort."
    return "It is sealed: only a Subtyper that already has the same cohort can open it."


def unpack(path: Path, name: str = "") -> Run:
    """Add a packed run to the workspace, under its own name or this one."""
    signature(path)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        _extract(path, Path(home))
        if len(found := list(Path(home).glob("runs/*/run.json"))) != 1:
            raise InputError(f"{path.name} is not a run that Subtyper packed.")
        packed, manifest = Run.open(found[0].parent), read_manifest(found[0])
        with free_name(name := check_name(name or packed.name, "run")):
            _adopt_cohort(packed, path.name)
            # Resuming must not send the cohort to an address that somebody else chose.
            manifest["settings"]["scheduler"] = ""
            write_json(found[0], manifest | {"name": name})
            with atomically(folder := runs_folder() / f"{slug(name)}-{uuid.uuid4().hex[:8]}") as draft:
                copytree(packed.path, draft)
    return Run.open(folder)


def _archive(run: Run, folders: list[Path], target: Path | IO[bytes]) -> None:
    manifest = read_manifest(run.path / "run.json")
    manifest["settings"]["cohort"] = bare_name(run.settings.cohort)
    with zipfile.ZipFile(target, "w") as archive:
        for path in sorted(path for folder in folders for path in folder.rglob("*")):
            name = path.relative_to(run.path.parents[1]).as_posix()
            if path == run.path / "run.json":
                archive.writestr(name, json.dumps(manifest, indent=1))
            elif _MEMBER.fullmatch(name):
                # Arrays and Parquet would shrink by a tenth, and take most of the time.
                archive.write(path, name, zipfile.ZIP_DEFLATED if "json" in path.suffix else None)


def _extract(path: Path, home: Path) -> None:
    def extract(archive: zipfile.ZipFile) -> None:
        check_size(path, sum(item.file_size for item in archive.infolist()))
        archive.extractall(home, [name for name in archive.namelist() if _MEMBER.fullmatch(name)])

    with readable(path), zipfile.ZipFile(path) as archive:
        extract(archive)
        if {_LABEL, _SEALED} <= set(archive.namelist()):
            cohort = read_cohort(_sealed_to(archive, path))
            with archive.open(_SEALED) as sealed, tempfile.TemporaryFile() as plain:
                if not unseal(sealed, plain, cohort):
                    raise DamageError(f"{path.name} is damaged. Pack the run again.")
                with zipfile.ZipFile(plain) as inner:
                    extract(inner)


def _sealed_to(archive: zipfile.ZipFile, path: Path) -> str:
    """The id of the cohort that opens the pack."""
    with if_damaged(f"{path.name} is damaged. Pack the run again."), archive.open(_LABEL) as file:
        label = json.loads(file.read(2**16))
        if label["format"] > FORMAT_VERSION:
            raise InputError(f"{path.name} was written by a newer Subtyper. Upgrade to open it.")
        identity, example = str(label["cohort_id"]), label["example"]
    _require_cohort(identity, path.name, example=example)
    return identity


def _require_cohort(identity: str, file: str, *, example: bool) -> None:
    if example:
        cohort_id(EXAMPLE)  # Stores it, if this is its first use.
    if identity not in {folder.name for folder in cohorts_folder().glob("*/")}:
        raise InputError(
            f"{file} was packed without its cohort, which is not here. Pack it again with the cohort."
        )


def _adopt_cohort(packed: Run, file: str) -> None:
    """See that the workspace has the run's cohort. No name is taken from another cohort."""
    name = bare_name(packed.settings.cohort)
    if not packed.cohort_folder.exists():
        _require_cohort(packed.cohort_id, file, example=name == EXAMPLE)
        return
    if name == EXAMPLE and cohort_id(EXAMPLE) == packed.cohort_id:
        return
    damaged = f"The cohort in {file} is damaged. Pack the run again."
    with if_damaged(damaged):
        cohort = open_cohort(packed.cohort_folder)
    if identify(cohort) != packed.cohort_id:
        raise DamageError(damaged)
    if packed.cohort_id in named_ids().values():
        name = packed.settings.cohort  # Saving it again repairs it, should it be damaged here.
    elif name in cohort_names():
        name = f"{name[:60]} {packed.cohort_id[:6]}"
    save_cohort(cohort, name, replace=False)
