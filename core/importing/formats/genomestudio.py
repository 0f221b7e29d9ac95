"""GenomeStudio's exports of Illumina arrays, which give each sample several columns."""

import re
from dataclasses import replace

from ...kinds.methylation import METHYLATION
from ..grid import Grid, Stated
from ..parsing.quantities import find_quantity
from ..request import FEATURES_IN_ROWS, LayerRequest
from .format import Format, Source

_AVERAGE = re.compile(r"AVG[ _.](Beta|Signal)", re.IGNORECASE)


def _probes(source: Source) -> str:
    return source.find("TargetID", "IlmnID", "PROBE_ID", "ID_REF")


def _grid(source: Source, request: LayerRequest) -> Grid:
    found = find_quantity(source.header, request.quantity, source.path.name)
    assert found is not None
    samples = dict(zip((source.header[place] for place in found.places), found.samples, strict=True))
    genes = source.find("UCSC_REFGENE_NAME", "SYMBOL", "ILMN_GENE")
    grid = source.read(request, [_probes(source), genes], samples)
    grid = grid.renamed([samples[name] for name in grid.columns])
    stated = Stated(orientation=FEATURES_IN_ROWS)
    if "beta" in found.name.lower():
        stated = Stated(METHYLATION.name, "", FEATURES_IN_ROWS, _probes(source), genes)
    return replace(grid, stated=stated).noting(
        f"Of GenomeStudio's columns, each sample's '{found.name}' was taken"
    )


def _recognises(source: Source) -> bool:
    averages = (name for name in source.header if _AVERAGE.search(name) and not _AVERAGE.fullmatch(name))
    return bool(_probes(source)) and any(averages) and find_quantity(source.header, "", "") is not None


FORMAT = Format(recognises=_recognises, grid=_grid)
