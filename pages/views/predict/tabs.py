"""The tabs of the Predict page: score with a run's model or a saved one, and save a model."""

from typing import TYPE_CHECKING

import streamlit as st

from core.common.errors import InputError
from core.io.storage import slug
from core.models.registry import title
from core.prediction.privacy import privacy_notice
from core.results.unlabelled import unlabelled_prediction
from core.runs.folder import Fit, Run
from core.runs.logits import default_model
from pages.widgets.ahead import ahead
from pages.widgets.downloads import download_file
from pages.widgets.memory import remembered
from pages.widgets.text import plain
from pages.widgets.uploads import on_disk, uploader

from .form import predict_form, show_calls

if TYPE_CHECKING:
    from core.prediction.predictor import Predictor


def choose_final(run: Run) -> str:
    """A choice among the models that were fitted on every patient."""
    run.require_weights()
    if not (models := [model for model in run.settings.models if run.folder(Fit(model)).exists()]):
        raise InputError("The final models, which learn from every patient, come at the end of the run.")
    models.sort(key=lambda model: model != default_model(run))
    return st.selectbox(
        "Model", models, format_func=title, key="final-model", persist_state="session", width=260
    )


def load(run: Run, model: str) -> Predictor:
    """The final model, with the modules that scoring will need."""
    import core.prediction.scoring  # noqa: F401 (so that `ahead` loads it too)
    from core.prediction.predictor import final_predictor  # It needs torch.

    return final_predictor(run, model)


def with_run(run: Run) -> None:
    """Score with one of the run's models."""
    model = choose_final(run)
    predict_form(run.layers, lambda: load(run, model), run.cohort())
    ahead(f"predictor {run.id} {model}", lambda: load(run, model))


def unlabelled(run: Run) -> None:
    """Call the cohort's own samples that have no label."""
    model = choose_final(run)
    with st.spinner("Scoring"):
        show_calls(unlabelled_prediction(run, model), run.classes)


def with_file() -> None:
    """Score with a saved model."""
    if files := uploader("A model that Subtyper saved", "saved-model", several=False):
        from core.prediction.portable import from_file

        path = on_disk("saved model", files)[0][0]
        predictor = remembered("saved predictor", path, lambda: from_file(path))
        predict_form(list(predictor.templates), lambda: predictor)
    else:
        st.info("Drop in a file from **Save this model**, made here or on another machine.")


def save(run: Run) -> None:
    """Offer a final model as a file."""
    model = choose_final(run)
    if notice := privacy_notice(model):
        st.warning(plain(notice))
    st.markdown(
        "The file scores new patients on any machine that has Subtyper. It holds no sample ids and no code."
    )

    def saved() -> bytes:
        from core.prediction.portable import to_bytes

        return to_bytes(load(run, model))

    download_file(saved, f"{slug(run.name)}-{model}.subtyper", "Save the model")
