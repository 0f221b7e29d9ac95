"""The commands that write a report, and carry a run to another machine."""

import argparse
from pathlib import Path

from ..common.errors import InputError
from ..io.storage import atomically
from ..runs.folder import open_run
from ..runs.packing import pack, pack_notice, unpack
from .shared import Commands, command, say


def add_commands(commands: Commands) -> None:
    report = command(commands, "report", _report, "write a run's report as one HTML file", "run")
    report.add_argument("--with-ids", action="store_true", help="name samples in it")
    packer = command(commands, "pack", _pack, "write a run to one file", "run")
    packer.add_argument(
        "--with-cohort", action="store_true", help="add the measurements, unless the other machine has them"
    )
    for parser in report, packer:
        parser.add_argument("--output", required=True, type=Path, metavar="FILE")
    unpacker = command(commands, "unpack", _unpack, "add a packed run to this workspace", "file")
    unpacker.add_argument("--name", default="", help="another name for the run")


def _report(options: argparse.Namespace) -> None:
    from ..reporting.report import report  # Plotly is slow to load.

    page = report(open_run(options.run), with_ids=options.with_ids)
    with atomically(_file(options.output)) as draft:
        draft.write_text(page, encoding="utf-8")
    say(f"The report is in {options.output}.")


def _pack(options: argparse.Namespace) -> None:
    run = open_run(options.run)
    with atomically(_file(options.output)) as draft:
        pack(run, draft, with_cohort=options.with_cohort)
    say(f"The run is in {options.output}. {pack_notice(with_cohort=options.with_cohort)}")


def _unpack(options: argparse.Namespace) -> None:
    say(f"The run '{unpack(Path(options.file), options.name).name}' is ready.")


def _file(path: Path) -> Path:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give --output the name of a file.")
    return path
