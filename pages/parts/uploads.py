"""Uploaded files on disk."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from streamlit.runtime.uploaded_file_manager import UploadedFile

from .memory import remembered


def on_disk(slot: str, *groups: Sequence[UploadedFile]) -> list[list[Path]]:
    """The files side by side in a private folder, which is removed when they change or the tab is closed."""

    def write() -> tuple[object, list[list[Path]]]:
        folder = tempfile.TemporaryDirectory(prefix="subtyper-", ignore_cleanup_errors=True)
        return folder, [[_write(Path(folder.name), file) for file in files] for files in groups]

    return remembered(slot, [[file.file_id for file in files] for files in groups], write)[1]


def _write(folder: Path, file: UploadedFile) -> Path:
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", file.name).encode()[-200:].decode(errors="ignore")
    path = folder / (name.strip(". ") or "file")
    if path.exists():
        path = Path(tempfile.mkdtemp(dir=folder)) / path.name
    path.write_bytes(file.getbuffer())
    return path
