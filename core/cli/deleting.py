"""The commands that delete runs and cohorts, and look after the bin."""

import argparse

import pandas as pd

from ..cohort.names import delete_cohort
from ..io.bin import Binned, find_in_bin, list_bin
from ..runs.deleting import delete_run, empty_bin, restore, users_notice
from ..runs.folder import find_run
from .shared import Commands, command, say, show


def add_commands(commands: Commands) -> None:
    command(commands, "delete", _delete, "move a run to the bin", "run")
    command(commands, "delete-cohort", _delete_cohort, "move a cohort to the bin", "cohort")
    command(commands, "bin", _bin, "list the deleted runs and cohorts")
    command(commands, "restore", _restore, "bring a run or cohort back from the bin", "name")
    emptier = command(commands, "empty-bin", _empty, "remove what is in the bin for good")
    emptier.add_argument("names", nargs="*", metavar="NAME", help="only these (default: everything)")


def _delete(options: argparse.Namespace) -> None:
    _say_binned(delete_run(find_run(options.run)))


def _delete_cohort(options: argparse.Namespace) -> None:
    _say_binned(item := delete_cohort(options.cohort))
    if notice := users_notice(item.cohort_id):
        say(notice)


def _say_binned(item: Binned) -> None:
    say(f"The {item.kind} '{item.name}' is in the bin. `subtyper restore` brings it back.")


def _bin(options: argparse.Namespace) -> None:
    rows = [(item.name, item.kind, item.deleted.isoformat(), item.path.stem) for item in list_bin()]
    show(pd.DataFrame(rows, columns=["name", "kind", "deleted", "id"]))


def _restore(options: argparse.Namespace) -> None:
    item = find_in_bin(options.name)
    say(f"The {item.kind} is back, as '{restore(item)}'.")


def _empty(options: argparse.Namespace) -> None:
    items = [find_in_bin(name) for name in options.names] or list_bin()
    empty_bin(items)
    say(f"Removed for good: {', '.join(map(str, items))}." if items else "The bin is empty.")
    for item in items:
        if item.kind == "cohort" and (notice := users_notice(item.cohort_id)):
            say(f"'{item.name}': {notice}")
