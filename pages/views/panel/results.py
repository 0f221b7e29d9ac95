"""A panel's score against its size, its members and its formula."""

import streamlit as st

from core.evaluation.metrics import METRICS
from core.figures.panels import size_curve
from core.reporting import panels as sentences
from core.results import panels, performance
from core.runs.folder import Fit, Run
from pages.widgets.controls import choose
from pages.widgets.display import chart, finding, link, numbers, table
from pages.widgets.downloads import download
from pages.widgets.text import plain
from pages.widgets.training import require_results

COLUMNS = {
    "stability": st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1),
    "feature": None,
}


def show_panel(run: Run) -> None:
    require_results(run)
    model, top = panels.panel_model(run), st.container()
    metric = choose(
        "Score", "size-metric", panels.SIZE_METRICS, format_func=lambda name: METRICS[name].title, width=260
    )
    sizes = panels.sizes(run, metric)
    with top:
        if doubt := performance.doubt(run, model):
            st.warning(f"{doubt}, so no marker is to be trusted.")
        finding(sentences.how_few(sizes))
    chart(size_curve(sizes), "panel-sizes", "The panel's score against its size")
    st.caption(
        "Each size is scored on patients who took no part in choosing it. A band is ± one standard "
        "deviation between folds."
    )
    download(sizes, "panel-sizes")
    if not run.folder(Fit(model)).exists():
        return
    members = panels.members(run)
    st.subheader(f"The panel of {len(members)}")
    st.markdown(plain(sentences.steadiness(members)))
    priced = numbers("%g", "price") if run.settings.parameters[model]["prices"] else {"price": None}
    table(members, "panel", COLUMNS | priced | {"rank": None})
    st.caption(
        "The members are in the order in which they were chosen. A stand-in is given with its correlation."
    )
    link("predict", "Score new patients with it, or save it")
    with st.expander("Use it in a spreadsheet"):
        st.markdown(plain(sentences.FORMULA))
        table(panels.formula(run), "panel-formula")
