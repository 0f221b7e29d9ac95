"""Excel and OpenDocument workbooks. A sheet becomes text, and is read as any other table."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from ...common.errors import AmbiguityError, InputError
from ...common.wording import listing
from ...io.files import ZIP, check_size, readable, signature
from ...kinds import hinted_kinds
from ..vocabulary import FEATURE_ID
from .cells import MISSING, is_text

MOST_BYTES = 2**31
LABELS_NAME = re.compile("label|clinic|pheno|sample|patient|meta(?!b)|annot|subtype|class", re.IGNORECASE)
_NOTES_NAME = re.compile(
    r"read[ _]?me|^about|^notes?$|legend|contents|dictionary|instructions", re.IGNORECASE
)
LAYER, LABELS, NOTES = "layer", "labels", "notes"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_KEPT = ContextVar[dict[Path, dict[str, list[list]]]]("workbooks")


@contextmanager
def keeping_workbooks() -> Iterator[None]:
    """While this lasts, a workbook is loaded once, however many layers and labels are read from it."""
    with _KEPT.set({}):
        yield


def is_workbook(path: Path) -> bool:
    if not signature(path).startswith(ZIP):
        return signature(path).startswith(_OLD_EXCEL)
    with readable(path), zipfile.ZipFile(path) as archive:
        if found := any(name.startswith(("xl/workbook.", "content.xml")) for name in archive.namelist()):
            check_size(path, sum(item.file_size for item in archive.infolist()), MOST_BYTES)
        return found


def sheet_roles(path: Path) -> dict[str, str]:
    """What each sheet that could hold a table seems to be: a layer, labels or notes."""
    return {name: _role(name, rows) for name, rows in _sheets(path).items()}


def sheet_text(path: Path, part: str, layer: str) -> tuple[str, str, tuple[str, ...]]:
    """The chosen sheet's name, its cells with tabs between them, and notes for the report."""
    sheets = _sheets(path)
    roles = {name: _role(name, rows) for name, rows in sheets.items()}
    likely = [name for name, role in roles.items() if role == (LAYER if layer else LABELS)]
    tables = [name for name, role in roles.items() if role != NOTES]
    chosen = choose_part(path, list(sheets), part, layer, likely or tables)
    text = io.StringIO()
    rows = ([_text(cell) for cell in row] for row in sheets[chosen])
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    skipped = [name for name in sheets if name not in (chosen, *tables)]
    notes = (f"Sheets that hold no measurements or labels were skipped: {listing(skipped)}",)
    return chosen, text.getvalue(), notes if skipped and layer else ()


def choose_part(path: Path, parts: list[str], part: str, layer: str, likely: list[str]) -> str:
    """The part that was named; or else the one with the layer's name, of its kind, or alone likely."""
    named = [name for name in parts if name.strip().casefold() == (part or layer).strip().casefold()]
    alike = [name for name in likely if hinted_kinds(layer) and hinted_kinds(name) == hinted_kinds(layer)]
    for candidates in (named,) if part else (named, parts, alike, likely):
        if len(candidates) == 1:
            return candidates[0]
    if not parts:
        raise InputError(f"{path.name} holds no table. Check that it is the right file.")
    question = f"{path.name} has no table '{part}'." if part else f"{path.name} holds several tables."
    wanted = f"the layer '{layer}'" if layer else "the labels"
    raise AmbiguityError(
        f"{question} Which holds {wanted}?", "part" if layer else "labels_part", parts, layer
    )


def _role(name: str, rows: list[list]) -> str:
    """By what the sheet holds and, where that could be either, by its name."""
    rows = [row for row in rows if sum(cell != "" for cell in row) > 1]
    body = [[_text(cell) for cell in row[:500]] for row in rows[1 :: 1 + len(rows) // 100]]
    cells = [cell for row in body for cell in row[1:] if not MISSING.fullmatch(cell)]
    numbers = sum(not is_text(cell) for cell in cells) / max(1, len(cells))
    if not cells or (_NOTES_NAME.search(name) and numbers < 0.8):
        return NOTES
    has_classes = any(map(_could_be_classes, [*zip(*body, strict=False), *(row[1:] for row in body)]))
    if hinted_kinds(name) and (numbers > 0.8 or not LABELS_NAME.search(name)):
        return LAYER
    if LABELS_NAME.search(name) and (has_classes or numbers < 0.8):
        return LABELS
    if numbers >= 0.8 or (numbers >= 0.5 and not has_classes):
        return LAYER
    if has_classes:  # A few clinical numbers, or a table of measurements with its annotations.
        return LAYER if any(map(FEATURE_ID.search, map(str, rows[0][:2]))) else LABELS
    return NOTES


def _could_be_classes(cells: Sequence[str]) -> bool:
    given = [cell for cell in cells if cell]
    return 1 < len(set(given)) <= len(given) / 2 and not any(
        re.fullmatch(r"-?\d*\.\d+", cell) for cell in given
    )


def _sheets(path: Path) -> dict[str, list[list]]:
    kept = _KEPT.get({})
    if path not in kept:
        kept[path] = _load(path)
    return kept[path]


def _load(path: Path) -> dict[str, list[list]]:
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names}
        return {
            name: [[]] * sheet.start[0] + sheet.to_python()  # Rows keep their numbers.
            for name, sheet in sheets.items()
            if sheet.start and min(sheet.height, sheet.width) > 1
        }
    except CalamineError as error:
        raise InputError(f"{path.name} cannot be opened as a workbook ({error}). Save it again.") from error


def _text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else " ".join(str(cell).split())
