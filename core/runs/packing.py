"""A run as one file, to carry to another machine."""

import re
import tempfile
import uuid
import zipfile
from pathlib import Path
from shutil import copytree
from typing import IO, Any

from ..cohort.example import EXAMPLE
from ..cohort.store import cohort_id, cohort_names, open_cohort, save_cohort
from ..errors import InputError
from ..files import check_size, readable, signature
from ..storage import atomically, check_name, read_manifest, slug, workspace, write_json
from .folder import Run, free_name, runs_folder
from .status import status

_MEMBER = re.compile(r"(runs|cohorts)(/[a-z0-9][\w-]*)+\.(json|jsonl|parquet|npy|safetensors)", re.ASCII)


def pack(run: Run, target: Path | IO[bytes], *, with_cohort: bool = False) -> None:
    """The run names its patients, and with the cohort it holds their measurements too."""
    if status(run).active:
        raise InputError(f"The run '{run.name}' is still training. Wait for its end, or cancel it.")
    with zipfile.ZipFile(target, "w") as archive:
        for folder in (run.path, run.cohort_folder)[: 1 + with_cohort]:
            for path in sorted(folder.rglob("*")):
                if _MEMBER.fullmatch(name := path.relative_to(run.path.parents[1]).as_posix()):
                    # Arrays and Parquet would shrink by a tenth, and take most of the time.
                    archive.write(path, name, zipfile.ZIP_DEFLATED if "json" in path.suffix else None)


def unpack(path: Path, name: str = "") -> Run:
    """Add a packed run to the workspace, under its own name or this one."""
    signature(path)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        with readable(path), zipfile.ZipFile(path) as archive:
            check_size(path, sum(item.file_size for item in archive.infolist()))
            archive.extractall(home, [member for member in archive.namelist() if _MEMBER.fullmatch(member)])
        if len(found := list(Path(home).glob("runs/*/run.json"))) != 1:
            raise InputError(f"{path.name} is not a run that Subtyper packed.")
        packed = Run.open(found[0].parent)
        with free_name(name := check_name(name or packed.name, "run")):
            manifest: dict[str, Any] = read_manifest(found[0]) | {"name": name}
            # Resuming must not send the cohort to an address that somebody else chose.
            manifest["settings"] |= {"cohort": _adopt_cohort(packed, path.name), "scheduler": ""}
            write_json(found[0], manifest)
            with atomically(folder := runs_folder() / f"{slug(name)}-{uuid.uuid4().hex[:8]}") as draft:
                copytree(packed.path, draft)
    return Run.open(folder)


def _adopt_cohort(packed: Run, file: str) -> str:
    """The name under which the workspace has the run's cohort. No name is taken from another cohort."""
    name = packed.settings.cohort
    own = {
        cohort_id(each): each for each in cohort_names() if each != EXAMPLE or each == packed.settings.cohort
    }
    if packed.cohort_id in own or (workspace() / "cohorts" / packed.cohort_id).exists():
        return own.get(packed.cohort_id, name)
    if not packed.cohort_folder.exists():
        raise InputError(
            f"{file} was packed without its cohort '{name}', which is not here. Pack it again with the "
            "cohort."
        )
    name = f"{name[:60]} {packed.cohort_id[:6]}" if name in cohort_names() else name
    try:
        intact = save_cohort(open_cohort(packed.cohort_folder), name) == packed.cohort_id
    except KeyError, TypeError, ValueError, OSError:
        intact = False
    if not intact:
        raise InputError(f"The cohort in {file} is damaged. Pack the run again.")
    return name
