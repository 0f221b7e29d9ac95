"""The commands that print a run's tables."""

import argparse
import sys

from ..common.errors import InputError
from ..evaluation.metrics import METRICS
from ..results.comparing import comparisons
from ..results.performance import caveats
from ..results.subnetworks import subnetwork
from ..results.tables import TABLES, all_options, export
from ..runs.folder import Run, open_run
from .shared import Commands, add_settings, command, given_settings, repeated, say, show


def add_commands(commands: Commands) -> None:
    tables = command(commands, "export", _export, "print a table of a run as CSV", "run")
    tables.add_argument("table", metavar="TABLE", help=", ".join(TABLES))
    tables.add_argument(
        "--format", choices=("csv", "graphml", "svg"), default="csv", help="for one subnetwork"
    )
    add_settings(tables, all_options())

    paired = command(commands, "compare", _compare, "test the differences between the models of runs")
    paired.add_argument("runs", nargs="+", metavar="RUN")
    paired.add_argument("--metric", default="accuracy", choices=METRICS)
    repeated(paired, "model", "MODEL", "only these models")


def _export(options: argparse.Namespace) -> None:
    run = open_run(options.run)
    given = given_settings(options, all_options())
    if options.format != "csv":
        if options.table != "subnetwork" or not options.subtype:
            raise InputError(f"Only a subnetwork can be written as {options.format}, and it needs --class.")
        _draw(run, options)
        return
    table = export(run, options.table, **given)
    unfinished = [model for model in run.settings.models if model not in run.finished_models()]
    if unfinished and not options.models:
        say(f"Note: these models have not finished and are left out: {', '.join(unfinished)}.")
    if run.settings.shuffle_labels:
        say("Note: this run is a negative control, trained and tested on shuffled labels.")
    for caveat in caveats(run):
        say(f"Warning: {caveat}")
    show(table)


def _draw(run: Run, options: argparse.Namespace) -> None:
    from ..figures.network import network_drawing  # Plotly is slow to load.

    model = options.models[0] if options.models else ""
    found = subnetwork(
        run,
        options.subtype,
        model,
        options.budget,
        options.method or "",
        options.centre or "",
        options.picture,
    )
    picture = network_drawing(found).svg() if options.format == "svg" else found.graphml()
    sys.stdout.buffer.write(picture.encode())


def _compare(options: argparse.Namespace) -> None:
    runs = [open_run(name) for name in dict.fromkeys(options.runs)]
    for run in runs:
        for caveat in caveats(run):
            say(f"Warning, for '{run.name}': {caveat}")
    show(comparisons(runs, options.metric, options.model))
