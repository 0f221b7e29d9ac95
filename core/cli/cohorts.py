"""The commands that import, download and describe cohorts."""

import argparse
from pathlib import Path
from typing import Any

import pandas as pd

from ..cohort import quality, swaps
from ..cohort.cohort import Cohort
from ..cohort.names import check_cohort_name, cohort_names, named_ids, rename_cohort
from ..cohort.store import cohort_id, load_cohort, save_cohort
from ..cohort.tables import TABLES
from ..common.errors import InputError
from ..common.settings import settings_of
from ..common.wording import listing
from ..importing import catalogue
from ..importing.pipeline import import_cohort
from ..importing.request import ImportRequest, LayerRequest
from ..io.downloads import discard_downloads
from ..knowledge import sources
from ..knowledge.targets import DATABASES, SHIPPED
from ..runs.folder import cohort_users
from .shared import Commands, add_settings, command, flag, given_settings, pair, repeated, say, show


def add_commands(commands: Commands) -> None:
    reader = command(commands, "import", _import, "read your own files into a cohort", "cohort")
    add_layer_options(reader)
    repeated(reader, "labels", "FILE", "a sheet of samples or patients; several are joined", required=True)
    repeated(reader, "rename", "CLASS=NEW", "classes that get one name are merged")
    repeated(reader, "drop", "CLASS", "leave this class's samples without a label")
    repeated(reader, "edges", "FILE", "your own list of regulators and genes")
    targets = f"whose miRNA targets to use (default: {' and '.join(SHIPPED)})"
    repeated(reader, "targets", "DATABASE", targets, choices=DATABASES)
    add_settings(reader, settings_of(ImportRequest))

    command(commands, "cohorts", _cohorts, "list the cohorts")
    command(commands, "rename-cohort", _rename, "give a cohort another name", "cohort", "name")
    describe = command(commands, "describe", _describe, "print a table about a cohort as CSV", "cohort")
    describe.add_argument("table", nargs="?", default="layers", choices=TABLES)
    mend = command(commands, "mend", _mend, "copy a cohort, with its swapped profiles put right", "cohort")
    mend.add_argument("--name", required=True, help="a name for the new cohort")
    mend.add_argument("--action", default="swap", choices=swaps.ACTIONS, help="give them back, or drop them")
    repeated(mend, "sample", "SAMPLE", "only the profiles of these samples")
    command(commands, "catalogue", _catalogue, "list the cohorts and knowledge that can be downloaded")
    download = command(commands, "download", _download, "fetch and import an entry of the catalogue", "name")
    repeated(download, "from", "FILE", "files, or their folder, that you fetched yourself", dest="files")
    download.add_argument("--afresh", action="store_true", help="drop what is cached, and fetch it again")


def add_layer_options(parser: argparse.ArgumentParser) -> None:
    meaning = "a table of measurements, or a folder or archive of samples' files; repeat for each layer"
    repeated(parser, "layer", "NAME=FILE", meaning, required=True)
    for name, declared in settings_of(LayerRequest).items():
        choices = f" One of {', '.join(declared.choices)}." if declared.choices else ""
        repeated(parser, name, "LAYER=VALUE", declared.help + choices)


def layer_requests(options: argparse.Namespace) -> tuple[LayerRequest, ...]:
    """A name that is given several times collects single-sample files."""
    files: dict[str, list[Path]] = {}
    for name, path in (pair(text, "--layer NAME=FILE") for text in options.layer):
        files.setdefault(name, []).append(Path(path).expanduser())
    chosen: dict[str, dict[str, Any]] = {name: {} for name in files}
    for key, declared in settings_of(LayerRequest).items():
        for name, value in (pair(text, f"{flag(key)} LAYER=VALUE") for text in getattr(options, key)):
            if name not in files:
                raise InputError(
                    f"{flag(key)} names the layer '{name}', and the layers are {listing(files)}."
                )
            chosen[name][key] = value.lower() if declared.choices else value
    return tuple(LayerRequest(name, tuple(paths), **chosen[name]) for name, paths in files.items())


def _import(options: argparse.Namespace) -> None:
    name = check_cohort_name(options.cohort)
    request = ImportRequest(
        layer_requests(options),
        _paths(options.labels),
        dict(pair(text, "--rename CLASS=NEW") for text in options.rename),
        tuple(options.drop),
        _paths(options.edges),
        tuple(options.targets or SHIPPED),
        **given_settings(options, settings_of(ImportRequest)),
    )
    cohort, earlier = import_cohort(request), named_ids().get(name)
    replaced = save_cohort(cohort, name) != earlier and earlier is not None
    _introduce(cohort, name)
    if replaced:
        say("It replaces an earlier one of that name, which is in the bin. Its runs keep their data.")


def _introduce(cohort: Cohort, name: str) -> None:
    for note in cohort.report.notes:
        say(str(note))
    for warning in quality.warnings(cohort):
        say(f"Warning: {warning}")
    say(f"The cohort '{name}' is ready: {quality.headline(cohort)}")
    show(quality.layer_summary(cohort))


def _cohorts(options: argparse.Namespace) -> None:
    rows = []
    for name in cohort_names():
        try:
            cohort = load_cohort(name)
        except InputError as error:
            say(str(error))
        else:
            users = "; ".join(cohort_users(cohort_id(name)))
            rows.append((name, len(cohort), len(cohort.classes), " ".join(cohort.layers), users))
    show(pd.DataFrame(rows, columns=["cohort", "samples", "classes", "layers", "runs"]))


def _rename(options: argparse.Namespace) -> None:
    say(f"The cohort is now named '{rename_cohort(options.cohort, options.name)}'.")


def _describe(options: argparse.Namespace) -> None:
    show(TABLES[options.table](cohort := load_cohort(options.cohort)))
    if options.table == "swaps":
        say(swaps.verdict(cohort))


def _mend(options: argparse.Namespace) -> None:
    name = check_cohort_name(options.name)
    cohort = swaps.mended(load_cohort(options.cohort), options.action, options.sample)
    save_cohort(cohort, name, replace=False)
    _introduce(cohort, name)


def _catalogue(options: argparse.Namespace) -> None:
    show(catalogue.contents())


def _download(options: argparse.Namespace) -> None:
    name, said = catalogue.find_entry(options.name), set()

    def watch(file: str, done: int, total: int | None) -> None:
        if (step := (file, 10 * done // total if total else done // 10**8)) not in said:
            said.add(step)
            say(f"{file}: {done / 1e6:,.1f}" + (f" of {total / 1e6:,.1f} MB" if total else " MB"))

    files = [found for path in _paths(options.files) for found in _inside(path)]
    if options.afresh:
        discard_downloads(name)
    if name in sources.SOURCES:
        say(f"{sources.SOURCES[name].title} is ready: {sources.install(name, files, watch):,} rows.")
    else:
        cohort = catalogue.get_cohort(name, files, watch)
        _introduce(cohort, saved := catalogue.save_entry(name, cohort))
        if saved != name:
            say(f"Note that it is named '{saved}', and not '{name}'. No cohort of yours was replaced.")


def _paths(names: list[str]) -> tuple[Path, ...]:
    return tuple(Path(name).expanduser() for name in names)


def _inside(path: Path) -> list[Path]:
    files = [found for found in sorted(path.glob("[!.]*")) if found.is_file()] if path.is_dir() else [path]
    if not files:
        raise InputError(f"The folder {path} holds no files.")
    return files
