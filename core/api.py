"""Subtyper for notebooks: pandas tables and Plotly figures, from the functions behind the app."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from .cohort.cohort import Cohort
from .cohort.names import check_cohort_name, delete_cohort, rename_cohort
from .cohort.store import load_cohort, save_cohort
from .cohort.swaps import mended
from .cohort.tables import cohort_table
from .common.errors import InputError
from .common.settings import as_tuple
from .common.wording import listing
from .evaluation.calibration import reliability
from .evaluation.calls import Calls
from .evaluation.metrics import fold_scores
from .figures import biomarkers, comparison, network
from .figures.contrasts import volcano
from .figures.panels import size_curve
from .figures.reliability import reliability_diagram
from .figures.survival import forest_plot
from .importing import pipeline
from .importing.newcomers import read_newcomers
from .importing.reading import read_sheets
from .importing.request import ImportRequest, LayerRequest
from .io.bin import list_bin
from .reporting import report as reports
from .results import markers, panels, performance, subnetworks
from .results.contrasts import contrast
from .results.survival import hazard_ratios
from .results.tables import export
from .runs.deleting import delete_run, empty_bin, restore
from .runs.folder import Run, open_run
from .runs.logits import default_model
from .runs.settings import RunSettings
from .worker import control

__all__ = [
    "delete_cohort",
    "delete_run",
    "describe",
    "empty_bin",
    "figure",
    "import_cohort",
    "list_bin",
    "load_cohort",
    "mend",
    "open_run",
    "predict",
    "rename_cohort",
    "report",
    "restore",
    "table",
    "train",
]
Paths = str | Path | Sequence[str | Path]
# Each layer's files or, to override how they are read, its request.
Files = Mapping[str, Paths | LayerRequest]


def import_cohort(name: str, layers: Files, labels: Paths, **options: Any) -> Cohort:
    """Read files and store the cohort. The options are the fields of `ImportRequest`."""
    check_cohort_name(name)
    cohort = pipeline.import_cohort(ImportRequest(_requests(layers), as_tuple(labels), **options))
    save_cohort(cohort, name)
    return cohort


def describe(cohort: str, name: str = "layers") -> pd.DataFrame:
    """A table of `subtyper describe`."""
    return cohort_table(load_cohort(cohort), name)


def mend(cohort: str, name: str, action: str = "swap", samples: Sequence[str] = ()) -> Cohort:
    """Store a copy of a cohort in which the profiles of the table `swaps` are swapped back or dropped."""
    found = mended(load_cohort(cohort), action, as_tuple(samples))
    save_cohort(found, name, replace=False)
    return found


def train(cohort: str, name: str, **settings: Any) -> Run:
    """Train and wait for the end. The settings are the fields of `RunSettings`."""
    return control.train(name, RunSettings(cohort=cohort, **settings))


def table(run: Run, name: str, **options: Any) -> pd.DataFrame:
    """A table of `subtyper export`, with its options, such as `models` and `subtype`."""
    return export(run, name, **options)


def figure(
    run: Run, name: str, model: str = "", subtype: str = "", layer: str = "", versus: str = ""
) -> go.Figure:
    """One of `folds`, `confusion`, `reliability`, `markers`, `volcano`, `subnetwork`, `panel`, `hazards`."""
    model = model or default_model(run)
    subtype = subtype or run.classes[0]
    layer = layer or run.layers[0]

    def calls(*, calibrated: bool = True) -> Calls:
        return Calls.from_table(performance.predictions(run, [model], calibrated=calibrated))

    def diagram() -> go.Figure:
        before, after = (
            reliability(*calls(calibrated=scaled).claims(), run.settings.repeats) for scaled in (False, True)
        )
        return reliability_diagram(before, after, model)

    def bars() -> go.Figure:
        ranked = markers.biomarkers(run, [model], subtype)
        return biomarkers.marker_bars(ranked[ranked["layer"] == layer].head(15))

    figures = {
        "folds": lambda: comparison.fold_plot(fold_scores(performance.predictions(run)), "accuracy"),
        "confusion": lambda: comparison.confusion_matrix(calls()),
        "reliability": diagram,
        "markers": bars,
        "volcano": lambda: volcano(contrast(run, [model], subtype, versus, layer)),
        "panel": lambda: size_curve(panels.sizes(run)),
        "hazards": lambda: forest_plot(hazard_ratios(run, model)),
        "subnetwork": lambda: network.network_drawing(subnetworks.subnetwork(run, subtype)).figure(),
    }
    if name not in figures:
        raise InputError(f"There is no figure '{name}'. The figures are {listing(figures)}.")
    return figures[name]().update_layout(template="plotly_white")


def predict(
    run: Run,
    layers: Files,
    model: str = "",
    *,
    align: bool = False,
    labels: Paths = (),
    label_column: str = "",
    by_rank: bool = False,
    batch: str = "",
    sheet: str | Path = "",
    sample: str = "",
) -> pd.DataFrame:
    """The table of `subtyper predict`. Its `attrs["notes"]` say what was done and what accuracy to expect."""
    from .prediction import scoring, validation  # They need torch.
    from .prediction.predictor import final_predictor
    from .reporting.patient_sheet import patient_sheet

    predictor = final_predictor(run, model or default_model(run))
    sheets = read_sheets(list(map(Path, as_tuple(labels))))
    cohort = read_newcomers(
        _requests(layers), predictor.templates, sheets, label_column, own_scale=align, by_rank=by_rank
    )
    found = scoring.predict(predictor, cohort, align=align, by_rank=by_rank, batch=batch)
    if sheet:
        Path(sheet).write_text(patient_sheet(found, sample), encoding="utf-8")
    calls, notes = found.calls, [*map(str, cohort.report.notes), *found.notes]
    if sheets:
        calls = validation.with_labels(
            calls, cohort.labels, validation.match_classes(cohort.classes, run.classes)
        )
        notes.append(validation.validation_summary(calls, run.classes))
    calls.attrs["notes"] = notes
    return calls


def report(run: Run, path: str | Path, *, with_ids: bool = False) -> None:
    """Write the run's report as one HTML file."""
    Path(path).write_text(reports.report(run, with_ids=with_ids), encoding="utf-8")


def _requests(layers: Files) -> tuple[LayerRequest, ...]:
    return tuple(
        file if isinstance(file, LayerRequest) else LayerRequest(name, as_tuple(file))
        for name, file in layers.items()
    )
