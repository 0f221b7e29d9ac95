"""STAR's ReadsPerGene.out.tab, which counts each gene's reads for three kinds of library."""

from dataclasses import replace

import numpy as np

from ...common.errors import AmbiguityError
from ...kinds.mrna import MRNA
from ..grid import Grid, Stated
from ..parsing.numbers import read_columns
from ..request import FEATURES_IN_ROWS, LayerRequest
from .format import Format, Proposal, Source

STRANDS = ["unstranded", "forward", "reverse"]
# A stranded library has nearly all of its reads on one strand, and an unstranded one about half.
STRANDED, UNSTRANDED = 0.8, 0.65


def _grid(source: Source, request: LayerRequest) -> Grid:
    grid = read_columns(source.table.under(["gene", *STRANDS]), request, [0], [1, 2, 3])
    genes = ~grid.text["gene"].str.startswith("N_").to_numpy()
    _, forward, reverse = np.nansum(grid.numbers[genes], axis=0, dtype=float)
    share = max(forward, reverse) / max(1, forward + reverse)
    if (strand := request.quantity.strip().lower()) in STRANDS:
        reason = "as asked"
    elif not strand and share >= STRANDED:
        strand = "forward" if forward > reverse else "reverse"
        reason = f"as {STRANDED:.0%} or more of the reads lie on that strand"
    elif not strand and share <= UNSTRANDED:
        strand, reason = "unstranded", "as the reads lie on both strands alike"
    else:
        question = f"{source.path.name} has {share:.0%} of its reads on one strand. Which column fits?"
        raise AmbiguityError(question, "quantity", STRANDS, request.name)
    grid = replace(
        grid.take_columns([STRANDS.index(strand)]), stated=Stated(MRNA.name, "counts", FEATURES_IN_ROWS)
    )
    return grid.noting(f"Of STAR's three strand columns, '{strand}' was taken, {reason}")


FORMAT = Format(
    recognises=lambda source: (
        source.header[0] == "N_unmapped" and len(list(filter(None, source.header))) == 4
    ),
    grid=_grid,
    layers=lambda source: [Proposal(MRNA.name, joined=True)],
    one_sample=True,
    files=("readspergene.out.tab",),
)
