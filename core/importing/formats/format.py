"""What a format has to declare."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from ...io.files import MOST_BYTES
from ..grid import Grid
from ..parsing.table import Table, open_table
from ..request import LayerRequest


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


@dataclass(frozen=True)
class Proposal:
    """A layer that a file seems to hold. Files of single samples that propose one name are `joined`."""

    name: str = ""
    part: str = ""
    joined: bool = False


@dataclass(frozen=True, kw_only=True)
class Format:
    """What it leaves out falls to the next format that recognises the file.

    `grid` reads measurements, and `sheet` reads labels as cells of text. `layers` and `has_labels` say what
    a file holds, for sorting a heap of uploads. A proposal with no name takes the file's.
    """

    recognises: Callable[[Source], bool]
    grid: Callable[[Source, LayerRequest], Grid] | None = None
    sheet: Callable[[Source], pd.DataFrame] | None = None
    layers: Callable[[Source], list[Proposal]] | None = None
    has_labels: Callable[[Source], bool] | None = None
