"""The catalogue: choose an entry, and download it or load it from files."""

from pathlib import Path

import streamlit as st

from core.common.errors import InputError
from core.importing import catalogue
from core.io.downloads import KeptDownloadError, discard_downloads
from core.knowledge import sources

from .text import plain
from .uploads import on_disk, uploader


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
    st.markdown(f"**{plain(title)}** `{name}`" + (" :green-badge[Ready]" if ready else ""))
    st.caption(plain(summary))
    with st.container(horizontal=True):
        download = st.button("Download", key=f"fetch-{name}", icon=":material/download:")
        with st.popover("Load from files"):
            st.caption("Fetch these yourself, and keep their names:")
            st.code("\n".join(addresses), None)
            files = uploader("Files", f"catalogue-{name}")
            load = st.button("Load", key=f"load-{name}", disabled=not files)
    afresh = st.session_state.get(f"afresh-{name}")
    if afresh:
        discard_downloads(name)
    if download or load or afresh:
        try:
            _get(name, on_disk("catalogue", files)[0] if load else [])
        except InputError as error:
            st.error(plain(error))
            if isinstance(error, KeptDownloadError):
                st.button("Download afresh", key=f"afresh-{name}")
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
            st.session_state["saved"] = catalogue.save_entry(name, catalogue.get_cohort(name, files, watch))
