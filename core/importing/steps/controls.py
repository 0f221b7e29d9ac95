"""Features that measure the assay and not the sample: decoys, contaminants and control probes."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from ...cohort.report import Report
from ...kinds.kind import LOWEST_LINEAR
from ..vocabulary import CODE_CLASS, flat
from .matrix import Matrix

DECOYS = "feature(s) [is a decoy|are decoys]"
CONTAMINANTS = "feature(s) [is a contaminant|are contaminants]"
SITES = "protein group(s) [was|were] identified only by a modified site"
CONTROLS = "feature(s) [is a control probe|are control probes]"
_NAMES = {
    DECOYS: r"(REV__|rev_|DECOY_|decoy_|XXX_|Reverse_).+",
    CONTAMINANTS: r"(CON__|contam_|Cont_|cRAP[-_]).+",
    # Affymetrix's, the ERCC's, NanoString's and Agilent's.
    CONTROLS: r"AFFX[-_.].+|ERCC[-_.]\d{5}.*|(POS|NEG)_[A-H]([(.].*)?|NegativeControl.*|\w+Corner\d?",
}
# Columns that flag such features, by their flattened headings.
_FLAGS = {
    **dict.fromkeys(["reverse", "decoy"], DECOYS),
    **dict.fromkeys(["potentialcontaminant", "contaminant"], CONTAMINANTS),
    "onlyidentifiedbysite": SITES,
    "controltype": CONTROLS,
}
_NANOSTRING_CONTROLS = r"positive|negative|ligation|spike|binding|purification"


def without_controls(matrix: Matrix, measured: Collection[str], layer: str, report: Report) -> Matrix:
    """`measured` holds the lower-case names that stay whatever they look like."""
    names = pd.Series(matrix.features, dtype="str")
    found = {reason: names.str.fullmatch(pattern).to_numpy() for reason, pattern in _NAMES.items()}
    for heading, cells in matrix.about_features.items():
        if reason := _FLAGS.get(flat(heading)):
            found[reason] = found.get(reason, False) | cells.str.fullmatch(r"(?i)\+|-?1|true|yes").to_numpy()
        elif CODE_CLASS.fullmatch(heading):
            found[CONTROLS] = found[CONTROLS] | cells.str.match(_NANOSTRING_CONTROLS, case=False).to_numpy()
            matrix = _with_control_means(matrix, cells, layer, report)
    kept = np.ones(len(names), bool)
    for reason, marked in found.items():
        if marked.any():
            marked = marked & kept & ~names.str.casefold().isin(measured).to_numpy()
            report.count("dropped", layer, reason, names[marked])
            kept &= ~marked
    return matrix.take_features(kept)


def _with_control_means(matrix: Matrix, classes: pd.Series, layer: str, report: Report) -> Matrix:
    """NanoString scales a sample by its positive controls, and then by its housekeeping genes.

    The second step undoes the first, so the positive controls count only in a panel with no such genes.
    """
    for name in "housekeeping", "positive":
        if (members := classes.str.match(name, case=False).to_numpy()).any() and np.nanmax(
            matrix.values
        ) > LOWEST_LINEAR:
            report.add(
                "read",
                layer,
                f"Its controls are the {name} probes",
                np.array(matrix.features)[members].tolist(),
            )
            logs = pd.DataFrame(np.log(matrix.values[:, members].clip(min=1)))
            return replace(matrix, controls=np.exp(logs.mean(axis=1).to_numpy()))
    return matrix
