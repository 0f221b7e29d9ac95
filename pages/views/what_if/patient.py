"""One patient, seen by the fold model that did not train on her."""

from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from core.common.errors import InputError
from core.evaluation.conformal import LEVEL
from core.figures import what_if as figures
from core.figures.network import network_drawing
from core.models.registry import title
from core.reporting import assays
from core.results import what_if
from core.results.subnetworks import network_model, run_support
from core.runs.folder import Run
from core.runs.logits import shown_layers
from pages.widgets import stored
from pages.widgets.ahead import load_models_ahead
from pages.widgets.controls import choose
from pages.widgets.display import chart, finding, grid, lazy_tabs, numbers, table
from pages.widgets.downloads import download
from pages.widgets.text import plain

from .cohort import hidden_layers

if TYPE_CHECKING:
    from core.runs.probing import Patient

MOST_TO_CHANGE = 2000


def show_patient(run: Run, model: str) -> None:
    labels = stored.predictions(run, model).groupby("sample")["label"].first().to_dict()
    # The address holds her place in the list, and never her id.
    places = {f"no-{place}": name for place, name in enumerate(labels, start=1)}
    sample = places[
        choose(
            "Patient",
            "patient",
            list(places),
            format_func=lambda key: f"{places[key]} ({labels[places[key]]})",
            width=400,
        )
    ]
    has = run.cohort().presence().loc[sample]
    hidden = [
        *hidden_layers([layer for layer in run.layers_of(model) if has[layer]], "has"),
        *has.index[~has],
    ]
    subsets = what_if.patient_subsets(run, model, sample).set_index("layers")
    now = subsets.loc[shown := " + ".join(shown_layers(run, model, hidden))]
    probabilities = now.iloc[2:].astype(float)
    finding(
        f"From {shown}, the call is {now['predicted']} at {probabilities.max():.0%}; her label is "
        f"{labels[sample]}. The classes that cannot be ruled out at {LEVEL:.0%}: {now['set']}."
    )
    left, right = st.columns(2, gap="large")
    with left:
        chart(figures.probability_bars(probabilities, run.classes), "patient", "The patient's probabilities")
    with right:
        _next_assay(run, model, sample, hidden)
    lazy_tabs(
        "patient-tab",
        {
            "By layers": lambda: table(
                subsets.reset_index(), "patient", numbers("%.2f", *probabilities.index)
            ),
            "Evidence": lambda: _evidence(_patient(run, model, sample, hidden)),
            "Change a value": lambda: _change(_patient(run, model, sample, hidden)),
            "Nearest patients": lambda: table(
                _patient(run, model, sample, hidden).nearest(), "nearest", numbers("%.2f", "distance")
            ),
            "Her subnetwork": lambda: _subnetwork(run, sample, hidden),
        },
    )
    load_models_ahead(run, model)


def _next_assay(run: Run, model: str, sample: str, hidden: list[str]) -> None:
    st.markdown("**Which assay next?**")
    try:
        advice = what_if.assay_advice(run, model, sample, hidden) if hidden else pd.DataFrame()
    except InputError as error:
        st.markdown(plain(error))
        return
    if advice.empty:
        st.markdown("There is no layer to add. Switch one off, as if it had not been measured yet.")
        return
    st.markdown(plain(assays.next_assay(advice, what_if.SURE)))
    if advice["enough"].all():
        grid(advice.drop(columns=["patients", "enough"]), numbers("percent", "settled", "right", "right_now"))


def _patient(run: Run, model: str, sample: str, hidden: list[str]) -> Patient:
    from core.runs.probing import Patient  # It needs torch.

    return Patient.of(run, model, sample, hidden)


def _evidence(patient: Patient) -> None:
    evidence = patient.evidence()
    chart(figures.evidence_bars(evidence), "evidence", "The evidence for and against her call")
    st.caption(
        "Each bar is a feature's share of the call, against the average training patient (Integrated "
        "Gradients)."
    )
    download(evidence, "evidence")


def _change(patient: Patient) -> None:
    evidence = patient.evidence()
    evidence = evidence.loc[evidence["score"].abs().nlargest(MOST_TO_CHANGE).index]
    names = (evidence["symbol"] + " (" + evidence["layer"] + ")").to_dict()
    left, right = st.columns(2, gap="large")
    with left:
        layer, feature = evidence.loc[
            st.selectbox("Feature, the weightiest first", list(names), format_func=names.__getitem__),
            ["layer", "feature"],
        ]
        values = patient.run.cohort().layers[layer].values[feature]
        measured = values.fillna(values.mean())[patient.own.ids[0]]
        value = st.slider(
            "Its value, within the cohort's range", float(values.min()), float(values.max()), float(measured)
        )
        st.caption("This shows how the model responds. In a real tumour, other features would move with it.")
    with right:
        bars = figures.probability_bars(
            patient.probabilities({(layer, feature): value}), patient.run.classes, patient.probabilities()
        )
        chart(bars, "changed", "Her probabilities with the value changed")


def _subnetwork(run: Run, sample: str, hidden: list[str]) -> None:
    patient = _patient(run, model := network_model(run), sample, hidden)
    found = patient.subnetwork(run_support(run))
    chart(
        network_drawing(found, "patient").figure(),
        "own-subnetwork",
        "The edges that matter most to her call",
    )
    st.caption(plain(f"From {title(model)}, which calls her {patient.probabilities().idxmax()}."))
    download(found.edges, "own-subnetwork")
