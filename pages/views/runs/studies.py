"""The studies, each started with one click."""

import streamlit as st

from core.models.registry import title
from core.runs.folder import Run
from core.runs.studies import STUDIES, study_of, with_variants
from pages.widgets.starting import free_run_name, start_run
from pages.widgets.text import plain


def study_cards(run: Run) -> None:
    st.caption(
        plain(
            "A study trains variants of a model and tests each against the original. It takes the cohort, "
            f"folds and settings of the run '{run.name}'."
        )
    )
    names = [name for name in STUDIES if name != "layers" or len(run.layers) > 1]
    for start in range(0, len(names), 3):
        for column, name in zip(st.columns(3), names[start : start + 3], strict=False):
            study = STUDIES[name]
            planned = with_variants(study_of(run.settings, name), run.layers)[0]
            with column.container(border=True, height="stretch", vertical_alignment="distribute"):
                st.markdown(f"**{study.title}**  \n{study.summary}")
                st.caption(", ".join(map(title, planned.originals().models)))
                fits = len(planned.models) * len(run.splits)
                if st.button(f"Start ({fits} fits)", key=f"study-{name}", icon=":material/play_arrow:"):
                    start_run(free_run_name(study.title), planned)
