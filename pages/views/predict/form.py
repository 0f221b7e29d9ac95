"""New patients' files in, and calls out."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from core.cohort.cohort import Cohort
from core.common.errors import AmbiguityError, InputError
from core.common.settings import settings_of
from core.evaluation.calls import Calls
from core.figures.columns import heading
from core.figures.comparison import confusion_matrix
from core.figures.what_if import probability_bars
from core.importing.newcomers import read_newcomers
from core.importing.reading import read_sheet
from core.importing.request import LayerRequest
from core.prediction import validation
from pages.widgets.controls import controls, kept_editor
from pages.widgets.display import chart, finding, numbers, table
from pages.widgets.layer_form import ask
from pages.widgets.memory import remembered
from pages.widgets.text import plain
from pages.widgets.uploads import on_disk, uploader

if TYPE_CHECKING:
    from core.prediction.predictor import Predictor
    from core.prediction.scoring import Prediction


def predict_form(
    layers: Sequence[str], predictor: Callable[[], Predictor], own: Cohort | None = None
) -> None:
    """The form does not wait for the predictor to load. `own` is its training cohort."""
    columns = st.columns(min(3, len(layers)))
    uploads = []
    for place, layer in enumerate(layers):
        with columns[place % len(columns)]:
            uploads.append(uploader(layer, f"predict-layer-{layer}"))
    with st.expander("Known labels, to validate the calls"):
        sheets = uploader("Labels", "predict-labels")
        column = st.text_input(
            "Their column, if it is not plain", key="predict-label_column", persist_state="session", width=300
        )
    align = st.toggle(
        "Align the cohort to the training one",
        key="align",
        persist_state="session",
        help="For 30 or more samples of the same tissue from another platform.",
    )
    if not any(uploads):
        st.info("Drop in the measurements of one patient or a whole cohort. Any layer may be left out.")
        if own and st.toggle("Try it on a training sample", key="try"):
            _try(predictor(), own)
        return
    *files, label_files = on_disk("newcomers", *uploads, sheets)
    declared, requests = {key: each for key, each in settings_of(LayerRequest).items() if key != "kind"}, {}
    with st.expander("Change how the files are read", icon=":material/tune:"):
        for layer, paths in zip(layers, files, strict=True):
            if paths:
                st.markdown(f"**{plain(layer)}**")
                owner = f"predict-{layer}"
                requests[owner] = LayerRequest(layer, tuple(paths), **controls(owner, declared))
    try:
        with st.spinner("Reading and scoring. A model that has to be refitted takes longer."):
            _show(predictor(), list(requests.values()), label_files, column, align=align)
    except AmbiguityError as error:
        ask(error, requests, "predict")
    except InputError as error:
        st.error(plain(error))


def _show(
    predictor: Predictor, requests: list[LayerRequest], labels: list[Path], column: str, *, align: bool
) -> None:
    from core.prediction import scoring

    def work() -> tuple[Cohort, scoring.Prediction]:
        cohort = read_newcomers(
            requests, predictor.templates, list(map(read_sheet, labels)), column, own_scale=align
        )
        return cohort, scoring.predict(predictor, cohort, align=align)

    cohort, found = remembered("prediction", (predictor, requests, labels, column, align), work)
    classes = predictor.model.classes_.tolist()
    _calls(found, classes)
    if labels:
        _validate(found.calls, cohort, classes)
    with st.expander("What was done to the files"):
        st.markdown("\n".join(f"- {plain(note)}" for note in cohort.report.notes))


def _try(predictor: Predictor, own: Cohort) -> None:
    from core.prediction import scoring

    sample = st.selectbox(
        "Sample", own.ids, format_func=lambda name: f"{name} ({own.labels[name]})", width=400
    )
    st.caption(
        "The model was trained on this sample, so this shows the output and says nothing of its accuracy."
    )
    _calls(scoring.predict(predictor, own.take([sample])), own.classes)


def _calls(found: Prediction, classes: list[str]) -> None:
    from core.prediction import scoring

    calls = found.calls
    finding(scoring.headline(calls))
    for note in found.notes:
        st.caption(plain(note))
    if len(calls) == 1 and calls["status"][0] != "refused":
        chart(
            probability_bars(calls.filter(regex="^p:").iloc[0], classes),
            "new-patient",
            "The patient's probabilities",
        )
        unsure = ["reason", "set"] if calls["status"][0] == "deferred" else []
        for column in (*unsure, "evidence_for", "evidence_against"):
            if said := calls[column][0]:
                st.markdown(f"**{heading(column)}:** {plain(said)}")
    table(calls.dropna(axis=1, how="all"), "calls", numbers("%.2f", *calls.filter(regex="^p:")))


def _validate(calls: pd.DataFrame, cohort: Cohort, classes: list[str]) -> None:
    st.subheader("Against your labels")
    st.caption("Check which class each label means. Leave it blank if the model does not know the class.")
    matches = validation.match_classes(cohort.classes, classes)
    edited = kept_editor(
        pd.DataFrame({"Label": list(matches), "Class": pd.Series(matches.values(), dtype="str")}),
        "predict-matches",
        disabled=["Label"],
        column_config={"Class": st.column_config.SelectboxColumn(options=classes)},
        width=500,
    )
    calls = validation.with_labels(calls, cohort.labels, dict(edited.to_numpy()))
    finding(validation.validation_summary(calls, classes))
    if len(scores := validation.validation_scores(calls)):
        table(scores, "validation", numbers("%.3f", *scores.columns[2:]))
        scored = calls.dropna(subset=["label", "predicted"])
        chart(confusion_matrix(Calls.from_table(scored)), "validation", "Your labels against the top classes")
