"""Spectronaut's reports: the long one, and the pivot that has columns for each run."""

from dataclasses import replace

from ...common.errors import InputError
from ...kinds.protein import PROTEIN
from ..grid import Grid, Stated
from ..parsing.long_table import widen
from ..parsing.protein_report import confident_rows, with_run_names
from ..parsing.quantities import find_quantity
from ..request import FEATURES_IN_ROWS, LayerRequest
from .format import Format, Source


def _ids(source: Source) -> str:
    return source.find("PG.ProteinGroups", "PG.ProteinAccessions", "PG.UniProtIds", "PG.Genes")


def _grid(source: Source, request: LayerRequest) -> Grid:
    features, genes, run = (
        _ids(source),
        source.find("PG.Genes"),
        source.find("R.FileName", "R.Raw File Name", "R.Label"),
    )
    value = (
        source.find(request.quantity) if request.quantity else source.find("PG.Quantity", "PG.MS2Quantity")
    )
    if run and value:
        q_values, decoy = [source.find("PG.Qvalue"), source.find("EG.Qvalue")], source.find("EG.IsDecoy")
        text = [features, genes, run, decoy, source.find("R.Condition"), source.find("R.Replicate")]
        grid = confident_rows(source.read(request, text, [value, *q_values]), q_values)
        if decoy:
            grid = grid.take_rows((grid.text[decoy].str.lower() != "true").to_numpy())
        grid = widen(grid, features, run, value, genes)
    elif found := find_quantity(source.header, request.quantity, source.path.name):
        samples = dict(zip((source.header[place] for place in found.places), found.samples, strict=True))
        grid = source.read(request, [features, genes], samples)
        grid = replace(
            grid, columns=[samples[name] for name in grid.columns], described={"column": grid.columns}
        )
        grid = grid.noting(f"Of Spectronaut's columns, each run's '{found.name}' was taken")
    elif run:
        raise InputError(
            f"{source.path.name} is a report of Spectronaut with no PG.Quantity. Export it again with that "
            "column."
        )
    else:  # The columns were picked out and renamed by hand.
        grid = source.read(
            request,
            [features, genes],
            [name for name in source.header if name and not name.startswith("PG.")],
        )
    stated = Stated(PROTEIN.name, "", FEATURES_IN_ROWS, features, "" if genes == features else genes)
    return replace(with_run_names(grid), stated=stated)


FORMAT = Format(recognises=lambda source: bool(_ids(source)), grid=_grid)
