"""From uploaded files to a saved cohort."""

import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from core.cohort.cohort import Cohort
from core.cohort.names import cohort_names, named_ids
from core.cohort.report import Report
from core.cohort.store import NameTakenError, save_cohort
from core.common.errors import AmbiguityError, InputError
from core.common.settings import settings_of
from core.importing.pipeline import finish, match_files
from core.importing.proposals import propose_labels
from core.importing.request import ImportRequest
from core.importing.steps import labels
from core.importing.steps.sample_sheet import annotations
from core.knowledge import sources
from core.knowledge.targets import DATABASES, SHIPPED
from core.runs.deleting import users_notice
from pages.widgets.controls import controls, kept_editor
from pages.widgets.errors import showing_errors
from pages.widgets.layer_form import ask, layer_forms, read_once
from pages.widgets.memory import remembered
from pages.widgets.text import plain
from pages.widgets.uploads import on_disk, uploader

from .cohort import cohort_details, cohort_summary

COLUMNS = {
    "label_column": "Classes",
    "batch_column": "Site or batch",
    "time_column": "Survival time",
    "event_column": "Survival event",
    "patient_column": "Patient",
}


def import_form() -> None:
    left, right = st.columns(2)
    with left:
        measurements = uploader(
            "Measurements",
            "measurements",
            help="A table for each assay, as you downloaded or saved it: CSV, TSV, Excel, Parquet, h5ad or "
            "h5mu, compressed or not. For the GDC's single-sample files, add the sample sheet.",
        )
    with right:
        sheets = uploader("Labels", "labels", help="Sheets of samples or patients, with a column of classes.")
    with st.expander("Expert settings"):
        declared = {name: each for name, each in settings_of(ImportRequest).items() if name not in COLUMNS}
        options = controls("import", declared)
        targets = st.multiselect(
            "miRNA targets from",
            DATABASES,
            SHIPPED,
            help="TargetScan is in the catalogue.",
            key="import-targets",
            persist_state="session",
        )
        lists = uploader("Your own edges", "edges", help="A column of miRNAs or CpGs and a column of genes.")
    if not measurements:
        st.info("Drop in a table for each assay and a sheet of labels. They stay on this machine.")
        return
    tables, label_files = on_disk("import", measurements, sheets)
    layers = {}
    try:
        if not (
            label_files := label_files or remembered("own labels", tables, lambda: propose_labels(tables))
        ):
            st.info(
                "Now add the sheet of labels. If they are in a table of measurements, add that table again."
            )
            return
        layers = layer_forms(tables)
        request = ImportRequest(tuple(layers.values()), tuple(label_files), **options)
        cohort = _import(request, tuple(on_disk("edges", lists)[0]), tuple(targets))
    except AmbiguityError as error:
        ask(error, layers, "import")
    except InputError as error:
        st.error(plain(error))
    else:
        if cohort:
            cohort_summary(cohort, "import")
            _save(cohort)
            cohort_details(cohort, "import")


def _import(request: ImportRequest, edges: tuple[Path, ...], targets: tuple[str, ...]) -> Cohort | None:
    with st.spinner("Reading the files"):
        matched = remembered("matched", request, lambda: match_files(request, read_once))
    cells = annotations(matched)
    request = _choose_columns(cells, replace(request, edges=edges, targets=targets))
    if not request.label_column:
        st.info("Choose the column that holds the classes.", icon=":material/help:")
        return None
    request = _edit_classes(cells[request.label_column], request)
    with st.spinner("Building the cohort"):
        knowledge = list(map(sources.installed, sources.SOURCES))
        return remembered("imported", (request, knowledge), lambda: finish(matched, request))


def _choose_columns(cells: pd.DataFrame, request: ImportRequest) -> ImportRequest:
    try:
        label = labels.label_column(cells, "")
    except AmbiguityError:
        label = ""
    roles = {"label": label, **labels.find_roles(cells, label, request, Report())}
    names = list(dict.fromkeys([*labels.class_columns(cells), *cells.columns]))
    chosen: dict[str, Any] = {}
    for column, (option, title) in zip(st.columns(len(COLUMNS)), COLUMNS.items(), strict=True):
        found = roles.get(option.removesuffix("_column"))
        picked = column.selectbox(
            title,
            names,
            names.index(found) if found else None,
            help=settings_of(ImportRequest)[option].help,
            placeholder="Choose a column" if option == "label_column" else "Optional",
            key=f"import-{option}-{zlib.crc32(repr([names, found]).encode())}",  # Other sheets start afresh.
            persist_state="session",
        )
        chosen[option] = picked or ""
    return replace(request, **chosen)


def _edit_classes(column: pd.Series, request: ImportRequest) -> ImportRequest:
    counts = labels.tidy_classes(column, request, Report()).value_counts()
    with st.expander(f"Merge, rename or drop classes ({len(counts)})", icon=":material/tune:"):
        st.caption(
            "Classes that get the same name are merged. A dropped class's samples stay, with no label."
        )
        edited = kept_editor(
            pd.DataFrame(
                {"Class": counts.index, "Samples": counts.array, "Name": counts.index, "Keep": True}
            ),
            "import-classes",
            disabled=["Class", "Samples"],
        )
    renamed = edited[edited["Name"].fillna("").str.strip().ne("") & (edited["Name"] != edited["Class"])]
    return replace(
        request,
        rename=dict(zip(renamed["Class"], renamed["Name"], strict=True)),
        drop=tuple(edited.loc[~edited["Keep"].astype(bool), "Class"]),
    )


def _save(cohort: Cohort) -> None:
    taken = cohort_names()
    suggested = next(name for number in range(1, len(taken) + 2) if (name := f"cohort {number}") not in taken)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        typed = st.text_input(
            "Cohort name", placeholder=suggested, key="import-name", persist_state="session", width=300
        )
        pressed = st.button("Save cohort", type="primary")
    name = typed.strip() or suggested
    with showing_errors():
        if pressed:
            try:
                _keep(cohort, name, replace=False)
            except NameTakenError:
                st.session_state["replacing"] = name
        if st.session_state.get("replacing") == name and name in named_ids():
            _confirm_replacing(cohort, name)


def _confirm_replacing(cohort: Cohort, name: str) -> None:
    """Below the button, where a second click on that cannot answer it."""
    with st.container(border=True):
        st.markdown(
            plain(
                f"There is already a cohort named '{name}'. Type another name, or replace it: the old one "
                f"then goes to the bin. {users_notice(named_ids()[name])}"
            )
        )
        with st.container(horizontal=True):
            st.button("Keep the old one", on_click=st.session_state.pop, args=["replacing", None])
            if st.button(plain(f"Replace '{name}'"), key=f"replace-{named_ids()[name]}"):
                _keep(cohort, name, replace=True)


def _keep(cohort: Cohort, name: str, *, replace: bool) -> None:
    save_cohort(cohort, name, replace=replace)
    st.session_state.update(saved=name, replacing=None)
    st.rerun()
