"""The cohort's sheet of samples: their classes, batches and survival."""

import pandas as pd

from ...cohort.report import Report
from ...common.errors import InputError
from ...common.wording import listing
from ..grid import unique_names
from ..request import ImportRequest
from ..vocabulary import flat
from . import labels
from .matching import Matched


def annotations(matched: Matched, keep: str = "") -> pd.DataFrame:
    """The sheets' columns, less the features of a table that was also given as the labels."""
    cells = matched.sheet.cells
    shared = cells.columns.intersection(
        [name for matrix in matched.matrices.values() for name in matrix.features]
    )
    if len(shared) <= len(cells.columns) / 2:
        return cells
    return cells.drop(columns=[name for name in shared if not labels.may_be_label(name, keep)])


def describe_samples(
    matched: Matched, request: ImportRequest, report: Report
) -> tuple[pd.DataFrame, dict[str, str], list[str]]:
    """The sheet of samples, the roles of its columns, and the files' names for the columns in use.

    Its patients are those that barcodes give. Columns of the labels may add others later.
    """
    cells = annotations(matched, request.label_column).copy()
    label = labels.label_column(cells, request.label_column)
    if conflicts := matched.sheet.conflicts.get(label):
        names = listing(matched.names.get(key, key) for key in conflicts)
        files = listing(path.name for path in request.labels)
        raise InputError(
            f"In {files}, {names} is repeated with more than one '{label}'. Keep one row for each."
        )
    report.add("read", "labels", "The classes come from the column", [label])
    roles = labels.find_roles(cells, label, request, report)
    answers = [label, *roles.values()]
    classes = labels.tidy_classes(cells[label], request, report)

    barcodes = pd.Series(
        {key: sample.stem for key, sample in matched.ids.items() if sample.barcode}, dtype="str"
    )
    patients = barcodes.reindex(cells.index)
    sizes = cells.nunique()
    for name in cells.columns[(sizes > 1) & (sizes < cells.count()) & (sizes <= labels.MOST_CLASSES)].union(
        [roles["batch"]] if "batch" in roles else []
    ):
        if name != label and len(set(map(flat, cells[name].dropna().unique()))) < sizes[name]:
            cells[name] = labels.respelt(cells[name], f"value(s) of '{name}'", report)

    if "time" in roles:
        cells[roles["time"]], cells[roles["event"]] = labels.survival(
            cells[roles["time"]], cells[roles["event"]]
        )
    if "batch" not in roles and len(barcodes) == len(cells) and "site" not in cells:
        cells["site"], roles["batch"] = barcodes.str[5:7], "site"
        report.add("read", "labels", "The site comes from the barcodes")
    for role, name in roles.items():
        report.add(
            "read", "labels", f"The {role if role == 'batch' else 'survival ' + role} is the column", [name]
        )
    cells = cells.drop(columns=[] if label in roles.values() else label).dropna(axis=1, how="all")
    renamed = dict(
        zip(cells.columns, unique_names(["label", "patient", "sample", *cells.columns])[3:], strict=True)
    )
    sheet = pd.concat(
        [classes.rename("label"), patients.rename("patient"), cells.rename(columns=renamed)], axis=1
    )
    roles = {role: renamed[name] for role, name in roles.items() if name in renamed}
    return sheet.set_axis(matched.names[sheet.index]), roles, answers
