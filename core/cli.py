"""The `subtyper` command. Tables go to standard output as CSV, progress and notes to standard error."""

import argparse
import os
import sys
import tomllib
from collections.abc import Sequence
from typing import Any

import pandas as pd

from .errors import InputError
from .models.registry import MODELS, model_settings
from .models.settings import settings_of
from .runs import control, results
from .runs.export import TABLES, export, to_csv
from .runs.folder import Run, list_runs, open_run
from .runs.settings import RunSettings
from .runs.status import Progress, status
from .storage import ROOT


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if not arguments or (arguments[0].startswith("--") and arguments[0] != "--help"):
        return _open_app(arguments)
    options = _parser().parse_args(arguments)
    try:
        options.command(options)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        _say(f"subtyper: {error}")
        return 1
    except KeyboardInterrupt:
        _say("subtyper: stopped.")
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "subtyper",
        description="Train and compare multi-omics subtype classifiers. With no command the app opens, "
        "and options such as --server.port go to Streamlit.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, action: Any, summary: str, *positionals: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(command=action)
        for positional in positionals:
            added.add_argument(positional, metavar=positional.upper())
        return added

    train = command("train", _train, "cross-validate models on a cohort, and wait for the end", "cohort")
    train.add_argument("--name", required=True, metavar="RUN", help="a name for the run")
    train.add_argument("--model", action="append", help=f"repeat for several (default: {', '.join(MODELS)})")
    train.add_argument(
        "--holdout", metavar="COLUMN", help="test on each value of this column in turn, in place of folds"
    )
    train.add_argument(
        "--set", action="append", default=[], metavar="MODEL.SETTING=VALUE", help="see `subtyper models`"
    )
    for name, declared in settings_of(RunSettings).items():
        kind = type(declared.default)
        details: dict[str, Any] = (
            {"action": "store_true"} if kind is bool else {"type": kind, "choices": declared.choices or None}
        )
        train.add_argument(
            f"--{name.replace('_', '-')}",
            default=declared.default,
            help=f"{declared.help} (default: %(default)s)",
            **details,
        )

    tables = command("export", _export, "print a table of a run as CSV", "run")
    tables.add_argument("table", metavar="TABLE", help=", ".join(TABLES))
    tables.add_argument(
        "--model", action="append", default=[], help="repeat for several (default: all that have finished)"
    )
    tables.add_argument("--class", dest="subtype", metavar="CLASS", help="only this class")
    tables.add_argument(
        "--without", action="append", default=[], metavar="LAYER", help="mask this layer; repeat for several"
    )

    command("runs", _runs, "list the runs")
    command("models", _models, "list the models' settings")
    command("cancel", _cancel, "stop a run and keep its finished fits", "run")
    command("resume", _resume, "finish a run that was stopped, and wait for the end", "run")
    return parser


def _open_app(arguments: list[str]) -> int:
    from streamlit.web.cli import main as streamlit

    streamlit(["run", str(ROOT / "app.py"), *arguments], prog_name="streamlit")
    return 0


def _train(options: argparse.Namespace) -> None:
    settings = RunSettings(
        cohort=options.cohort,
        models=tuple(options.model or MODELS),
        parameters=_parameters(options.set),
        holdout=options.holdout,
        **{name: getattr(options, name) for name in settings_of(RunSettings)},
    )
    _follow(control.launch(options.name, settings))


def _parameters(assignments: list[str]) -> dict[str, dict[str, Any]]:
    parameters: dict[str, dict[str, Any]] = {}
    for assignment in assignments:
        name, _, text = assignment.partition("=")
        model, _, key = name.strip().partition(".")
        if not (key and text):
            raise InputError(f"Write --set as MODEL.SETTING=VALUE, not '{assignment}'.")
        try:
            value = tomllib.loads(f"value = {text.lower()}")["value"]
        except tomllib.TOMLDecodeError:  # Not a number or a truth value, so a word.
            value = text
        parameters.setdefault(model, {})[key.replace("-", "_")] = value
    return parameters


def _resume(options: argparse.Namespace) -> None:
    run = open_run(options.run)
    control.start(run)
    _follow(run)


def _follow(run: Run) -> None:
    said: set[str] = set()

    def watch(progress: Progress) -> None:
        for line in (progress.status.advice, progress.describe(time_left=False)):
            if line and line not in said:
                said.add(line)
                _say(line if line == progress.status.advice else progress.describe())

    control.wait(run, watch)
    for note in results.notes(run):
        _say(f"Note: {note}")
    _print(results.metrics(run))


def _export(options: argparse.Namespace) -> None:
    run = open_run(options.run)
    table = export(run, options.table, options.model, options.subtype, options.without)
    if not options.model and (
        unfinished := [m for m in run.settings.models if m not in run.finished_models()]
    ):
        _say(f"Note: these models have not finished and are left out: {', '.join(unfinished)}.")
    if run.settings.shuffle_labels:
        _say("Note: this run is a negative control, trained and tested on shuffled labels.")
    _print(table)


def _runs(options: argparse.Namespace) -> None:
    runs, problems = list_runs()
    for problem in problems:
        _say(problem)
    rows = [
        (
            run.name,
            run.settings.cohort,
            " ".join(run.settings.models),
            status(run).state,
            run.created,
            run.path,
        )
        for run in runs
    ]
    _print(pd.DataFrame(rows, columns=["run", "cohort", "models", "state", "created", "folder"]))


def _models(options: argparse.Namespace) -> None:
    rows = [
        (model, name, declared.default, declared.help)
        for model in MODELS
        for name, declared in model_settings(model).items()
    ]
    _print(pd.DataFrame(rows, columns=["model", "setting", "default", "meaning"], dtype=str))


def _cancel(options: argparse.Namespace) -> None:
    run = open_run(options.run)
    control.cancel(run)
    _say(f"The run '{run.name}' is {status(run).state}.")


def _print(table: pd.DataFrame) -> None:
    sys.stdout.buffer.write(to_csv(table).encode())
    sys.stdout.flush()


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    sys.exit(main())
