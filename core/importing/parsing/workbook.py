"""Excel and OpenDocument workbooks. A sheet becomes text, and is read as any other table."""

import csv
import io
import re
import zipfile
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from ...common.errors import AmbiguityError, InputError
from ...io.files import ZIP, check_size, readable, signature

MOST_BYTES = 2**31
LABELS_NAME = re.compile("label|clinic|pheno|sample|patient|meta(?!b)|annot|subtype|class", re.IGNORECASE)
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def is_workbook(path: Path) -> bool:
    if not signature(path).startswith(ZIP):
        return signature(path).startswith(_OLD_EXCEL)
    with readable(path), zipfile.ZipFile(path) as archive:
        if found := any(name.startswith(("xl/workbook.", "content.xml")) for name in archive.namelist()):
            check_size(path, sum(item.file_size for item in archive.infolist()), MOST_BYTES)
        return found


def sheet_names(path: Path) -> list[str]:
    """The sheets that could hold a table."""
    return list(_sheets(path))


def sheet_text(path: Path, part: str, layer: str) -> tuple[str, str]:
    """How to name the chosen sheet in a message, and its cells with tabs between them."""
    sheets = _sheets(path)
    likely = [name for name in sheets if bool(LABELS_NAME.search(name)) != bool(layer)]
    chosen = choose_part(path, list(sheets), part, layer, likely)
    text = io.StringIO()
    rows = ([_text(cell) for cell in row] for row in sheets[chosen])
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return f"{path.name} (sheet '{chosen}')", text.getvalue()


def choose_part(path: Path, parts: list[str], part: str, layer: str, likely: list[str]) -> str:
    """The sheet or modality that was named, that bears the layer's name, or that alone is likely."""
    named = [name for name in parts if name.strip().casefold() == (part or layer).strip().casefold()]
    for candidates in (named,) if part else (named, parts, likely):
        if len(candidates) == 1:
            return candidates[0]
    if not parts:
        raise InputError(f"{path.name} holds no table. Check that it is the right file.")
    question = f"{path.name} has no table '{part}'." if part else f"{path.name} holds several tables."
    wanted = f"the layer '{layer}'" if layer else "the labels"
    raise AmbiguityError(
        f"{question} Which holds {wanted}?", "part" if layer else "labels_part", parts, layer
    )


def _sheets(path: Path) -> dict[str, list[list]]:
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
