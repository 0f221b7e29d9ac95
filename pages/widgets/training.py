"""The state of a run that has not finished, or not finished well."""

from contextlib import suppress

import streamlit as st

from core.common.errors import DamageError
from core.figures.comparison import loss_curves
from core.models.registry import title
from core.results.performance import caveats
from core.runs.folder import Fit, Run
from core.runs.status import cancel, losses, progress
from core.worker import control

from .display import chart
from .text import plain

MOST_CURVES = 2


def run_state(run: Run, *, curves: bool = False) -> None:
    """Progress with Cancel, or why the run stopped with Resume, and whatever colours all its results."""
    now = progress(run)
    if now.status.advice:
        st.warning(plain(now.status.advice), title="Your graphics card was not used")
    if run.settings.shuffle_labels:
        st.warning(
            "The labels of this run were shuffled, so every model should score at chance: a balanced "
            f"accuracy of {1 / len(run.classes):.0%}.",
            title="Negative control",
        )
    with suppress(DamageError):  # The view that needs the damaged file says so.
        for caveat in caveats(run):
            st.warning(plain(caveat), title="These results may mislead")
    if now.status.error:
        st.error(plain(now.status.error), title="The run stopped")
    for model, cause in now.failures.items():
        st.error(plain(cause), title=plain(f"{title(model)} failed"))
    if now.status.active:
        with st.container(border=True):
            _live(run, curves)
            # Inside the fragment, a click would be lost whenever the whole page is drawn again.
            st.button("Cancel", on_click=cancel, args=[run], key=f"cancel-{run.id}", icon=":material/stop:")
    elif now.status.state != "finished":
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(plain(f"{now.describe()} Resuming does only what is missing."), width="stretch")
            st.button(
                "Resume",
                on_click=control.start,
                args=[run],
                key=f"resume-{run.id}",
                icon=":material/play_arrow:",
            )


def require_results(run: Run, *, weights: bool = False) -> list[str]:
    """The finished models. With none, or with a study where `weights` are needed, say so and end the page."""
    if weights and run.settings.study:
        st.info("This run is a study, which keeps only its calls. Choose an ordinary run in the sidebar.")
        st.stop()
    if not (models := run.finished_models()):
        st.info("Results appear here as soon as the first model has finished its folds.")
        st.stop()
    return models


def fit_name(fit: Fit, run: Run) -> str:
    repeat = f"repeat {fit.repeat}, " if run.settings.repeats > 1 else ""
    return f"{title(fit.model)}, " + ("final model" if fit.final else f"{repeat}fold {fit.fold}")


@st.fragment(run_every=1)
def _live(run: Run, curves: bool) -> None:
    now = progress(run)
    st.progress(now.share, plain(now.describe()))
    doing = "; ".join(fit_name(fit, run) for fit in now.running[:4])
    leaving = "Training goes on if you close this tab or the app."
    st.caption(plain(f"Now: {doing}. {leaving}" if doing else leaving))
    if curves:
        # The latest curves stay up between fits, so that the page does not jump.
        begun = [fit for fit in (*now.done, *now.running) if run.has_losses(fit)][-MOST_CURVES:]
        for place, (column, fit) in enumerate(zip(st.columns(MOST_CURVES), begun, strict=False)):
            with column:
                st.caption(plain(fit_name(fit, run)))
                chart(
                    loss_curves(losses(run, [fit]), height=230), f"live-loss-{place}", "Loss by epoch so far"
                )
