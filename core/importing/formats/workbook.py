"""Excel and OpenDocument workbooks, which may hold several layers and the labels.

Each sheet is then read as the table of text that it is.
"""

from ..parsing.workbook import LABELS_NAME, is_workbook, sheet_names
from .format import Format, Proposal, Source


def _layers(source: Source) -> list[Proposal]:
    parts = [name for name in sheet_names(source.path) if not LABELS_NAME.search(name)]
    return [Proposal(part, part) for part in parts] if len(parts) > 1 else [Proposal()]


FORMAT = Format(
    recognises=lambda source: is_workbook(source.path),
    layers=_layers,
    has_labels=lambda source: any(map(LABELS_NAME.search, sheet_names(source.path))),
)
