"""The commands that train, list and read runs."""

import argparse
import tomllib
from typing import Any

import pandas as pd

from ..errors import InputError
from ..models.registry import MODELS, model_settings
from ..runs import control, results
from ..runs.export import TABLES, export
from ..runs.folder import Run, list_runs, open_run
from ..runs.settings import RunSettings
from ..runs.status import Progress, status
from .shared import Commands, add_settings, command, given_settings, repeated, say, show


def add_commands(commands: Commands) -> None:
    train = command(
        commands, "train", _train, "cross-validate models on a cohort, and wait for the end", "cohort"
    )
    train.add_argument("--name", required=True, metavar="RUN", help="a name for the run")
    repeated(train, "model", "MODEL", f"repeat for several (default: {', '.join(MODELS)})")
    train.add_argument(
        "--holdout", metavar="COLUMN", help="test on each value of this column in turn, in place of folds"
    )
    repeated(train, "set", "MODEL.SETTING=VALUE", "see `subtyper models`")
    add_settings(train, RunSettings)

    tables = command(commands, "export", _export, "print a table of a run as CSV", "run")
    tables.add_argument("table", metavar="TABLE", help=", ".join(TABLES))
    repeated(tables, "model", "MODEL", "repeat for several (default: all that have finished)")
    tables.add_argument("--class", dest="subtype", metavar="CLASS", help="only this class")
    repeated(tables, "without", "LAYER", "mask this layer; repeat for several")

    command(commands, "runs", _runs, "list the runs")
    command(commands, "models", _models, "list the models' settings")
    command(commands, "cancel", _cancel, "stop a run and keep its finished fits", "run")
    command(commands, "resume", _resume, "finish a run that was stopped, and wait for the end", "run")


def _train(options: argparse.Namespace) -> None:
    settings = RunSettings(
        cohort=options.cohort,
        models=tuple(options.model or MODELS),
        parameters=_parameters(options.set),
        holdout=options.holdout,
        **given_settings(options, RunSettings),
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
                say(line if line == progress.status.advice else progress.describe())

    control.wait(run, watch)
    for note in results.notes(run):
        say(f"Note: {note}")
    show(results.metrics(run))


def _export(options: argparse.Namespace) -> None:
    run = open_run(options.run)
    table = export(run, options.table, options.model, options.subtype, options.without)
    if not options.model and (
        unfinished := [m for m in run.settings.models if m not in run.finished_models()]
    ):
        say(f"Note: these models have not finished and are left out: {', '.join(unfinished)}.")
    if run.settings.shuffle_labels:
        say("Note: this run is a negative control, trained and tested on shuffled labels.")
    show(table)


def _runs(options: argparse.Namespace) -> None:
    runs, problems = list_runs()
    for problem in problems:
        say(problem)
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
    show(pd.DataFrame(rows, columns=["run", "cohort", "models", "state", "created", "folder"]))


def _models(options: argparse.Namespace) -> None:
    rows = [
        (model, name, declared.default, declared.help)
        for model in MODELS
        for name, declared in model_settings(model).items()
    ]
    show(pd.DataFrame(rows, columns=["model", "setting", "default", "meaning"], dtype=str))


def _cancel(options: argparse.Namespace) -> None:
    run = open_run(options.run)
    control.cancel(run)
    say(f"The run '{run.name}' is {status(run).state}.")
