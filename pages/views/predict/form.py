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
from core.importing.reading import read_sheets
from core.importing.request import ImportRequest, LayerRequest
from core.io.storage import slug
from core.prediction import validation
from pages.widgets.controls import controls, kept_editor
from pages.widgets.display import chart, finding, numbers, table
from pages.widgets.downloads import download_file
from pages.widgets.layer_form import ask, fingerprint
from pages.widgets.memory import remembered
from pages.widgets.text import in_app, name_controls, plain
from pages.widgets.uploads import on_disk, uploader

if TYPE_CHECKING:
    from core.prediction.predictor import Predictor
    from core.prediction.refit import Refit
    from core.prediction.scoring import Prediction

LABEL_SETTINGS = ("label_column", "sample_column", "labels_part")


def predict_form(
    layers: Sequence[str], predictor: Callable[[], Predictor], own: Cohort | None = None
) -> None:
    """The form does not wait for the predictor to load. `own` is its training cohort."""
    columns = st.columns(min(3, len(layers)))
    uploads = []
    for place, layer in enumerate(layers):
        with columns[place % len(columns)]:
            uploads.append(uploader(layer, f"predict-layer-{layer}"))
    labelling = st.expander("Known labels, to validate the calls")
    with labelling:
        sheets = uploader("Labels", "predict-labels")
    *files, label_files = on_disk("newcomers", *uploads, sheets)
    about_labels = f"predict-{fingerprint(label_files)}"
    with labelling:
        chosen = controls(about_labels, {name: settings_of(ImportRequest)[name] for name in LABEL_SETTINGS})
    with st.container(horizontal=True):
        by_rank = st.toggle(
            "Call by rank",
            key="by-rank",
            persist_state="session",
            disabled=own is None,
            help=(
                "For a patient of the same tissue from another platform, even alone. It needs the model's "
                "run."
            ),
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
    declared, requests = (
        {key: each for key, each in settings_of(LayerRequest).items() if key not in ("kind", "odd_samples")},
        {},
    )
    with st.expander("Change how the files are read", icon=":material/tune:"):
        for layer, paths in zip(layers, files, strict=True):
            if paths:
                st.markdown(f"**{plain(layer)}**")
                owner = f"predict-{layer}-{fingerprint(paths[-1:])}"
                requests[owner] = LayerRequest(layer, tuple(paths), **controls(owner, declared))
    try:
        with st.spinner("Reading and scoring."):
            _show(
                predictor(),
                list(requests.values()),
                label_files,
                chosen,
                align=align,
                by_rank=by_rank and own is not None,
            )
    except AmbiguityError as error:
        ask(error, requests, about_labels)
    except InputError as error:
        st.error(in_app(error))


def _show(
    predictor: Predictor,
    requests: list[LayerRequest],
    labels: list[Path],
    chosen: dict[str, str],
    *,
    align: bool,
    by_rank: bool,
) -> None:
    from core.prediction import scoring

    def read() -> Cohort:
        sheets = read_sheets(labels, chosen["labels_part"], chosen["sample_column"])
        return read_newcomers(
            requests, predictor.templates, sheets, chosen["label_column"], own_scale=align, by_rank=by_rank
        )

    cohort, batch = (
        remembered("new patients", (predictor, requests, labels, chosen, align, by_rank), read),
        "",
    )
    if predictor.batches and not (align or by_rank):
        meaning = "If they were measured in one of the training batches, its shift is taken off."
        batch = (
            st.selectbox("Batch", predictor.batches, None, placeholder="A new one", help=meaning, width=260)
            or ""
        )
    if (refit := predictor.refit_for(cohort, by_rank=by_rank)) and not refit.folder.exists():
        _refitting(refit)
        return
    found = remembered(
        "prediction",
        (cohort, batch),
        lambda: scoring.predict(predictor, cohort, align=align, by_rank=by_rank, batch=batch),
    )
    classes = predictor.model.classes_.tolist()
    show_calls(found, classes, cohort.labels if labels else None)
    if labels:
        _validate(found.calls, cohort, classes)
        if predictor.training is None:
            st.caption(validation.UNCHECKED)
    with st.expander("What was done to the files"):
        st.markdown("\n".join(f"- {in_app(note)}" for note in cohort.report.notes))


@st.fragment(run_every=1)
def _refitting(refit: Refit) -> None:
    """The page is drawn again once the worker is done."""
    from core.worker.refitting import refit_progress

    failed = st.session_state.setdefault("failed-refits", {})
    if refit.folder not in failed:
        try:
            if (share := refit_progress(refit)) == 1:
                st.rerun()
            st.progress(
                share, "Training the model again on your files' features. It is kept for the next file."
            )
            return
        except InputError as error:
            failed[refit.folder] = str(error)
    st.error(in_app(failed[refit.folder]))
    st.button("Try again", on_click=failed.pop, args=[refit.folder, None])


def _try(predictor: Predictor, own: Cohort) -> None:
    from core.prediction import scoring

    sample = st.selectbox(
        "Sample", own.ids, format_func=lambda name: f"{name} ({own.labels[name]})", width=400
    )
    show_calls(scoring.predict(predictor, own.take([sample])), own.classes)


def show_calls(found: Prediction, classes: list[str], labels: pd.Series | None = None) -> None:
    from core.prediction import scoring
    from core.reporting.patient_sheet import patient_sheet

    calls = found.calls.assign(reason=found.calls["reason"].map(name_controls))
    if labels is not None:
        calls = validation.with_labels(calls, labels, {})
    finding(scoring.headline(calls))
    for note in found.notes:
        st.caption(in_app(note))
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
    formats = numbers("%.2f", *calls.filter(regex="^p:")) | numbers("percent", "filled")
    unneeded = {name: None for name in ("filled", "trained_on") if not calls[name].any()}
    table(calls.dropna(axis=1, how="all"), "calls", formats | unneeded)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        sample = (
            calls["sample"][0] if len(calls) == 1 else st.selectbox("Patient", calls["sample"], width=260)
        )
        download_file(
            lambda: patient_sheet(found, sample), f"{slug(sample)}.html", "Download her printable sheet"
        )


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
        chart(
            confusion_matrix(Calls.from_table(validation.scored(calls))),
            "validation",
            "Your labels against the top classes",
        )
