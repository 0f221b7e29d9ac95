"""Subtyper's app: navigation and the choice of run."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from threadpoolctl import threadpool_limits

from core.io.storage import ROOT
from core.runs.status import status
from core.worker.control import launch_example
from pages.widgets.address import enter_page
from pages.widgets.ahead import in_background, load_subnetworks_ahead, load_views_ahead
from pages.widgets.errors import show_error, showing_errors
from pages.widgets.sidebar import choose_run, chosen_run

PAGES = {
    "overview": "home",
    "data": "database",
    "runs": "experiment",
    "reliability": "verified",
    "biomarkers": "genetics",
    "what_if": "tune",
    "panel": "science",
    "predict": "person_search",
}


def main() -> None:
    st.set_page_config(page_icon=ROOT / "pages" / "icon.svg", layout="wide", initial_sidebar_state=220)
    st.html(ROOT / "pages" / "style.css")
    with st.container(key="script"):
        st.html(
            f"<script>{(ROOT / 'pages' / 'browser.js').read_text('utf-8')}</script>",
            unsafe_allow_javascript=True,
        )
    page = st.navigation(
        [
            st.Page(
                ROOT / "pages" / f"{name}.py",
                title=name.replace("_", " ").capitalize(),
                icon=f":material/{icon}:",
            )
            for name, icon in PAGES.items()
        ]
    )
    enter_page(page.title)
    with showing_errors():
        choose_run()
        page.run()
        if not status(chosen_run()).active:  # Training has the cores.
            load_views_ahead()
            load_subnetworks_ahead(chosen_run())


@asynccontextmanager
async def serving(_: st.App) -> AsyncIterator[None]:
    """At the first start, the example is prepared while the browser opens."""
    # While training or the browser has a core, NumPy's threads wait for each other: seconds for one map.
    with threadpool_limits(1, "blas"):
        in_background(launch_example)
        yield


# With a callable, a link straight to a page goes through main() too; a plain script would be bypassed.
app = st.App(main, lifespan=serving, on_script_error=show_error)
