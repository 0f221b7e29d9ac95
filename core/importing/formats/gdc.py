"""The GDC's files of one sample each, and the sheet of a cart that says whose they are."""

import re
from pathlib import Path

from ...common.errors import InputError
from ...common.wording import listing
from ..grid import Grid
from ..parsing.numbers import MEASURES
from ..parsing.table import open_table
from ..request import LayerRequest
from ..vocabulary import SAMPLE_ID
from .format import Format, Source
from .single_column import named_by_kind

SAMPLE_SHEET = re.compile(r"gdc_sample_sheet.*\.tsv")


def sample_ids(paths: list[Path], sheets: list[Path]) -> list[str]:
    """Each file's sample. Of a pair of samples, the first is taken."""
    known: dict[str | None, str] = {}
    for sheet in sheets:
        with open_table(sheet) as table:
            rows = table.read_cells().to_dict("records")
        known |= {row.get("File Name"): row.get("Sample ID", "").split(",")[0] for row in rows}
    if absent := [path.name for path in paths if not known.get(path.name)]:
        raise InputError(
            f"{sheets[0].name} has no 'Sample ID' for {listing(absent)}. Fetch the whole cart's sheet."
        )
    return [known[path.name] for path in paths]


def _measure(source: Source) -> str:
    found = source.find("tpm_unstranded", *MEASURES)
    return found if found in source.header[1:] else ""


def _grid(source: Source, request: LayerRequest) -> Grid:
    if not (value := source.find(request.quantity) if request.quantity else _measure(source)):
        raise InputError(
            f"{source.path.name} has no column '{request.quantity}'. It has {listing(source.header, 12)}."
        )
    return source.read(request, source.header[:1], [value])


FORMAT = Format(
    # A long table may have such a column too.
    recognises=lambda source: bool(_measure(source)) and not any(map(SAMPLE_ID.fullmatch, source.header)),
    grid=_grid,
    layers=named_by_kind,
    one_sample=True,
    files=("star_gene_counts.tsv", "mirnas.quantification.txt", "level3betas.txt"),
)
