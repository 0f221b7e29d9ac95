"""Uploaded files, which stay until the user removes them or closes the browser's tab."""

import re
import shutil
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.common.wording import listing

from .memory import remembered
from .text import plain


def uploader(label: str, key: str, *, several: bool = True, help: str | None = None) -> list[UploadedFile]:
    """Streamlit's widget is emptied when it leaves the screen, so what it held is listed below it."""
    state, widget = st.session_state, f"upload-{key}"
    kept = state.setdefault(f"kept-{key}", {"earlier": [], "shown": []})
    if widget not in state:
        kept["earlier"] = [*kept["earlier"], *kept["shown"]]
    given = st.file_uploader(plain(label), accept_multiple_files=several, key=widget, help=help)
    kept["shown"] = shown = [given] if isinstance(given, UploadedFile) else list(given or [])
    if shown:
        names = {file.name for file in shown}
        kept["earlier"] = [file for file in kept["earlier"] if several and file.name not in names]
    if kept["earlier"]:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(plain(f"Uploaded earlier: {listing(file.name for file in kept['earlier'])}"))
            st.button("Remove", key=f"remove-{key}", type="tertiary", on_click=kept["earlier"].clear)
    return [*kept["earlier"], *shown]


class _Folder:
    """It is removed when nothing refers to it any more."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="subtyper-"))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


def on_disk(slot: str, *groups: Sequence[UploadedFile]) -> list[list[Path]]:
    """The files side by side in a private folder, which is removed when they change or the tab is closed."""

    def write() -> tuple[object, list[list[Path]]]:
        folder = _Folder()
        return folder, [[_write(folder.path, file) for file in files] for files in groups]

    return remembered(slot, [[file.file_id for file in files] for files in groups], write)[1]


def _write(folder: Path, file: UploadedFile) -> Path:
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", file.name).encode()[-200:].decode(errors="ignore")
    path = folder / (name.strip(". ") or "file")
    if path.exists():
        path = Path(tempfile.mkdtemp(dir=folder)) / path.name
    path.write_bytes(file.getbuffer())
    return path
