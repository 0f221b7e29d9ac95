"""Declaring commands, and printing."""

import argparse
import sys
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from ..common.errors import InputError
from ..common.settings import Setting
from ..io.csv_text import to_csv

Commands = argparse._SubParsersAction


def command(
    commands: Commands,
    name: str,
    action: Callable[[argparse.Namespace], None],
    summary: str,
    *positionals: str,
) -> argparse.ArgumentParser:
    """Add a command with these required arguments, and return its parser."""
    added = commands.add_parser(name, help=summary, description=summary)
    added.set_defaults(command=action)
    for positional in positionals:
        added.add_argument(positional, metavar=positional.upper())
    return added


def repeated(parser: argparse.ArgumentParser, name: str, value: str, meaning: str, **details: Any) -> None:
    """Add an option that may be given several times."""
    parser.add_argument(flag(name), action="append", default=[], metavar=value, help=meaning, **details)


def add_settings(parser: argparse.ArgumentParser, settings: Mapping[str, Setting]) -> None:
    """An option for each setting. One whose default is an empty tuple can be repeated."""
    for name, declared in settings.items():
        details: dict[str, Any] = {"metavar": (declared.flag or name).upper()}
        if isinstance(declared.default, bool):
            details = {"action": "store_true"}
        elif declared.default == ():
            details["action"] = "append"
        elif declared.default is not None:
            details = {"type": type(declared.default), "choices": declared.choices or None}
        meaning = declared.help + (f" (default: {declared.default})" if declared.default else "")
        parser.add_argument(
            flag(declared.flag or name), dest=name, default=None, help=meaning.replace("%", "%%"), **details
        )


def given_settings(options: argparse.Namespace, settings: Mapping[str, Setting]) -> dict[str, Any]:
    """The values of those settings that the user typed."""
    return {name: getattr(options, name) for name in settings if getattr(options, name) is not None}


def flag(name: str) -> str:
    """A setting's name as an option: `test_share` is `--test-share`."""
    return "--" + name.replace("_", "-")


def pair(text: str, form: str) -> tuple[str, str]:
    """The two sides of an option that is written as `form`, such as `--layer NAME=FILE`."""
    left, _, right = text.partition("=")
    if not (left.strip() and right.strip()):
        raise InputError(f"Write {form}, not '{text}'.")
    return left.strip(), right.strip()


def show(table: pd.DataFrame) -> None:
    """Print a table to standard output as CSV."""
    sys.stdout.buffer.write(to_csv(table).encode())
    sys.stdout.flush()


def say(message: str) -> None:
    """Names from files could hold a terminal's escape codes, which must not be obeyed."""
    print("".join(sign if sign.isprintable() else " " for sign in message), file=sys.stderr, flush=True)
