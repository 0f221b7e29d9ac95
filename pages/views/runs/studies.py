"""The studies, each started with one click."""

from dataclasses import replace

import streamlit as st

from core.cohort.clinical import variables
from core.kinds.clinical import CLINICAL
from core.models.registry import title
from core.runs.folder import Run
from core.runs.studies import STUDIES, study_of, with_variants
from core.worker.standby import warm_up
from pages.widgets.starting import free_run_name, start_run
from pages.widgets.text import plain


def study_cards(run: Run) -> None:
    warm_up()
    st.caption(
        plain(
            "A study trains variants of a model and tests each against the original. It takes the cohort, "
            f"folds and settings of the run '{run.name}'."
        )
    )
    columns = [] if CLINICAL.name in run.layers else variables(run.whole_cohort())
    unfit = {"layers": len(run.layers) < 2, "clinical": not (columns or CLINICAL.name in run.layers[1:])}
    names = [name for name in STUDIES if not unfit.get(name)]
    for start in range(0, len(names), 3):
        for column, name in zip(st.columns(3), names[start : start + 3], strict=False):
            with column.container(border=True, height="stretch", vertical_alignment="distribute"):
                _card(run, name, columns if name == "clinical" else [])


def _card(run: Run, name: str, columns: list[str]) -> None:
    """`columns` are the clinical ones to choose among."""
    study, settings, layers = STUDIES[name], study_of(run.settings, name), run.layers
    st.markdown(f"**{study.title}**  \n{study.summary}")
    if columns:
        settings = replace(settings, clinical=tuple(st.multiselect("Clinical columns", columns)))
        layers = [*layers, CLINICAL.name]
    planned = with_variants(settings, layers)[0]
    st.caption(", ".join(map(title, planned.originals().models)))
    label, waiting = (
        f"Start ({len(planned.models) * len(run.splits)} fits)",
        bool(columns) and not settings.clinical,
    )
    if st.button(label, key=f"study-{name}", icon=":material/play_arrow:", disabled=waiting):
        start_run(free_run_name(study.title), planned)
