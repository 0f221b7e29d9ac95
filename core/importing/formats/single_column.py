"""A feature and a value on each line, with no header, as from HTSeq or the GDC's methylation arrays."""

from ...kinds import KINDS
from ...kinds.mrna import MRNA
from ..grid import Grid
from ..parsing.cells import is_text
from ..parsing.numbers import read_columns
from ..request import LayerRequest
from ..vocabulary import FEATURE_ID, ID_NAME, ROW_NUMBER
from .format import Format, Proposal, Source


def named_by_kind(source: Source) -> list[Proposal]:
    """Files of single samples are joined into a layer that is named after its kind."""
    first = source.table.head[0][0] if source.table.head else ""
    kinds = (kind for kind in KINDS.values() if kind.feature_names and kind.feature_names.fullmatch(first))
    return [Proposal(next(kinds, MRNA).name, joined=True)]


def _recognises(source: Source) -> bool:
    """A number at the top is a sample's id if a heading stands beside it."""
    if len(source.header) != 2 or is_text(source.header[1]):
        return False
    first = source.header[0]
    heading = ID_NAME.fullmatch(first) or ROW_NUMBER.fullmatch(first) or FEATURE_ID.search(first)
    numbered = any(sign.isdecimal() for sign in first) and not ROW_NUMBER.fullmatch(first)  # As in gene_1.
    return numbered or not heading


def _grid(source: Source, request: LayerRequest) -> Grid:
    return read_columns(source.table.under(["feature", "value"]), request, [0], [1])


FORMAT = Format(recognises=_recognises, grid=_grid, layers=named_by_kind, one_sample=True)
