"""Line samples up across layers and sheets."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...cohort.report import Report
from ...common.errors import InputError
from ...common.wording import counted, listing
from ..grid import Sheet, unique_names
from ..parsing.cells import MISSING
from .ids import SampleId, parse_id, stems, trimmed
from .orientation import Matrix

# Ids are looked for this far into a sheet, which may be a whole table of measurements.
ID_COLUMNS = 250
PATIENT = re.compile(
    r"_?(patient|case|subject|donor|participant|individual)[ _.]?(id|barcode|n(o|r|umber))?", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Joined:
    """The sheets' cells for each measured sample, by key.

    `spellings` are the sheets' ids, and `conflicts` the samples on which two rows disagree, by column.
    """

    cells: pd.DataFrame
    spellings: pd.Series
    conflicts: dict[str, list[str]]


def possible_ids(sheets: Sequence[Sheet]) -> set[str]:
    """The stems of every header, and of every column whose cells mostly differ."""
    columns = [column for sheet in sheets for column in _id_columns(sheet).values()]
    return stems(name for names in (*columns, *(sheet.header[1:] for sheet in sheets)) for name in names)


def choose_samples(
    matrix: Matrix, known: Collection[str], keep_normals: bool, layer: str, report: Report
) -> dict[int, tuple[SampleId, str]]:
    """For each row to keep, its parsed id and its name."""
    names = trimmed(matrix.samples, known)[0]
    if names != matrix.samples:
        report.add(
            "transformed",
            layer,
            f"Ids were shortened to match the labels: '{matrix.samples[0]}' is '{names[0]}'",
        )
    rows: dict[str, int] = {}
    ids = [parse_id(name) for name in names]
    dropped: dict[str, list[str]] = {}
    for row in sorted(range(len(names)), key=lambda row: (ids[row].tissue, names[row].upper())):
        first = rows.get(ids[row].key)
        if MISSING.fullmatch(names[row]) or names[row].lower() in ("total", "sum", "mean", "average"):
            reason = "row(s) or column(s) [names|name] no sample"
        elif ids[row].normal and not keep_normals:
            reason = "sample(s) [is|are] normal tissue by barcode (the setting --keep-normals keeps it)"
        elif first is None:
            rows[ids[row].key] = row
            continue
        elif np.array_equal(matrix.values[row], matrix.values[first], equal_nan=True):
            reason = "sample(s) [is|are] listed again with the same values"
        elif ids[row].barcode and names[row].upper() != names[first].upper():
            reason = (
                "sample(s) [is a further vial or aliquot|are further vials or aliquots] of one that was kept"
            )
        else:
            spelt = listing(dict.fromkeys([names[first], names[row]]))
            raise InputError(
                f"{matrix.file} repeats the sample {spelt} with different values. Remove one, or give each "
                "its own id."
            )
        dropped.setdefault(reason, []).append(matrix.samples[row])
    for reason, samples in dropped.items():
        report.count("dropped", layer, reason, samples)
    if not rows:
        reason, samples = next(iter(dropped.items()))
        raise InputError(f"No sample of {matrix.file} is left: {counted(len(samples), reason)}.")
    return {row: (ids[row], names[row]) for row in rows.values()}


def join_sheets(sheets: Sequence[Sheet], measured: dict[str, SampleId], shown: str, report: Report) -> Joined:
    """`shown` quotes some measured ids, for a message. A sheet of patients joins through one of samples."""
    keys, sample_stems = pd.Index(measured, dtype="str"), {sample.stem for sample in measured.values()}
    joined = Joined(pd.DataFrame(index=keys), pd.Series(index=keys, dtype="str"), {})
    for sheet in sorted(sheets, key=lambda sheet: -_best_ids(sheet, sample_stems)[0]):
        patients = joined.cells.get(patient_column(joined.cells), pd.Series([], dtype="str")).dropna()
        patients = patients.map(lambda name: parse_id(name).stem)
        by_patient = _best_ids(sheet, set(patients))[0] > _best_ids(sheet, sample_stems)[0]
        names, cells = _by_id(sheet, set(patients) if by_patient else sample_stems, shown, report)
        ids = [parse_id(name) for name in names]
        row_keys = pd.Series([sample.key for sample in ids], cells.index, dtype="str")
        wanted = patients if by_patient else _wanted(measured, ids, report)
        used = row_keys.isin(wanted)
        report.count(
            "dropped",
            "labels",
            f"row(s) of {sheet.name} [matches|match] no sample",
            np.array(names)[~used].tolist(),
        )

        cells = cells[used].set_axis(row_keys[used])
        cells.columns = [f"{name} ({sheet.name})" if name in joined.cells else name for name in cells.columns]
        if len(repeated := cells[cells.index.duplicated(keep=False)]):
            report.count(
                "merged", "labels", f"id(s) [has|have] several rows in {sheet.name}", repeated.index.unique()
            )
            differ = repeated.apply(lambda column: column.str.casefold()).groupby(level=0).nunique() > 1
            joined.conflicts.update(
                {name: differ.index[differ[name]].tolist() for name in differ if differ[name].any()}
            )
            cells = cells.groupby(level=0).first()
        if not by_patient:
            spellings = pd.Series(names, row_keys).groupby(level=0).first()
            joined.spellings.update(spellings)
        joined = Joined(
            joined.cells.join(cells.reindex(wanted).set_axis(wanted.index)),
            joined.spellings,
            joined.conflicts,
        )
    return joined


def patient_column(cells: pd.DataFrame) -> str:
    """A column that is named like one of patients, and is not a label such as case and control."""
    fitting = (
        name for name in cells if PATIENT.fullmatch(name) and cells[name].nunique() > max(2, len(cells) / 20)
    )
    return next(fitting, "")


def _id_columns(sheet: Sheet) -> dict[int, list[str]]:
    columns = {place: sheet.cells[place] for place in sheet.cells.columns[:ID_COLUMNS]}
    return {
        place: cells.tolist()
        for place, cells in columns.items()
        if not place
        or (cells.nunique() > len(cells) / 3 and not cells.head(20).str.fullmatch(r"-?\d*[.,]\d+").any())
    }


def _best_ids(sheet: Sheet, known: set[str]) -> tuple[int, int | None]:
    """How many known stems the best column holds, and its place, which is None for the header."""
    scores: dict[int | None, tuple[int, bool, int]] = {
        place: (trimmed(cells, known)[1], any(parse_id(cell).tissue for cell in cells[:50]), len(set(cells)))
        for place, cells in _id_columns(sheet).items()
    }
    scores[None] = trimmed(sheet.header[1:], known)[1], False, 0
    best = max(scores, key=scores.__getitem__)
    return scores[best][0], best


def _by_id(sheet: Sheet, known: set[str], shown: str, report: Report) -> tuple[list[str], pd.DataFrame]:
    """The sheet's ids, and its other columns with a row for each id and missing cells marked."""
    count, place = _best_ids(sheet, known)
    if not count:
        raise InputError(
            f"{sheet.name} shares no sample with the measurements. Its first column has "
            f"{listing(sheet.cells[0], 3) or 'no rows'}, and {shown}. Use the same ids in both."
        )
    header, cells, how = sheet.header, sheet.cells, ""
    if place is None:
        header, place, how = [header[0], *cells[0]], 0, ", with samples in columns"
        cells = pd.DataFrame(np.vstack([sheet.header[1:], cells.to_numpy()[:, 1:]]).T, dtype="str")
    elif parse_id(header[place]).stem in known:
        cells = pd.concat([pd.DataFrame([header], dtype="str"), cells], ignore_index=True)
        header, how = [""] * len(header), ", and no header"
    cells = cells.set_axis(unique_names(header), axis=1)
    column = cells.columns[place]
    report.add("read", "labels", f"{sheet.name} has {len(cells):,} rows{how}, named by", [column])
    for note in sheet.notes:
        report.add("read", "labels", note)
    names = trimmed(cells.pop(column).tolist(), known)[0]
    flat = pd.Series(cells.to_numpy().ravel(), dtype="str")
    return names, cells.mask(flat.str.fullmatch(MISSING.pattern, case=False).to_numpy().reshape(cells.shape))


def _wanted(measured: dict[str, SampleId], rows: list[SampleId], report: Report) -> pd.Series:
    """The key of the row that describes each sample.

    A patient's row describes her primary tumour; only if none was measured does it go to a later tumour.
    """
    patients = {row.stem for row in rows if row.barcode and not row.tissue}
    described = {row.key for row in rows}
    heirs = [
        key
        for key, sample in measured.items()
        if sample.stem in patients
        and sample.stem not in measured
        and key not in described
        and not sample.normal
    ]
    report.count(
        "kept",
        "labels",
        "later tumour(s) took [its|their] patient's row, as she has no primary sample",
        heirs,
    )
    return pd.Series({key: key for key in measured} | {key: measured[key].stem for key in heirs}, dtype="str")
