"""nSolver's exports of NanoString counts, with rows about the samples above or below the probes' header."""

from dataclasses import replace

from ...common.errors import InputError
from ..grid import Grid, Stated
from ..parsing.numbers import read_columns
from ..request import FEATURES_IN_ROWS, LayerRequest
from ..vocabulary import CODE_CLASS, flat
from .format import Format, Source

NAMES = ("name", "probename", "genename", "gene")
ABOUT_PROBES = {
    *(
        "accession",
        "nsprobeid",
        "probeid",
        "analytetype",
        "speciesname",
        "annotation",
        "targetsequence",
        "comments",
    ),
    *("avgcount", "mincount", "maxcount", "cv", "stddev", "stddevofcounts", "samplesabovethreshold", "tag"),
    *("positiveflag", "negativeflag"),
}


def _is_header(row: list[str]) -> bool:
    names = [flat(cell) for cell in row[:30]]
    return any(map(CODE_CLASS.fullmatch, names)) and any(name in NAMES for name in names)


def _grid(source: Source, request: LayerRequest) -> Grid:
    rows = source.table.all_rows()
    at, width = next(place for place, row in enumerate(rows) if _is_header(row)), max(map(len, rows))
    rows = [row + [""] * (width - len(row)) for row in rows]
    header, names = rows[at], list(map(flat, rows[at]))
    code_class = next(place for place, name in enumerate(names) if CODE_CLASS.fullmatch(name))
    probe = next(names.index(name) for name in NAMES if name in names)
    probes = [row for row in rows[at + 1 :] if row[code_class] and row[probe]]
    numeric = [
        place
        for place, name in enumerate(names)
        if place not in (code_class, probe) and name not in ABOUT_PROBES and any(row[place] for row in probes)
    ]
    if not numeric:
        raise InputError(
            f"{source.table.name} lists NanoString's probes, but no counts. Export it again with the samples."
        )
    others = [row for row in rows if row is not header and not (row[code_class] and row[probe])]
    described = [
        [next(filter(None, row)), *row[1:]] for row in others if any(row[place] for place in numeric)
    ]
    # Where the probes' header is blank over the samples, a row above names them.
    naming = [header, *sorted(described, key=lambda row: flat(row[0]) != "sampleid")]
    for row in naming:
        if len({row[place] for place in numeric} - {""}) == len(numeric):
            header = [row[place] if place in numeric else name for place, name in enumerate(header)]
            break
    grid = read_columns(
        source.table.with_rows(header, probes), request, [probe, code_class], numeric, described
    )
    return replace(grid, stated=Stated(orientation=FEATURES_IN_ROWS, features=header[probe]))


FORMAT = Format(
    recognises=lambda source: any(map(_is_header, [*source.table.above, source.header, *source.table.head])),
    grid=_grid,
)
