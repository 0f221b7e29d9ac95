"""The one reader: any supported file to a grid of numbers, or to a sheet of text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..errors import InputError
from ..files import signature
from . import mogonet
from .binary import HDF5, binary_cells, binary_grid, is_binary, modalities
from .delimited import COMMENT, Table, open_table
from .grid import Grid, read_grid
from .request import LayerRequest
from .siblings import SAMPLE_SHEET, join_siblings, measure_column
from .workbook import LABELS_NAME, is_workbook, sheet_names

MOST_SHEET_BYTES = 2**28


@dataclass(frozen=True, eq=False)
class Sheet:
    """A file's cells as text. The header may be blank, repeated or, in a file that has none, data."""

    name: str
    header: list[str]
    cells: pd.DataFrame


def read_layer(request: LayerRequest) -> Grid:
    if len(request.files) > 1 or (path := request.files[0]).is_dir():
        return join_siblings(request)
    if mogonet.FILE.fullmatch(path.name):
        return mogonet.mogonet_grid(path)
    if is_binary(path):
        return binary_grid(path, request)
    with open_table(path, request.part, request.name) as table:
        return read_grid(table, request) if measure_column(table) is None else join_siblings(request)


def read_sheet(path: Path, part: str = "") -> Sheet:
    if mogonet.FILE.fullmatch(path.name):
        frame = mogonet.mogonet_labels(path)
    elif is_binary(path):
        frame = binary_cells(path)
    else:
        with open_table(path, part, limit=MOST_SHEET_BYTES) as table:
            geo = any(row[0] == "!Sample_geo_accession" for row in table.above)
            frame = _geo_samples(table.above) if geo else _cells(table)
    header = [str(name) for name in frame.columns]
    return Sheet(path.name, header, frame.set_axis(range(len(header)), axis=1))


def propose_layers(paths: Sequence[Path]) -> list[LayerRequest]:
    """Sort a heap of files into layers: one for each table, sheet or modality, or each set of siblings."""
    found: list[tuple[str, tuple[Path, ...], str]] = []
    siblings: dict[str, list[Path]] = {}
    sheets = [path for path in paths if SAMPLE_SHEET.fullmatch(path.name)]
    for path in (path for path in paths if path not in sheets):
        stem = path.name.partition(".")[0] or "layer"
        if numbered := mogonet.FILE.fullmatch(path.name):
            if numbered["split"] == "tr" and (table := numbered["table"]) != "labels":
                found.append((mogonet.LAYERS.get(table, f"layer {table}"), (path,), ""))
        elif is_workbook(path):
            parts = [name for name in sheet_names(path) if not LABELS_NAME.search(name)]
            found += [(part, (path,), part) for part in parts] if len(parts) > 1 else [(stem, (path,), "")]
        elif is_binary(path):
            found += [(part, (path,), part) for part in modalities(path)] or [(stem, (path,), "")]
        elif assay := _single_sample_assay(path):
            siblings.setdefault(assay, []).append(path)
        else:
            found.append((stem, (path,), ""))
    found += [(assay, (*files, *sheets), "") for assay, files in siblings.items()]
    names = [name[:60] for name, _, _ in found]
    return [
        LayerRequest(f"{name} {place + 1}" if names.count(name) > 1 else name, files, part=part)
        for place, (name, (_, files, part)) in enumerate(zip(names, found, strict=True))
    ]


def propose_labels(paths: Sequence[Path]) -> list[Path]:
    """The files of measurements that bring their own labels."""
    return [
        path
        for path in paths
        if path.name == mogonet.LABELS
        or "series_matrix" in path.name
        or signature(path).startswith(HDF5)
        or (is_workbook(path) and any(map(LABELS_NAME.search, sheet_names(path))))
    ]


def _single_sample_assay(path: Path) -> str:
    with open_table(path) as table:
        if measure_column(table) is None:
            return ""
        first = table.head[0][0] if table.head else ""
    return "methylation" if re.match(r"cg\d", first) else "mirna" if first.startswith("hsa-") else "mrna"


def _cells(table: Table) -> pd.DataFrame:
    width, rows = len(table.header), []
    for number, line in table.lines:
        cells = [cell.strip() for cell in table.cells(line)]
        if cells == table.header or (COMMENT.match(line) and len(cells) != width):
            continue
        if any(cells[width:]):
            raise InputError(
                f"{table.name}, line {number:,}, has {len(cells)} cells where the header has {width}. Put a "
                "cell that holds the separator in quotation marks."
            )
        rows.append(cells[:width] + [""] * (width - len(cells)))
    return pd.DataFrame(rows, columns=table.header, dtype="str")


def _geo_samples(lines: list[list[str]]) -> pd.DataFrame:
    """GEO writes a sample's characteristics as `key: value`, and not always in the same order."""
    samples: dict[int, dict[str, str]] = {}
    for tag, *cells in lines:
        for place, cell in enumerate(cells):
            if tag.startswith("!Sample_characteristics") and cell:
                key, _, value = cell.partition(":") if ":" in cell else ("characteristics", "", cell)
                samples.setdefault(place, {})[key.strip()] = value.strip()
            elif tag in ("!Sample_geo_accession", "!Sample_title", "!Sample_source_name_ch1"):
                samples.setdefault(place, {})[tag.removeprefix("!Sample_")] = cell
    return pd.DataFrame(samples.values(), dtype="str").fillna("")
