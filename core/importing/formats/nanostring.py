"""NanoString's RCC files, each the raw counts of one sample."""

import csv
import re
from dataclasses import replace

from ...common.errors import InputError
from ...io.files import read_text
from ..grid import Grid, Stated
from ..parsing.numbers import read_columns
from ..parsing.table import Table
from ..request import FEATURES_IN_ROWS, LayerRequest
from .format import Format, Proposal, Source


def _section(text: str, name: str) -> list[list[str]]:
    found = re.search(rf"(?s)<{name}>[^\n]*\n(.*?)</{name}>", text)
    rows = csv.reader(found[1].splitlines() if found else [])
    return [[cell.strip() for cell in row] for row in rows if any(cell.strip(' "') for cell in row)]


def _grid(source: Source, request: LayerRequest) -> Grid:
    text, name = read_text(source.path), source.path.name
    header, *rows = _section(text, "Code_Summary") or [[]]
    if not (rows and {"CodeClass", "Name", "Count"} <= set(header)):
        raise InputError(
            f"{name} is an RCC file whose counts are cut short or missing. Copy it again from the instrument."
        )
    table = Table(name, ",", [], [], [], iter(()), lambda: len(text)).with_rows(header, rows)
    grid = read_columns(
        table, request, [header.index("Name"), header.index("CodeClass")], [header.index("Count")]
    )
    attributes = {row[0]: row[1] for row in _section(text, "Sample_Attributes") if len(row) > 1}
    described = {"Sample ID": [attributes.get("ID", "")]}
    return replace(grid, described=described, stated=Stated(orientation=FEATURES_IN_ROWS, features="Name"))


FORMAT = Format(
    recognises=lambda source: bool(re.match(rb'(\xef\xbb\xbf)?\s*"?<Header>', source.start)),
    grid=_grid,
    layers=lambda source: [Proposal("nanostring", joined=True)],
    has_labels=lambda source: False,
    one_sample=True,
    files=(".rcc",),
)
