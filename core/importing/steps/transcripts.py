"""Sum transcripts to their genes, where their ids, the file or a map says which those are."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...cohort.report import Report
from ...kinds.kind import HIGHEST_LOG
from ..grid import Sheet
from ..request import AUTO, LayerRequest
from ..vocabulary import flat
from .feature_names import recognised, share_of
from .matrix import Matrix

TRANSCRIPT = re.compile(r"ENS[A-Z]*T\d+.*|[NX][MR]_\d+.*")
# GENCODE's: transcript, gene, two of Havana's ids, the transcript's name, the gene's, and more.
_GENCODE = re.compile(r"[^|]+\|(ENS[A-Z]*G\d+[^|]*)(?:\|[^|]*\|[^|]*\|[^|]*\|([^|]*))?.*")
_HEADINGS = ("transcriptid", "tx", "txname", "isoformid")
# Each feature's gene, that gene's symbol if its id would not tell it, and where this comes from.
Genes = tuple[pd.Series, pd.Series | None, str]


def sum_transcripts(matrix: Matrix, maps: Sequence[Sheet], request: LayerRequest, report: Report) -> Matrix:
    """Transcripts whose gene is not known are dropped, as tximport does."""
    names = pd.Series(matrix.features, dtype="str")
    found = _by_map(names, maps) or _by_ids(names) or _by_column(matrix)
    if found is None:
        if maps or share_of(TRANSCRIPT, matrix.features) > 0.5:
            advice = (
                "no map that was given fits them"
                if maps
                else "add a table named tx2gene.csv to the layer's files to sum them to genes"
            )
            report.add("kept", request.name, f"Its features were not summed as transcripts: {advice}")
        return matrix
    genes, symbols, source = found
    scale = matrix.stated.scale if request.scale == AUTO else request.scale
    if scale not in ("counts", "linear") and (scale or np.nanmax(matrix.values) <= HIGHEST_LOG):
        report.add(
            "kept", request.name, "Its transcripts were not summed to genes, as its values are not unlogged"
        )
        return matrix
    known = (genes.fillna("") != "").to_numpy()
    report.count("dropped", request.name, f"transcript(s) [has|have] no gene in {source}", names[~known])
    sums = pd.DataFrame(matrix.values.T[known]).groupby(genes[known].to_numpy(), sort=False).sum(min_count=1)
    report.add(
        "merged",
        request.name,
        f"{known.sum():,} transcripts were summed to {len(sums):,} genes, going by {source}",
    )
    named = None if symbols is None else symbols[known].groupby(genes[known].to_numpy(), sort=False).first()
    values = sums.to_numpy(np.float32).T
    return replace(
        matrix, features=sums.index.tolist(), values=values, about_features=pd.DataFrame(), genes=named
    )


def _unversioned(names: pd.Series) -> pd.Series:
    return names.str.replace(r"\|.*", "", regex=True).str.replace(
        r"^(ENS\w+|[NX][MR]_\d+)\.\d+$", r"\1", regex=True
    )


def _by_map(names: pd.Series, maps: Sequence[Sheet]) -> Genes | None:
    """The map's transcripts are in the column with the most of ours, and its genes in the likeliest other."""
    ours = _unversioned(names)
    for sheet in maps:
        theirs = sheet.cells.apply(_unversioned)
        shared = theirs.apply(lambda column: ours.isin(column).sum())
        transcripts = shared.idxmax()
        rest = sheet.cells.drop(columns=transcripts)
        # A list of genes matches a map's column of genes, which tells its rows apart less well.
        if shared.max() < len(ours) / 4 or theirs[transcripts].nunique() < rest.nunique().max() * 0.9:
            continue
        fewer = [
            place
            for place in rest
            if 0.05 * len(rest) < rest[place].nunique() < theirs[transcripts].nunique()
        ]
        genes = max(fewer or rest, key=lambda place: recognised(rest[place].tolist()) > 0.3)
        lookup = rest[genes].groupby(theirs[transcripts].to_numpy()).first()
        return ours.map(lookup).astype("str"), None, sheet.name
    return None


def _by_ids(names: pd.Series) -> Genes | None:
    if share_of(_GENCODE, names.tolist()) <= 0.5 or share_of(TRANSCRIPT, names.tolist()) <= 0.5:
        return None
    parts = names.str.extract(f"^{_GENCODE.pattern}")
    human = parts[0].str.startswith("ENSG").any()
    return parts[0], None if human or parts[1].isna().all() else parts[1], "their ids"


def _by_column(matrix: Matrix) -> Genes | None:
    """A table with a column of transcripts and one of genes, as RSEM's of isoforms."""
    columns = {flat(name): cells for name, cells in matrix.about_features.items()}
    transcripts = next((columns[name] for name in _HEADINGS if name in columns), None)
    genes = next(
        (columns[name] for name in ("geneid", "genename", "gene", "genesymbol") if name in columns), None
    )
    if transcripts is None or genes is None or not transcripts.is_unique or matrix.genes is not None:
        return None
    # cBioPortal's and the arrays' tables name a transcript for each probe, and are no counts of transcripts.
    if flat(matrix.about_features.columns[0]) not in (*_HEADINGS, "geneid"):
        return None
    return genes, None, "its column of genes"
