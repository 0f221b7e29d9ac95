"""Any table of text with a header, as a file or as a sheet of a workbook."""

from ..parsing.numbers import read_grid
from ..vocabulary import names_classes
from .format import Format, Proposal, Source
from .single_column import named_by_kind


def has_labels(source: Source) -> bool:
    """Whether a column, or one of the first rows, is named like one of classes."""
    return names_classes([*source.header, *(row[0] for row in source.table.head)])


FORMAT = Format(
    recognises=lambda source: True,
    grid=lambda source, request: read_grid(source.table, request),
    sheet=lambda source: source.table.read_cells(),
    layers=lambda source: named_by_kind(source) if len(source.header) == 2 else [Proposal()],
    has_labels=has_labels,
    wide=True,
)
