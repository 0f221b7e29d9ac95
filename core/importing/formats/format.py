"""What a format has to declare."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from ...common.errors import InputError
from ...common.wording import listing
from ...io.files import MOST_BYTES, first_bytes, signature
from ..grid import Grid
from ..parsing.frames import as_text, frame_grid, parquet_frame, parquet_header
from ..parsing.numbers import read_columns
from ..parsing.table import Table, open_table
from ..request import LayerRequest
from ..vocabulary import flat


class Source(ExitStack):
    """A file that is being read. `part` names a sheet or modality, and `layer` is blank for labels."""

    def __init__(self, path: Path, part: str = "", layer: str = "", limit: int = MOST_BYTES) -> None:
        super().__init__()
        self.path, self.part, self.layer, self.limit = path, part, layer, limit
        self.notes: tuple[str, ...] = ()

    @cached_property
    def table(self) -> Table:
        """The file as a table of text. It is opened once, however many formats look at it."""
        table = self.enter_context(open_table(self.path, self.part, self.layer, self.limit))
        self.notes = table.notes
        return table

    @cached_property
    def start(self) -> bytes:
        """The first bytes of the file, unpacked."""
        return first_bytes(self.path)

    @property
    def is_parquet(self) -> bool:
        return signature(self.path).startswith(b"PAR1")

    @cached_property
    def header(self) -> list[str]:
        return parquet_header(self.path) if self.is_parquet else self.table.header

    def find(self, *names: str) -> str:
        """The file's spelling of the first of these headings that it has, or a blank."""
        return next((self._headings[flat(name)] for name in names if flat(name) in self._headings), "")

    def read(self, request: LayerRequest, text: Iterable[str], numbers: Iterable[str]) -> Grid:
        """Just these columns, as text and as numbers. Blank names are passed over."""
        if request.id_column and not self.find(request.id_column):
            raise InputError(
                f"{self.path.name} has no column '{request.id_column}'. Its columns begin "
                f"{listing(self.header)}."
            )
        text = list(
            dict.fromkeys(filter(None, [*text, self.find(request.id_column) if request.id_column else ""]))
        )
        numbers = list(dict.fromkeys(filter(None, numbers)))
        if self.is_parquet:
            frame = parquet_frame(self.path, [*text, *numbers])
            frame[text] = as_text(frame[text])
            return frame_grid(frame, self.path, request)
        wanted = set(numbers)
        numeric = [place for place, name in enumerate(self.header) if name in wanted]
        return read_columns(self.table, request, list(map(self.header.index, text)), numeric)

    @cached_property
    def _headings(self) -> dict[str, str]:
        return {flat(name): name for name in reversed(self.header)}


@dataclass(frozen=True)
class Proposal:
    """A layer that a file seems to hold. Files of single samples that propose one name are `joined`.

    A part that is `skipped` holds neither measurements nor labels.
    """

    name: str = ""
    part: str = ""
    joined: bool = False
    skipped: bool = False


@dataclass(frozen=True, kw_only=True)
class Format:
    """What it leaves out falls to the next format that recognises the file.

    `grid` reads measurements, and `sheet` reads labels as cells of text. `layers` and `has_labels` say what
    a file holds, for sorting a heap of uploads. A proposal with no name takes the file's.

    With `one_sample` a file holds a single sample, and `files` are the endings of such files' names, best
    first, by which they are found among a tool's other output. With `wide`, `sheet` gives the very table
    that `grid` does, so a file that is both need be read only once.
    """

    recognises: Callable[[Source], bool]
    grid: Callable[[Source, LayerRequest], Grid] | None = None
    sheet: Callable[[Source], pd.DataFrame] | None = None
    layers: Callable[[Source], list[Proposal]] | None = None
    has_labels: Callable[[Source], bool] | None = None
    one_sample: bool = False
    files: tuple[str, ...] = ()
    wide: bool = False
