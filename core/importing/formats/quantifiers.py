"""The files that salmon, kallisto and RSEM write for each sample."""

from dataclasses import replace
from typing import NamedTuple

from ...common.errors import InputError
from ...common.wording import listing
from ...kinds.mrna import MRNA
from ..grid import Grid, Stated
from ..request import FEATURES_IN_ROWS, LayerRequest
from .format import Format, Proposal, Source


class Tool(NamedTuple):
    """Its columns of ids and of estimated counts. All three also have one of TPM."""

    name: str
    ids: str
    counts: str


TOOLS = (
    Tool("salmon", "Name", "NumReads"),
    Tool("kallisto", "target_id", "est_counts"),
    Tool("RSEM", "transcript_id", "expected_count"),
    Tool("RSEM", "gene_id", "expected_count"),
)


def _tool(source: Source) -> Tool | None:
    return next((tool for tool in TOOLS if all(map(source.find, (tool.ids, tool.counts, "TPM")))), None)


def _grid(source: Source, request: LayerRequest) -> Grid:
    """TPM is taken, since it is corrected for the transcripts' lengths as well as for depth."""
    tool = _tool(source)
    assert tool is not None
    ids, counts = source.find(tool.ids), source.find(tool.counts)
    if not (value := source.find(request.quantity or "TPM")):
        raise InputError(
            f"{source.path.name} has no column '{request.quantity}'. It has {listing(source.header, 12)}."
        )
    grid = source.read(request, [ids, source.find("gene_id")], [value])
    stated = Stated(MRNA.name, "counts" if value == counts else "linear", FEATURES_IN_ROWS, ids)
    return replace(grid, stated=stated).noting(f"The files are {tool.name}'s")


FORMAT = Format(
    recognises=lambda source: _tool(source) is not None,
    grid=_grid,
    layers=lambda source: [Proposal(MRNA.name, joined=True)],
    one_sample=True,
    files=("quant.genes.sf", "quant.sf", ".sf", "abundance.tsv", "genes.results", "isoforms.results"),
)
