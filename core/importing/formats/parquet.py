"""Parquet tables."""

from ..parsing.frames import as_text, frame_grid, parquet_frame
from ..vocabulary import names_classes
from .format import Format, Proposal

FORMAT = Format(
    recognises=lambda source: source.is_parquet,
    grid=lambda source, request: frame_grid(parquet_frame(source.path), source.path, request),
    sheet=lambda source: as_text(parquet_frame(source.path)),
    layers=lambda source: [Proposal()],
    has_labels=lambda source: names_classes(source.header),
    wide=True,
)
