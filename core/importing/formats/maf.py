"""Lists of mutations (MAF), which become a table of whether each gene is mutated in each sample."""

import numpy as np
import pandas as pd

from ...common.errors import InputError
from ...common.wording import counted, listing
from ...kinds.mutation import MUTATION
from ..grid import Grid, Stated, check_values
from ..parsing.cells import NUMBER
from ..request import FEATURES_IN_ROWS, LayerRequest
from .format import Format, Proposal, Source

# The classes that change a protein, in the GDC's words and in the Sequence Ontology's.
CHANGES_PROTEIN = (
    r"missense|nonsense|nonstop|nonsynonymous|frame.?shift|in.?frame|splice.?(?:site|acceptor|donor)"
    r"|translation.start|stop.?(?:gain|los)|start.?los"
)


def _columns(source: Source) -> tuple[str, str, str]:
    """The columns of the gene, the sample and the class of mutation."""
    effect = source.find("Variant_Classification", "Consequence", "Mutation type", "effect")
    samples = ("Tumor_Sample_Barcode", *(("Sample ID", "sample") if effect else ()))
    return source.find("Hugo_Symbol", "gene", "SYMBOL"), source.find(*samples), effect


def _recognises(source: Source) -> bool:
    """An effect that is a number belongs to a table of statistics."""
    gene, sample, effect = _columns(source)
    first = dict(zip(source.header, next(iter(source.table.head), []), strict=False))
    listed = gene or source.find("Variant_Classification")
    return bool(listed and sample) and not (effect and NUMBER.fullmatch(first.get(effect, "")))


def _grid(source: Source, request: LayerRequest) -> Grid:
    gene, sample, effect = _columns(source)
    if not (gene and source.table.head):
        raise InputError(
            f"{source.table.name} is a list of mutations with no genes. It needs a column Hugo_Symbol, and a "
            "row for each mutation."
        )
    cells = source.table.read_cells([source.header.index(name) for name in (gene, sample, effect) if name])
    notes = [
        *source.table.notes,
        "It is a list of mutations, and became 1 for a mutated gene and 0 for any other",
    ]
    counts = pd.Series(True, cells.index)
    if effect:
        counts = cells[effect].str.contains(CHANGES_PROTEIN, case=False)
        others = listing(cells.loc[~counts, effect].value_counts().index, 10)
        left = counted((~counts).sum(), "mutation(s) that [does|do] not change a protein [was|were] left out")
        notes += [f"{left}: {others}"] if others else []
    # A sample whose mutations are all silent was sequenced all the same, so it keeps its column.
    columns, samples = pd.factorize(cells[sample], sort=True)
    rows, genes = pd.factorize(cells.loc[counts, gene], sort=True)
    check_values(source.path.name, len(genes) * len(samples))
    numbers = np.zeros((len(genes), len(samples)), np.float32)
    numbers[rows, columns[counts]] = 1
    stated = Stated(MUTATION.name, "as-is", FEATURES_IN_ROWS, sparse=True)
    return Grid(
        source.table.name,
        pd.DataFrame({gene: genes}, dtype="str"),
        samples.tolist(),
        numbers,
        tuple(notes),
        stated=stated,
    )


FORMAT = Format(
    recognises=_recognises,
    grid=_grid,
    layers=lambda source: [Proposal("mutations", joined=True)],
    has_labels=lambda source: False,
    files=(".maf",),
)
