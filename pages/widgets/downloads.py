"""Buttons that make a file when they are pressed."""

import mimetypes
import threading
import uuid
from collections.abc import Callable

import pandas as pd
import streamlit as st
from streamlit import runtime

from core.io.csv_text import to_csv
from core.io.storage import slug
from core.runs.folder import Run

HELD_SECONDS = 60


def download(rows: pd.DataFrame | Callable[[], pd.DataFrame], name: str, label: str = "Download CSV") -> None:
    """A table that is slow to make can be given as a function, which is called on the click."""
    download_file(lambda: to_csv(rows() if callable(rows) else rows), f"{name}.csv", label)


def download_file(make: Callable[[], str | bytes], name: str, label: str) -> None:
    kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
    st.download_button(
        label,
        lambda: _held(make(), kind, name),
        name,
        kind,
        key=f"download-{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def _held(content: str | bytes, kind: str, name: str) -> bytes:
    """Keep the file on the server until the browser has fetched it.

    Streamlit drops such a file after two redraws of any tab, which takes under a second while a run trains.
    It keeps a file that is registered at some place, and files of the same content and name are one.
    """
    data = content.encode() if isinstance(content, str) else content
    files, place = runtime.get_instance().media_file_mgr, uuid.uuid4().hex
    files.add(data, kind, place, name, is_for_static_download=True)
    release = threading.Timer(HELD_SECONDS, files.add, [b"", kind, place])
    release.daemon = True
    release.start()
    return data


def report_button(run: Run, *, with_ids: bool = False) -> None:
    def make() -> str:
        from core.reporting.report import report

        return report(run, with_ids=with_ids)

    download_file(make, f"{slug(run.name)}-report.html", "Download the report")
