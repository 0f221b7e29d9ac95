"""The commands that train and manage runs."""

import argparse
import re
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..cohort.restriction import split_names
from ..common.errors import InputError
from ..common.settings import settings_of
from ..importing.request import names_in
from ..io.files import read_text
from ..models.registry import MAIN_MODELS, MODELS, PRESETS, model_settings
from ..results import performance
from ..results.comparing import comparisons
from ..results.training import notes
from ..runs import editing
from ..runs.folder import Run, list_runs, open_run
from ..runs.settings import RunSettings
from ..runs.status import Progress, cancel, status
from ..runs.studies import PRINTED, STUDIES
from ..worker import control
from .shared import Commands, add_settings, command, given_settings, repeated, say, show

PRESET_NAMES = {
    re.split("[ ']", name.lower())[0].replace("-", ""): models for name, models in PRESETS.items()
} | {"printed": tuple(PRINTED)}


def add_commands(commands: Commands) -> None:
    train = command(
        commands, "train", _train, "cross-validate models on a cohort, and wait for the end", "cohort"
    )
    train.add_argument("--name", required=True, metavar="RUN", help="a name for the run")
    repeated(train, "model", "MODEL", f"repeat for several (default: {', '.join(MAIN_MODELS)})")
    train.add_argument(
        "--preset",
        choices=PRESET_NAMES,
        help="a paper's benchmark, all models, or both papers' models as printed",
    )
    train.add_argument(
        "--holdout", metavar="COLUMN", help="test on each value of this column in turn, in place of folds"
    )
    repeated(train, "site", "VALUE", "test only these values of the held-out column")
    repeated(train, "layer", "LAYER", "learn only from these layers")
    repeated(train, "clinical", "COLUMN", "learn from these columns of the labels too, as a further layer")
    train.add_argument("--genes", type=Path, metavar="FILE", help="learn only from the genes in this list")
    train.add_argument("--without-genes", type=Path, metavar="FILE", help="leave the genes in this list out")
    train.add_argument(
        "--study", choices=STUDIES, help="train variants of the models: see `subtyper studies`"
    )
    train.add_argument("--like", metavar="RUN", help="start from this run's settings")
    repeated(train, "set", "MODEL.SETTING=VALUE", "see `subtyper models`")
    add_settings(train, settings_of(RunSettings))

    command(commands, "rename", _rename, "give a run another name", "run", "name")
    command(commands, "annotate", _annotate, "keep a note with a run", "run", "text")
    command(commands, "studies", _studies, "list the studies")
    command(commands, "runs", _runs, "list the runs")
    command(commands, "models", _models, "list the models' settings")
    command(commands, "cancel", _cancel, "stop a run and keep its finished fits", "run")
    command(
        commands,
        "resume",
        _resume,
        "finish a stopped run or repair a damaged one, and wait for the end",
        "run",
    )


def _train(options: argparse.Namespace) -> None:
    start = open_run(options.like).settings.originals() if options.like else RunSettings()
    lists = {
        name: split_names(read_text(path))
        for name in ("genes", "without_genes")
        if (path := getattr(options, name))
    }
    if not all(lists.values()):
        raise InputError("The list of genes is empty.")
    chosen = {
        "holdout": options.holdout,
        "sites": tuple(options.site),
        "layers": tuple(options.layer),
        "clinical": tuple(name for text in options.clinical for name in names_in(text).values()),
        "study": options.study,
    }
    given: dict[str, Any] = (
        given_settings(options, settings_of(RunSettings))
        | lists
        | {name: value for name, value in chosen.items() if value}
    )
    named = [*PRESET_NAMES.get(options.preset, ()), *options.model]
    models = tuple(named or start.models)
    if options.study and not named and not (options.like and STUDIES[options.study].open):
        models = STUDIES[options.study].models
    parameters = {model: dict(values) for model, values in start.parameters.items() if model in models}
    printed = PRINTED if options.preset == "printed" else {}
    for model, values in (*printed.items(), *_parameters(options.set).items()):
        parameters[model] = parameters.get(model, {}) | values
    settings = replace(start, cohort=options.cohort, models=models, parameters=parameters, **given)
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
    for note in notes(run):
        say(f"Note: {note}")
    for verdict in comparisons([run])["verdict"] if run.settings.study else ():
        say(f"In accuracy: {verdict}.")
    if shuffled := performance.shuffled_models(run):
        from ..reporting.findings import chance  # Plotly is slow to load.

        say(chance(performance.predictions(run, shuffled)))
    for caveat in performance.caveats(run):
        say(f"Warning: {caveat}")
    show(performance.metrics(run))


def _rename(options: argparse.Namespace) -> None:
    say(f"The run is now named '{editing.rename(open_run(options.run), options.name).name}'.")


def _annotate(options: argparse.Namespace) -> None:
    say(f"The note is kept with '{editing.annotate(open_run(options.run), options.text).name}'.")


def _studies(options: argparse.Namespace) -> None:
    rows = [(name, study.title, study.summary) for name, study in STUDIES.items()]
    show(pd.DataFrame(rows, columns=["study", "title", "summary"]))


def _runs(options: argparse.Namespace) -> None:
    runs, unreadable = list_runs()
    for folder in unreadable:
        say(f"{folder.reason} `subtyper delete {folder.id}` moves it to the bin.")
    rows = [
        (
            run.name,
            run.settings.cohort,
            " ".join(run.settings.models),
            status(run).state,
            run.created,
            run.path,
            run.comment,
        )
        for run in runs
    ]
    show(pd.DataFrame(rows, columns=["run", "cohort", "models", "state", "created", "folder", "note"]))


def _models(options: argparse.Namespace) -> None:
    rows = [
        (model, name, declared.default, declared.help)
        for model in MODELS
        for name, declared in model_settings(model).items()
    ]
    show(pd.DataFrame(rows, columns=["model", "setting", "default", "meaning"], dtype=str))


def _cancel(options: argparse.Namespace) -> None:
    run = open_run(options.run)
    cancel(run)
    say(f"The run '{run.name}' is {status(run).state}.")
