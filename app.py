"""Subtyper's app: navigation and the choice of run."""

import streamlit as st

from core.errors import InputError
from core.storage import ROOT
from pages.parts.sidebar import choose_run
from pages.parts.text import plain

PAGES = {
    "overview": "home",
    "data": "database",
    "runs": "experiment",
    "reliability": "verified",
    "biomarkers": "genetics",
    "what_if": "tune",
    "predict": "person_search",
}


def main() -> None:
    st.set_page_config(page_icon=ROOT / "pages" / "icon.svg", layout="wide")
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
    try:
        choose_run()
        page.run()
    except (InputError, OSError) as error:
        st.error(plain(error))


# With a callable, a link straight to a page goes through main() too; a plain script would be bypassed.
app = st.App(main)
