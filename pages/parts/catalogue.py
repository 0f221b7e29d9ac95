"""The catalogue: choose an entry, and download it or load it from files."""

from pathlib import Path

import streamlit as st

from core.cohort.store import save_cohort
from core.errors import InputError
from core.importing import catalogue
from core.knowledge import sources

from .text import plain
from .uploads import on_disk


def catalogue_form() -> None:
    st.caption("Subtyper uses the network only when you press Download. Nothing about your own data is sent.")
    for column, (kind, rows) in zip(st.columns(2), catalogue.contents().groupby("type"), strict=True):
        with column:
            st.subheader("Cohorts" if kind == "cohort" else "Knowledge")
            for entry in rows.itertuples():
                with st.container(border=True):
                    _entry(entry.name, entry.title, entry.summary, entry.addresses.split(), entry.ready)


def offer(name: str) -> None:
    """One entry, on the page that needs it."""
    entry = catalogue.contents().set_index("name").loc[name]
    with st.container(border=True):
        _entry(name, entry["title"], entry["summary"], entry["addresses"].split(), entry["ready"])


def _entry(name: str, title: str, summary: str, addresses: list[str], ready: bool) -> None:
    st.markdown(f"**{plain(title)}** `{name}`" + " :green-badge[Ready]" * bool(ready))
    st.caption(plain(summary))
    with st.container(horizontal=True):
        download = st.button("Download", key=f"fetch-{name}", icon=":material/download:")
        with st.popover("Load from files"):
            st.caption("Fetch these yourself, and keep their names:")
            st.code("\n".join(addresses), None)
            files = st.file_uploader("Files", accept_multiple_files=True, key=f"files-{name}")
            load = st.button("Load", key=f"load-{name}", disabled=not files)
    if download or load:
        try:
            _get(name, on_disk("catalogue", files)[0] if load else [])
        except InputError as error:
            st.error(plain(error))
        else:
            st.rerun()


def _get(name: str, files: list[Path]) -> None:
    bar = st.empty()

    def watch(file: str, done: int, total: int | None) -> None:
        bar.progress(min(1.0, done / total) if total else 0.0, plain(f"{file}: {done / 1e6:,.0f} MB"))

    with st.spinner("Fetching and reading. Stay on this page."):
        if name in sources.SOURCES:
            sources.install(name, files, watch)
        else:
            save_cohort(catalogue.get_cohort(name, files, watch), name)
            st.session_state["saved"] = name
