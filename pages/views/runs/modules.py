"""What each part of each network contributes on this cohort."""

import streamlit as st

from core.figures.modules import module_bars
from core.reporting.modules import idle_modules
from core.results.modules import module_effects
from core.runs.folder import Run
from pages.widgets.display import chart, finding, grid, numbers
from pages.widgets.downloads import download


def show_modules(run: Run) -> None:
    with st.spinner("Scoring the test patients with each part switched off"):
        effects = module_effects(run)
    if effects.empty:
        st.info("None of this run's finished models is a network with parts of its own.")
        return
    finding(idle_modules(effects))
    chart(module_bars(effects), "modules", "The share of calls that change when each part is zeroed")
    st.caption(
        "Each part's output is set to zero in the trained models, and their test patients are called again. "
        "A part that all evidence passes through then leaves nothing to go on. That shows that it is used, "
        "and not that the model would be worse if it were trained without it: the Studies tab tests that."
    )
    shown = effects.rename(columns={"accuracy": "accuracy without", "log_loss": "log-loss without"})
    grid(shown, numbers("%.3f", *shown.columns[3:]) | numbers("percent", "changed"))
    download(effects, "modules")
