"""Excel and OpenDocument workbooks, which may hold several layers and the labels.

Each sheet is then read as the table of text that it is.
"""

from ...kinds import hinted_kinds
from ..parsing.workbook import LABELS, LAYER, NOTES, is_workbook, sheet_roles
from . import plain_table
from .format import Format, Proposal, Source


def _layers(source: Source) -> list[Proposal]:
    roles = sheet_roles(source.path)
    layers = [name for name, role in roles.items() if role == LAYER]
    # With no other, a sheet of labels may be a wide one that holds the measurements too.
    layers = layers or [name for name, role in roles.items() if role == LABELS] or list(roles)
    proposed = [Proposal(name if len(layers) > 1 or hinted_kinds(name) else "", name) for name in layers]
    skipped = [name for name, role in roles.items() if role == NOTES and name not in layers]
    return [*proposed, *(Proposal(name, name, skipped=True) for name in skipped)] or [Proposal()]


def _has_labels(source: Source) -> bool:
    roles = list(sheet_roles(source.path).values())
    if LABELS in roles or roles.count(LAYER) != 1:
        return LABELS in roles
    return plain_table.has_labels(source)


FORMAT = Format(recognises=lambda source: is_workbook(source.path), layers=_layers, has_labels=_has_labels)
