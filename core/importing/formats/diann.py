"""DIA-NN's matrices, and its main report, which has a row for each precursor in each run."""

from dataclasses import replace

from ...common.errors import InputError
from ...kinds.protein import PROTEIN
from ..grid import Grid, Stated
from ..parsing.long_table import widen
from ..parsing.protein_report import confident_rows, with_run_names
from ..request import FEATURES_IN_ROWS, LayerRequest
from .format import Format, Source

ABOUT_PROTEINS = (
    *("Protein.Group", "Protein.Ids", "Protein.Names", "Genes", "First.Protein.Description", "N.Sequences"),
    *("N.Proteotypic.Sequences", "Proteotypic", "Stripped.Sequence", "Modified.Sequence", "Precursor.Charge"),
    "Precursor.Id",
)
Q_VALUES = ("Q.Value", "PG.Q.Value", "Global.PG.Q.Value")


def _grid(source: Source, request: LayerRequest) -> Grid:
    features, genes, run = source.find("Protein.Group"), source.find("Genes"), source.find("Run", "File.Name")
    if run:
        wanted = request.quantity or "PG.MaxLFQ"
        if not (value := source.find(wanted)):
            raise InputError(
                f"{source.path.name} is a report of DIA-NN with no column '{wanted}'. Give its "
                "pg_matrix.tsv, or name another column with --quantity."
            )
        q_values = list(map(source.find, Q_VALUES))
        grid = source.read(request, [features, genes, run], [value, *q_values])
        grid = widen(confident_rows(grid, q_values), features, run, value, genes)
    else:
        features = source.find("Precursor.Id") or features
        about = set(map(source.find, ABOUT_PROTEINS))
        runs = [name for name in source.header if name and name not in about]
        grid = source.read(request, [features, genes], runs)
    return replace(with_run_names(grid), stated=Stated(PROTEIN.name, "", FEATURES_IN_ROWS, features, genes))


def _recognises(source: Source) -> bool:
    return bool(source.find("Protein.Group") and source.find("Protein.Ids", "Protein.Names", "PG.MaxLFQ"))


FORMAT = Format(recognises=_recognises, grid=_grid)
