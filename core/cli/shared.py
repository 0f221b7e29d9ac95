"""Declaring commands, and printing."""

import argparse
import sys
from collections.abc import Callable
from typing import Any

import pandas as pd

from ..csv_text import to_csv
from ..errors import InputError
from ..settings import settings_of

Commands = argparse._SubParsersAction


def command(
    commands: Commands,
    name: str,
    action: Callable[[argparse.Namespace], None],
    summary: str,
    *positionals: str,
) -> argparse.ArgumentParser:
    added = commands.add_parser(name, help=summary, description=summary)
    added.set_defaults(command=action)
    for positional in positionals:
        added.add_argument(positional, metavar=positional.upper())
    return added


def repeated(parser: argparse.ArgumentParser, name: str, value: str, meaning: str, **details: Any) -> None:
    parser.add_argument(flag(name), action="append", default=[], metavar=value, help=meaning, **details)


def add_settings(parser: argparse.ArgumentParser, declaring: type) -> None:
    for name, declared in settings_of(declaring).items():
        kind = type(declared.default)
        details: dict[str, Any] = (
            {"action": "store_true"} if kind is bool else {"type": kind, "choices": declared.choices or None}
        )
        meaning = declared.help + (f" (default: {declared.default})" if declared.default else "")
        parser.add_argument(flag(name), default=None, help=meaning.replace("%", "%%"), **details)


def given_settings(options: argparse.Namespace, declaring: type) -> dict[str, Any]:
    return {
        name: getattr(options, name) for name in settings_of(declaring) if getattr(options, name) is not None
    }


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def pair(text: str, form: str) -> tuple[str, str]:
    """The two sides of an option that is written as `form`, such as `--layer NAME=FILE`."""
    left, _, right = text.partition("=")
    if not (left.strip() and right.strip()):
        raise InputError(f"Write {form}, not '{text}'.")
    return left.strip(), right.strip()


def show(table: pd.DataFrame) -> None:
    sys.stdout.buffer.write(to_csv(table).encode())
    sys.stdout.flush()


def say(message: str) -> None:
    """Names from files could hold a terminal's escape codes, which must not be obeyed."""
    print("".join(sign if sign.isprintable() else " " for sign in message), file=sys.stderr, flush=True)
