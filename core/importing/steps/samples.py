"""Line samples up across layers and sheets."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...cohort.report import Report
from ...common.errors import AmbiguityError, InputError
from ...common.wording import counted, listing
from ..grid import Sheet, unique_names
from ..parsing.cells import MISSING
from ..vocabulary import ANY_ID, PATIENT_ID, names_classes
from .decorations import across_layers, trimmed
from .feature_names import recognised
from .id_column import candidates, choose_ids, could_be_ids, likeliest, standing
from .ids import SampleId, parse_id, stems
from .matrix import Matrix

# Ids are looked for this far into a sheet, which may be a whole table of measurements.
ID_COLUMNS = 250
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass(frozen=True, eq=False)
class Joined:
    """The sheets' cells for each measured sample, by key.

    `spellings` are the sheets' ids, and `conflicts` the samples on which two rows disagree, by column.
    """

    cells: pd.DataFrame
    spellings: pd.Series
    conflicts: dict[str, list[str]]


def possible_ids(sheets: Sequence[Sheet]) -> set[str]:
    """The stems of every column whose cells mostly differ, and of any header that may hold ids."""
    found: set[str] = set()
    for sheet in sheets:
        columns = _id_columns(sheet)
        telling = [
            cells
            for place, (name, cells) in enumerate(columns.items())
            if standing(name, cells, first=not place) or could_be_ids(name, cells)
        ]
        for cells in telling or columns.values():
            found |= stems(cells)
        if _may_be_turned(sheet):
            found |= stems(sheet.header[1:])
    return found


def short_names(matrices: Mapping[str, Matrix], known: Collection[str]) -> dict[str, list[str]]:
    """Each layer's samples, less whatever keeps them from matching the labels or the other layers."""
    return across_layers({layer: trimmed(matrix.samples, known)[0] for layer, matrix in matrices.items()})


def choose_samples(
    matrix: Matrix, names: list[str], keep_normals: bool, layer: str, report: Report
) -> dict[int, tuple[SampleId, str]]:
    """For each row to keep, its parsed id and its name, which is from `short_names`."""
    if shortened := [pair for pair in zip(matrix.samples, names, strict=True) if pair[0] != pair[1]]:
        long, short = shortened[0]
        report.add(
            "transformed", layer, f"Ids were shortened to match the other files: '{long}' is '{short}'"
        )
    rows: dict[str, int] = {}
    ids = [parse_id(name) for name in names]
    dropped: dict[str, list[str]] = {}
    for row in sorted(range(len(names)), key=lambda row: (ids[row].tissue, names[row].upper())):
        first = rows.get(ids[row].key)
        if MISSING.fullmatch(names[row]) or names[row].lower() in ("total", "sum", "mean", "average"):
            reason = "row(s) or column(s) [names|name] no sample"
        elif ids[row].normal and not keep_normals:
            reason = "sample(s) [is|are] normal tissue by barcode (--keep-normals keeps it)"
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
    for sheet in sorted(sheets, key=lambda sheet: -_matches(sheet, sample_stems) if len(sheets) > 1 else 0):
        patients = joined.cells.get(patient_column(joined.cells), pd.Series([], dtype="str")).dropna()
        patients = patients.map(lambda name: parse_id(name).stem)
        by_patient = len(patients) > 0 and _matches(sheet, set(patients)) > _matches(sheet, sample_stems)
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
        name
        for name in cells
        if PATIENT_ID.fullmatch(name) and cells[name].nunique() > max(2, len(cells) / 20)
    )
    return next(fitting, "")


def _id_columns(sheet: Sheet) -> dict[str, list[str]]:
    names = unique_names(sheet.header)
    if sheet.ids is not None:
        return {names[sheet.ids]: sheet.cells[sheet.ids].tolist()}
    columns = {place: sheet.cells[place] for place in sheet.cells.columns[:ID_COLUMNS]}
    columns |= {
        place: sheet.cells[place]
        for place in sheet.cells.columns[ID_COLUMNS:]
        if ANY_ID.fullmatch(names[place])
    }
    return {
        names[place]: cells.tolist()
        for place, cells in columns.items()
        if not place
        or (cells.nunique() > len(cells) / 3 and not cells.head(20).str.fullmatch(r"-?\d*[.,]\d+").any())
    }


def _may_be_turned(sheet: Sheet) -> bool:
    """A sheet with a column named like one of classes, and no such row, has its samples in rows."""
    upright = names_classes(sheet.header[1:]) and not names_classes(sheet.cells[0].tolist()[:1000])
    return sheet.ids is None and not (
        upright and len(sheet.header) > len(sheet.cells) > 3 and recognised(sheet.header) > 0.3
    )


def _in_header(sheet: Sheet, known: set[str]) -> int:
    return trimmed(sheet.header[1:], known)[1] if _may_be_turned(sheet) else 0


def _matches(sheet: Sheet, known: set[str]) -> int:
    """How many known stems the sheet holds, leaving aside numbers that may match by accident."""
    found = candidates(_id_columns(sheet), known)
    return max(
        _in_header(sheet, known), *(each.count if each.standing else min(1, each.count) for each in found)
    )


def _by_id(sheet: Sheet, known: set[str], shown: str, report: Report) -> tuple[list[str], pd.DataFrame]:
    """The sheet's ids, and its other columns with a row for each id and missing cells marked."""
    found, in_header = candidates(_id_columns(sheet), known), _in_header(sheet, known)
    if not (count := likeliest(found).count) and not in_header:
        meant = likeliest(found)
        advice = " The GDC's files need the cart's sample sheet among them." if _UUID.search(shown) else ""
        raise InputError(
            f"{sheet.name} shares no sample with the measurements. Its column '{meant.name}' has "
            f"{listing(meant.ids, 3) or 'no rows'}, and {shown}. Use the same ids in both.{advice}"
        )
    header, cells, how = sheet.header, sheet.cells, ""
    if in_header > count:
        header, place, how = [header[0], *cells[0]], 0, ", with samples in columns"
        cells = pd.DataFrame(np.vstack([sheet.header[1:], cells.to_numpy()[:, 1:]]).T, dtype="str")
    else:
        best = found[0] if sheet.ids is not None else choose_ids(found, sheet.name, _which_column)
        place = unique_names(header).index(best.name)
        if parse_id(header[place]).stem in known:
            cells = pd.concat([pd.DataFrame([header], dtype="str"), cells], ignore_index=True)
            header, how = [""] * len(header), ", and no header"
    cells = cells.set_axis(unique_names(header), axis=1)
    column = cells.columns[place]
    report.add("read", "labels", f"{sheet.name} has {len(cells):,} rows{how}, named by", [column])
    for note in sheet.notes:
        report.add("read", "labels", note)
    return trimmed(cells.pop(column).tolist(), known)[0], cells.mask(_missing(cells))


def _which_column(question: str, choices: list[str]) -> AmbiguityError:
    return AmbiguityError(question, "sample_column", choices)


def _missing(cells: pd.DataFrame) -> np.ndarray:
    """A dash is a value in a column that also has plus signs."""
    flat = pd.Series(cells.to_numpy().ravel(), dtype="str")

    def fitting(pattern: str) -> np.ndarray:
        return flat.str.fullmatch(pattern, case=False).to_numpy(dtype=bool).reshape(cells.shape)

    return fitting(MISSING.pattern) & ~(fitting("--?") & fitting(r"\d?\++|\+/-").any(axis=0))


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
