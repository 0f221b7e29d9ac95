"""The names that point at stored cohorts."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..common.errors import InputError
from ..common.wording import listing
from ..io.bin import Binned, bin_cohort
from ..io.locks import lock
from ..io.storage import check_name, read_json, workspace, write_json
from .example import EXAMPLE

# A cohort that was replaced or deleted, while a run still uses it.
_FORMER = re.compile(r"(.*) \(former ([0-9a-f]{8})\)")


def cohorts_folder() -> Path:
    return workspace() / "cohorts"


def cohort_names() -> list[str]:
    """The example, and every cohort that was saved."""
    return list(dict.fromkeys([EXAMPLE, *named_ids()]))


def named_ids() -> dict[str, str]:
    """Each name, and the id of the cohort that it points at."""
    path = cohorts_folder() / "names.json"
    try:
        return read_json(path)
    except FileNotFoundError:
        return {}
    except ValueError:
        return _salvaged(path.read_text("ascii", errors="replace"))


@contextmanager
def changing_names() -> Iterator[dict[str, str]]:
    """The names, to be changed in place. No other process changes them, or the stored cohorts, meanwhile."""
    with lock("names"):
        names = named_ids()
        yield names
        write_json(cohorts_folder() / "names.json", names)


def find_id(name: str) -> str:
    """The id that a name points at, or that a former name stands for."""
    if identity := named_ids().get(name):
        return identity
    if former := _FORMER.fullmatch(name):
        for folder in cohorts_folder().glob(f"{former[2]}*/"):
            return folder.name
    raise InputError(f"There is no cohort '{name}'. The cohorts are {listing(cohort_names())}.")


def current_name(identity: str, known_as: str) -> str:
    """What the cohort is called now. One that no name points at is "NAME (former ID)"."""
    if names := [name for name, each in named_ids().items() if each == identity]:
        return known_as if known_as in names else names[0]
    return f"{bare_name(known_as)} (former {identity[:8]})"


def bare_name(name: str) -> str:
    """The name without its mark as a former one."""
    return former[1] if (former := _FORMER.fullmatch(name)) else name


def check_cohort_name(name: str) -> str:
    name = check_name(name, "cohort")
    if name == EXAMPLE:
        raise InputError(f"The name '{EXAMPLE}' belongs to the example cohort. Choose another.")
    return name


def rename_cohort(name: str, new_name: str) -> str:
    """Its runs follow it to the new name, which is returned."""
    with changing_names() as names:
        _check_own(name, names)
        new_name = check_cohort_name(new_name)
        if new_name != name and new_name in names:
            raise InputError(f"There is already a cohort named '{new_name}'. Choose another name.")
        names[new_name] = names.pop(name)
    return new_name


def delete_cohort(name: str) -> Binned:
    """Move the cohort to the bin. Runs that use it keep working."""
    with changing_names() as names:
        _check_own(name, names)
        return bin_cohort(name, names.pop(name))


def _check_own(name: str, names: dict[str, str]) -> None:
    if name == EXAMPLE:
        raise InputError("The example cohort comes with Subtyper, and cannot be renamed or deleted.")
    if name not in names:
        raise InputError(f"There is no cohort '{name}'. The cohorts are {listing(cohort_names())}.")


def _salvaged(text: str) -> dict[str, str]:
    """The names that a damaged list still holds whole. Every other stored cohort is named by its id."""
    pairs = re.findall(r'("(?:[^"\\\n]|\\.)*"): "([0-9a-f]{20})"', text)
    names = {json.loads(name): identity for name, identity in pairs}
    nameless = {folder.name for folder in cohorts_folder().glob("[!.]*/")} - set(names.values())
    return names | {f"recovered {identity[:8]}": identity for identity in sorted(nameless)}
