"""From uploaded files to a saved cohort."""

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
from core.importing.request import NONE, ImportRequest, names_text
from core.importing.steps import labels
from core.importing.steps.matching import Matched
from core.importing.steps.sample_sheet import annotations
from core.knowledge import sources
from core.knowledge.targets import DATABASES, SHIPPED
from core.runs.deleting import users_notice
from pages.widgets.controls import controls, kept_editor
from pages.widgets.errors import showing_errors
from pages.widgets.layer_form import ask, fingerprint, layer_forms, read_once
from pages.widgets.memory import remembered
from pages.widgets.text import in_app, plain
from pages.widgets.uploads import on_disk, uploader

from .cohort import cohort_details, cohort_summary
from .column_roles import edit_roles

COLUMNS = {
    "label_column": "Classes",
    "batch_column": "Site or batch",
    "time_column": "Survival time",
    "event_column": "Survival event",
    "patient_column": "Patient",
}
PLACEHOLDERS = {"label_column": "Choose a column", "patient_column": "Worked out"}
# Settings that answer a question about the files, and so start afresh with other files.
OF_THESE_FILES = ("labels_part", "sample_column", "label_like")


def import_form() -> None:
    left, right = st.columns(2)
    with left:
        measurements = uploader(
            "Measurements",
            "measurements",
            help="A table for each assay, as you downloaded or saved it: CSV, TSV, Excel, Parquet, R, h5ad, "
            "h5mu or a tool's own output. Zip a folder of samples' files, such as salmon's. For the GDC's, "
            "add the sample sheet.",
        )
    with right:
        sheets = uploader("Labels", "labels", help="Sheets of samples or patients, with a column of classes.")
    tables, label_files = on_disk("import", measurements, sheets)
    owner = f"import-{fingerprint(label_files or tables)}"
    with st.expander("Expert settings"):
        declared = {
            name: each
            for name, each in settings_of(ImportRequest).items()
            if name not in (*COLUMNS, "clinical")
        }
        options = controls(
            "import", {name: each for name, each in declared.items() if name not in OF_THESE_FILES}
        )
        options |= controls(owner, {name: declared[name] for name in OF_THESE_FILES})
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
    layers = {}
    try:
        layers = layer_forms(tables)
        if not (label_files := label_files or _own_labels(tables)):
            return
        request = ImportRequest(tuple(layers.values()), tuple(label_files), **options)
        cohort = _import(request, tuple(on_disk("edges", lists)[0]), tuple(targets), owner)
    except AmbiguityError as error:
        ask(error, layers, owner)
    except InputError as error:
        st.error(in_app(error))
    else:
        if cohort:
            cohort_summary(cohort, "import")
            _save(cohort)
            cohort_details(cohort, "import")


def _own_labels(tables: list[Path]) -> list[Path]:
    """The tables of measurements that hold the labels too."""
    if found := remembered("own labels", tables, lambda: propose_labels(tables)):
        return found
    waiting = st.empty()
    names = [path.name for path in tables]
    chosen = st.selectbox(
        "The labels are in",
        names,
        None,
        placeholder="A sheet of their own",
        key=f"labels-in-{fingerprint(tables)}",
        persist_state="session",
        width=400,
    )
    if chosen is None:
        waiting.info("Now add the sheet of labels, or choose the table of measurements that holds them.")
    return [] if chosen is None else [tables[names.index(chosen)]]


def _match(request: ImportRequest) -> tuple[Matched, ImportRequest]:
    """The files as they are read once the user has moved any columns to other roles."""
    with st.spinner("Reading the files"):
        matched = remembered("matched", request, lambda: match_files(request, read_once))
    layers = tuple(
        edit_roles(layer, matched.matrices[layer.name], holds_labels=layer.name in matched.wide)
        for layer in request.layers
    )
    if layers == request.layers:
        return matched, request
    edited = replace(request, layers=layers)
    with st.spinner("Reading the files"):
        return remembered("matched again", edited, lambda: match_files(edited, read_once)), edited


def _import(
    request: ImportRequest, edges: tuple[Path, ...], targets: tuple[str, ...], owner: str
) -> Cohort | None:
    matched, request = _match(request)
    cells = annotations(matched)
    request = _choose_columns(cells, replace(request, edges=edges, targets=targets), owner)
    if not request.label_column:
        st.info("Choose the column that holds the classes.", icon=":material/help:")
        return None
    request = _edit_classes(cells[request.label_column], request)
    with st.spinner("Building the cohort"):
        knowledge = list(map(sources.installed, sources.SOURCES))
        return remembered("imported", (request, knowledge), lambda: finish(matched, request))


def _choose_columns(cells: pd.DataFrame, request: ImportRequest, owner: str) -> ImportRequest:
    try:
        label = labels.label_column(cells, "")
    except AmbiguityError:
        label = ""
    roles = {"label": label, **labels.find_roles(cells, label, request, Report())}
    names = list(dict.fromkeys([*labels.class_columns(cells), *cells.columns]))
    chosen: dict[str, Any] = {}
    for column, (option, title) in zip(st.columns(len(COLUMNS)), COLUMNS.items(), strict=True):
        found = roles.get(option.removesuffix("_column"))
        choices = [*names, NONE] if option == "patient_column" and NONE not in names else names
        if st.session_state.get(key := f"{owner}-{option}") not in (None, *choices):
            del st.session_state[key]  # The column has been given another role.
        picked = column.selectbox(
            title,
            choices,
            names.index(found) if found else None,
            help=settings_of(ImportRequest)[option].help,
            placeholder=PLACEHOLDERS.get(option, "Optional"),
            key=key,
            persist_state="session",
        )
        chosen[option] = picked or ""
    spare = [name for name in cells.columns if name != chosen["label_column"]]
    key = f"{owner}-clinical"
    if not set(st.session_state.get(key, ())) <= set(spare):
        del st.session_state[key]
    with st.expander("Let the models use clinical columns", icon=":material/clinical_notes:"):
        meaning = "Such as age and stage. They become a layer. You can also choose them for one run."
        clinical = st.multiselect("Clinical columns", spare, help=meaning, key=key, persist_state="session")
    return replace(request, clinical=names_text(clinical), **chosen)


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
