"""The `subtyper` command. Tables go to standard output as CSV, progress and notes to standard error."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence

from ..common.errors import user_message
from ..io.storage import ROOT
from ..worker.standby import warm_up

OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main(arguments: Sequence[str] | None = None) -> int:
    as_program = arguments is None
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if not arguments or (arguments[0].startswith("--") and arguments[0] != "--help"):
        return _open_app(arguments)
    if as_program:
        # Searching PyTorch's objects for garbage, while loading and at exit, takes a fifth of a small job.
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(_skip_last_collection)
        if arguments[0] == "train":
            warm_up()  # The worker loads its libraries while this process loads its own.
    from .shared import say

    options = _parser().parse_args(arguments)
    try:
        options.command(options)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if (message := user_message(error)) is None:
            raise
        say(f"subtyper: {message}")
        return 1
    except KeyboardInterrupt:
        say("subtyper: stopped.")
        return 130
    return 0


def _skip_last_collection() -> None:
    # Triton, which PyG loads, prints a page of warnings about any of its objects that are left.
    if "triton" not in sys.modules:
        gc.freeze()


def _parser() -> argparse.ArgumentParser:
    from . import cohorts, deleting, prediction, runs, sharing, tables

    parser = argparse.ArgumentParser(
        "subtyper",
        description="Train and compare multi-omics subtype classifiers. With no command the app opens, "
        "and options such as --server.port go to Streamlit.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    cohorts.add_commands(commands)
    runs.add_commands(commands)
    tables.add_commands(commands)
    prediction.add_commands(commands)
    sharing.add_commands(commands)
    deleting.add_commands(commands)
    return parser


def _open_app(arguments: list[str]) -> int:
    from streamlit.web.cli import main as streamlit

    streamlit(["run", str(ROOT / "app.py"), *arguments], prog_name="streamlit")
    return 0
