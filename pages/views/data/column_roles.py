"""Move a table's columns between the ids, the annotations and the measurements."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from core.common.errors import InputError
from core.common.wording import counted, listing
from core.importing.request import SAMPLES_IN_ROWS, LayerRequest, names_in, names_text
from core.importing.steps.matrix import Matrix
from pages.widgets.controls import kept_editor
from pages.widgets.text import plain

IDS, ANNOTATION, MEASUREMENT = "Sample ids", "Annotation", "Measurement"
MOST_LISTED = 25_000


def edit_roles(layer: LayerRequest, matrix: Matrix, *, holds_labels: bool) -> LayerRequest:
    """The layer with the user's changes to the roles that `matrix` was read with."""
    by_rows = matrix.orientation == SAMPLES_IN_ROWS
    if not (matrix.apart or holds_labels or (by_rows and matrix.about_samples)):
        return layer
    found = _roles(matrix)
    sizes = (
        counted(len(matrix.features), "measurement(s)"),
        counted(len(matrix.about_samples), "annotation(s)"),
    )
    title = ", ".join(sizes)
    with st.expander(
        plain(f"Roles of the {'columns' if by_rows else 'rows'} of {layer.name} ({title})"),
        icon=":material/view_column:",
    ):
        st.caption(
            "Models learn from the measurements alone. The classes, the site and the patient are chosen "
            "among the annotations. Double-click a role to change it."
        )
        roles = [IDS, ANNOTATION, MEASUREMENT] if by_rows else [ANNOTATION, MEASUREMENT]
        edited = kept_editor(
            found,
            f"roles-{layer.name}",
            disabled=["Name", "First value"],
            column_config={"Role": st.column_config.SelectboxColumn(options=roles, required=True)},
        )
    moved = edited[edited["Role"] != found["Role"]]
    ids, annotations, measurements = (
        moved.loc[moved["Role"] == role, "Name"].tolist() for role in (IDS, ANNOTATION, MEASUREMENT)
    )
    if len(ids) > 1:
        raise InputError(f"Only one column can hold the sample ids, and {listing(ids)} are given that role.")
    if moved.empty:
        return layer
    return replace(
        layer,
        orientation=matrix.orientation,
        id_column=ids[0] if ids else layer.id_column,
        annotations=_changed(layer.annotations, annotations, measurements),
        measurements=_changed(layer.measurements, measurements, annotations),
    )


def _roles(matrix: Matrix) -> pd.DataFrame:
    rows = [(matrix.named_by, IDS, matrix.samples[0])] if matrix.orientation == SAMPLES_IN_ROWS else []
    rows += [
        (name, ANNOTATION, next(filter(None, cells), "")) for name, cells in matrix.about_samples.items()
    ]
    listed = zip(matrix.features[:MOST_LISTED], matrix.values[0].tolist(), strict=False)
    rows += [(name, MEASUREMENT, "" if pd.isna(value) else f"{value:.6g}") for name, value in listed]
    return pd.DataFrame(rows, columns=["Name", "Role", "First value"])


def _changed(setting: str, added: list[str], removed: list[str]) -> str:
    return names_text([*(name for name in names_in(setting).values() if name not in removed), *added])
