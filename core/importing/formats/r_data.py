"""R's .rds and .rda files: matrices and data frames, alone or in lists. No R code is run."""

import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from ...common.errors import InputError
from ...common.wording import listing
from ...io.files import open_bytes
from ..grid import Grid, check_values
from ..parsing.frames import as_text, frame_grid
from ..parsing.workbook import choose_part
from ..request import LayerRequest
from ..vocabulary import names_classes
from .format import Format, Proposal, Source

MOST_BYTES = 2**31
ROW_NAMES = "row names"


@dataclass(frozen=True, eq=False)
class Content:
    """The file's tables, and its vectors as columns beside the samples of the matrices in their lists.

    Both are by their place in the lists, as in `train/mrna`.
    """

    tables: dict[str, pd.DataFrame]
    vectors: dict[str, pd.DataFrame]

    def parts(self) -> dict[str, list[str]]:
        """Tables of one name in sister lists, such as training and test samples, are one part."""
        parts: dict[str, list[str]] = {}
        for place in self.tables:
            parts.setdefault(place.rpartition("/")[2], []).append(place)
        return parts

    def measured(self, part: str) -> bool:
        """Whether most of a part's columns are numbers, and none is named like one of classes."""
        table = self.tables[self.parts()[part][0]]
        numbers = sum(dtype.kind in "fiub" for dtype in table.dtypes) / max(1, table.shape[1])
        return numbers > 0.8 or (numbers >= 0.5 and not names_classes(table.columns))


def _content(path: Path) -> Content:
    objects = dict(_objects(_load(path), ""))
    tables = {
        place or path.stem: table for place, each in objects.items() if (table := _table(each)) is not None
    }
    if not tables:
        classes = [
            str(np.ravel(getattr(each, "class", "S4"))[0])
            for each in objects.values()
            if isinstance(each, SimpleNamespace)
        ]
        held = (
            f"an object of class {listing(classes)}" if classes else "no matrix with names, and no data frame"
        )
        raise InputError(
            f"{path.name} is in R's format, and holds {held}. In R, save the matrix alone, with the names of "
            "its "
            'rows and columns: saveRDS(as.matrix(assay(x)), "values.rds"), or exprs(x) for an ExpressionSet.'
        )
    vectors: dict[str, pd.DataFrame] = {}
    for place, each in objects.items():
        folder, _, name = place.rpartition("/")
        sisters = [table for other, table in tables.items() if other.rpartition("/")[0] == folder]
        if (column := _vector(each, sisters)) is not None:
            vectors[folder] = pd.concat([vectors.get(folder), column.rename(name)], axis=1)
    return Content(tables, vectors)


def _load(path: Path) -> Any:
    import rdata  # It is slow to load.

    with open_bytes(path, MOST_BYTES) as stream:
        data = stream.read()
    try:
        # It warns of each class that it does not know, and gives its plain content.
        with warnings.catch_warnings(action="ignore"):
            parsed = rdata.parser.parse_data(data, extension=".rda" if data.startswith(b"RD") else ".rds")
            return rdata.conversion.convert(parsed, default_encoding="utf-8")
    except MemoryError:
        raise
    except Exception as error:  # Its errors are of many kinds on a damaged file.
        raise InputError(
            f"{path.name} is in R's format, but is damaged or holds something that cannot be read. In R, "
            "save the table alone with write.csv."
        ) from error


def _objects(found: Any, place: str) -> Iterator[tuple[str, Any]]:
    """Everything that is not a list, by its place. A list that holds one thing adds nothing to the place."""
    if isinstance(found, list):
        found = {str(number): each for number, each in enumerate(found, start=1)}
    if not isinstance(found, Mapping):
        yield place, found
        return
    for name, each in found.items():
        alone = len(found) == 1 and isinstance(each, Mapping)
        yield from _objects(each, place if alone else f"{place}/{name}".lstrip("/"))


def _table(found: Any) -> pd.DataFrame | None:
    if isinstance(found, pd.DataFrame):
        return found.rename(columns=str)
    if not (hasattr(found, "dims") and found.ndim == 2):  # A matrix with names is an xarray.
        return None
    table = found.to_pandas().rename_axis(index=None, columns=None)
    if isinstance(table.columns, pd.RangeIndex):
        return None
    return table.where(table != np.iinfo(np.int32).min) if found.dtype.kind == "i" else table


def _vector(found: Any, sisters: list[pd.DataFrame]) -> pd.Series | None:
    """A vector with its own names, or with those that every matrix beside it has for as many samples."""
    if getattr(found, "ndim", 0) != 1 or len(found) < 2:
        return None
    if hasattr(found, "dims"):
        names = [found.to_pandas().index]
    else:
        names = [axis for table in sisters for axis in table.axes if len(axis) == len(found)]
    if not names or names[0].has_duplicates or not all(names[0].equals(other) for other in names):
        return None
    return pd.Series(np.ma.filled(np.ma.asarray(found, dtype=object), np.nan), names[0].astype("str"))


def _joined(content: Content, part: str) -> pd.DataFrame:
    """The part's tables, end to end along the side on which their names differ."""
    tables = [content.tables[place] for place in content.parts().get(part, [part])]
    if len(tables) == 1:
        return tables[0]
    for axis in 0, 1:
        shared = [table.axes[1 - axis] for table in tables]
        if all(names.is_unique and set(names) == set(shared[0]) for names in shared):
            return pd.concat(tables, axis=axis)
    places = content.parts()[part]
    raise InputError(f"The tables {listing(places)} have different features. Choose one with --part.")


def _with_names(table: pd.DataFrame) -> pd.DataFrame:
    """R numbers the rows that have no names."""
    if table.index.astype("str").tolist() == [str(row) for row in range(1, len(table) + 1)]:
        return table.reset_index(drop=True)
    return table.copy().reset_index(names=ROW_NAMES, allow_duplicates=True)


def _grid(source: Source, request: LayerRequest) -> Grid:
    content = _content(source.path)
    parts = content.parts()
    part = (
        request.part
        if request.part in content.tables
        else choose_part(
            source.path, list(parts), request.part, request.name, list(filter(content.measured, parts))
        )
    )
    table = _joined(content, part)
    check_values(source.path.name, table.size)
    grid = frame_grid(_with_names(table), source.path, request)
    return grid.noting(f"It was read from R's {listing(parts.get(part, [part]))}")


def _samples(source: Source) -> pd.DataFrame:
    content = _content(source.path)
    parts = content.parts()
    likely = [part for part in parts if not content.measured(part)]
    if content.vectors and not source.part:
        source.notes = (
            "R's vectors that have no names were taken to be in the order of the matrices beside them",
        )
        sheets = content.vectors.items()
        table = pd.concat(
            [sheet.assign(list=folder) if len(sheets) > 1 else sheet for folder, sheet in sheets]
        )
    elif source.part in content.tables:
        table = content.tables[source.part]
    else:
        table = _joined(content, choose_part(source.path, list(parts), source.part, "", likely))
    return as_text(_with_names(table).astype(object))


def _layers(source: Source) -> list[Proposal]:
    content = _content(source.path)
    parts = list(filter(content.measured, content.parts())) or list(content.parts())
    return [Proposal(part if len(content.tables) > 1 else "", part) for part in parts]


def _has_labels(source: Source) -> bool:
    content = _content(source.path)
    return bool(content.vectors) or any(names_classes(table.columns) for table in content.tables.values())


FORMAT = Format(
    recognises=lambda source: bool(
        re.match(rb"RD[XA][23]\r?\n|X\n\0\0\0[\x02\x03]|A\r?\n[23]\r?\n\d{6}\r?\n", source.start)
    ),
    grid=_grid,
    sheet=_samples,
    layers=_layers,
    has_labels=_has_labels,
)
