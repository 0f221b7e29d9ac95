"""The commands that print a run's tables."""

import argparse
import sys

from ..errors import InputError
from ..evaluation.metrics import METRICS
from ..runs.comparing import comparisons
from ..runs.export import TABLES, Query, export, subnetworks
from ..runs.folder import open_run
from .shared import Commands, add_settings, command, given_settings, repeated, say, show


def add_commands(commands: Commands) -> None:
    tables = command(commands, "export", _export, "print a table of a run as CSV", "run")
    tables.add_argument("table", metavar="TABLE", help=", ".join(TABLES))
    repeated(tables, "model", "MODEL", "repeat for several (default: all that have finished)")
    tables.add_argument("--class", dest="subtype", metavar="CLASS", help="only this class")
    repeated(tables, "without", "LAYER", "mask this layer; repeat for several")
    tables.add_argument(
        "--format", choices=("csv", "graphml", "svg"), default="csv", help="for one subnetwork"
    )
    add_settings(tables, Query)

    paired = command(commands, "compare", _compare, "test the differences between the models of runs")
    paired.add_argument("runs", nargs="+", metavar="RUN")
    paired.add_argument("--metric", default="accuracy", choices=METRICS)
    repeated(paired, "model", "MODEL", "only these models")


def _export(options: argparse.Namespace) -> None:
    run = open_run(options.run)
    query = Query(options.model, options.subtype, tuple(options.without), **given_settings(options, Query))
    if options.format != "csv":
        if options.table != "subnetwork" or not query.subtype:
            raise InputError(f"Only a subnetwork can be written as {options.format}, and it needs --class.")
        from ..figures.network import network_drawing  # Plotly is slow to load.

        (found,) = subnetworks(run, query).values()
        sys.stdout.buffer.write(
            (network_drawing(found).svg() if options.format == "svg" else found.graphml()).encode()
        )
        return
    table = export(run, options.table, query)
    if not options.model and (
        unfinished := [m for m in run.settings.models if m not in run.finished_models()]
    ):
        say(f"Note: these models have not finished and are left out: {', '.join(unfinished)}.")
    if run.settings.shuffle_labels:
        say("Note: this run is a negative control, trained and tested on shuffled labels.")
    show(table)


def _compare(options: argparse.Namespace) -> None:
    show(comparisons([open_run(name) for name in dict.fromkeys(options.runs)], options.metric, options.model))
