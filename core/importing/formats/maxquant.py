"""MaxQuant's proteinGroups.txt. Its flags for decoys and contaminants are acted on with other tools'."""

from dataclasses import replace

from ...kinds.protein import PROTEIN
from ..grid import Grid, Stated
from ..parsing.numbers import read_grid
from ..parsing.quantities import find_quantity
from ..request import FEATURES_IN_ROWS, LayerRequest
from .format import Format, Source

FLAGS = ("Reverse", "Potential contaminant", "Contaminant", "Only identified by site")


def _ids(source: Source) -> str:
    return source.find("Protein IDs", "Majority protein IDs")


def _grid(source: Source, request: LayerRequest) -> Grid:
    genes, fasta = source.find("Gene names"), source.find("Fasta headers")
    if found := find_quantity(source.header, request.quantity, source.path.name):
        text = [_ids(source), genes or fasta, *map(source.find, FLAGS)]
        grid = source.read(request, text, [source.header[place] for place in found.places])
        samples = dict(zip((source.header[place] for place in found.places), found.samples, strict=True))
        grid = grid.renamed([samples[name] for name in grid.columns])
        grid = grid.noting(f"Of MaxQuant's columns, each sample's '{found.name}' was taken")
    else:  # The columns were picked out and renamed by hand.
        grid = read_grid(source.table, request)
    if fasta and not genes:
        genes = "GN= of the FASTA headers"
        grid = grid.with_text(
            [(genes, grid.text[fasta].str.extract(r"\bGN=([^\s;]+)")[0].fillna("").tolist())]
        )
    return replace(grid, stated=Stated(PROTEIN.name, "", FEATURES_IN_ROWS, _ids(source), genes))


FORMAT = Format(recognises=lambda source: bool(_ids(source)), grid=_grid)
