"""The commands that score new patients and save a model."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ..common.errors import InputError
from ..evaluation.conformal import LEVEL
from ..importing.newcomers import read_newcomers
from ..importing.reading import read_sheets
from ..io.storage import atomically
from ..prediction.privacy import privacy_notice
from ..runs.folder import list_runs, open_run
from ..runs.logits import default_model
from .cohorts import add_layer_options, layer_requests
from .shared import Commands, command, pair, repeated, say, show

if TYPE_CHECKING:
    from ..prediction.predictor import Predictor


def add_commands(commands: Commands) -> None:
    score = command(
        commands, "predict", _predict, "score new patients with a run's model, or a saved one", "run"
    )
    score.add_argument("--model", help="default: stack")
    add_layer_options(score)
    score.add_argument(
        "--align", action="store_true", help="standardise a cohort from another platform to the training one"
    )
    score.add_argument(
        "--by-rank", action="store_true", help="call each patient from another platform by her own ranks"
    )
    score.add_argument("--batch", default="", help="the training batch that these samples were measured in")
    score.add_argument(
        "--sheet", type=Path, metavar="FILE", help="write one patient's printable page, as HTML"
    )
    score.add_argument("--sample", default="", help="whose page, if the files hold several patients")
    score.add_argument(
        "--level", type=float, default=LEVEL, help="of the prediction sets (default: %(default)s)"
    )
    repeated(score, "labels", "FILE", "known classes, to validate the calls against")
    score.add_argument("--label-column", default="", help="the column that holds them")
    score.add_argument("--sample-column", default="", help="the column of the labels that holds the ids")
    score.add_argument("--labels-part", default="", help="the sheet of a workbook that holds the labels")
    repeated(score, "rename", "LABEL=CLASS", "match a label to one of the model's classes")

    save = command(commands, "save", _save, "write a run's final model to one file", "run")
    save.add_argument("--model", help="default: stack")
    save.add_argument("--output", required=True, type=Path, metavar="FILE")
    save.add_argument(
        "--with-patient-data", action="store_true", help="save even a model that holds measurements"
    )


def _predict(options: argparse.Namespace) -> None:
    from ..prediction import scoring, validation  # They need torch.

    requests, sheets = (
        layer_requests(options),
        read_sheets(
            [Path(name).expanduser() for name in options.labels], options.labels_part, options.sample_column
        ),
    )
    predictor = _predictor(options)
    cohort = read_newcomers(
        requests,
        predictor.templates,
        sheets,
        options.label_column,
        own_scale=options.align,
        by_rank=options.by_rank,
    )
    classes = predictor.model.classes_.tolist()
    matches = validation.match_classes(
        cohort.classes, classes, dict(pair(text, "--rename LABEL=CLASS") for text in options.rename)
    )
    for note in cohort.report.notes:
        say(str(note))
    found = scoring.predict(
        predictor,
        cohort,
        align=options.align,
        by_rank=options.by_rank,
        batch=options.batch,
        level=options.level,
    )
    if options.sheet:
        from ..reporting.patient_sheet import patient_sheet  # Plotly is slow to load.

        _write(options.sheet, patient_sheet(found, options.sample).encode())
    calls = found.calls
    for line in (*found.notes, scoring.headline(calls)):
        say(line)
    if sheets:
        calls = validation.with_labels(calls, cohort.labels, matches)
        say(
            f"Labels were matched as {', '.join(f'{a} → {b}' for a, b in matches.items())}. Change that with "
            "--rename."
        )
        say(validation.validation_summary(calls, classes))
        if predictor.training is None:
            say(validation.UNCHECKED)
    show(calls)


def _save(options: argparse.Namespace) -> None:
    from ..prediction.portable import to_bytes
    from ..prediction.predictor import final_predictor

    run = open_run(options.run)
    predictor = final_predictor(run, options.model or default_model(run))
    if (notice := privacy_notice(predictor.name)) and not options.with_patient_data:
        raise InputError(f"{notice} To save it, add --with-patient-data.")
    _write(options.output, to_bytes(predictor))
    say(f"The model is in {options.output}. Give that file to `subtyper predict` in place of a run.")


def _write(path: Path, content: bytes) -> None:
    if path.exists():
        raise InputError(f"There is already a file {path}. Choose another name, or remove it.")
    with atomically(path) as draft:
        draft.write_bytes(content)


def _predictor(options: argparse.Namespace) -> Predictor:
    from ..prediction.portable import from_file
    from ..prediction.predictor import final_predictor

    if all(run.name != options.run for run in list_runs()[0]) and Path(options.run).is_file():
        saved = from_file(Path(options.run))
        if options.model not in (None, saved.name):
            raise InputError(f"{options.run} holds the model '{saved.name}', and not '{options.model}'.")
        return saved
    run = open_run(options.run)
    return final_predictor(run, options.model or default_model(run))
