"""Unpack a user's tar or zip archive of many files, within the stated limits."""

import shutil
import tarfile
import zipfile
from collections.abc import Generator
from contextlib import closing
from pathlib import Path, PurePosixPath
from typing import IO

from ..common.errors import InputError
from .files import ZIP, check_size, first_bytes, open_bytes, readable, zip_members

MOST_FILES = 100_000
# What makes a zip an office document.
_DOCUMENT = ("[Content_Types].xml", "xl/workbook.", "content.xml")


def is_archive(path: Path) -> bool:
    """Whether the file is a tar archive, or a zip of several files that is no document."""
    if not (start := first_bytes(path)).startswith(ZIP):
        return start[257:262] == b"ustar"
    with readable(path), zipfile.ZipFile(path) as archive:
        return not any(name.startswith(_DOCUMENT) for name in archive.namelist())


def unpack(path: Path, folder: Path) -> None:
    """Only plain files are written, and all of them inside the folder."""
    total = 0
    try:
        with readable(path), closing(_members(path)) as members:
            for number, (name, size, content) in enumerate(members, start=1):
                check_size(path, total := total + size)
                if number > MOST_FILES:
                    raise InputError(f"{path.name} holds more files than the limit of {MOST_FILES:,}.")
                parts = PurePosixPath(name.replace("\\", "/").replace(":", "_")).parts
                target = folder.joinpath(*(part for part in parts if part.strip("/.")))
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open("wb") as file:
                    shutil.copyfileobj(content, file)
    except tarfile.TarError as error:
        raise InputError(f"{path.name} is cut short or unreadable ({error}). Fetch it again.") from error


def _members(path: Path) -> Generator[tuple[str, int, IO[bytes]]]:
    """Each file's name, size and content."""
    if first_bytes(path).startswith(ZIP):
        with readable(path), zipfile.ZipFile(path) as zipped:
            items = zip_members(zipped)
            check_size(path, sum(item.file_size for item in items))
            if any(item.flag_bits & 1 for item in items):
                raise InputError(f"{path.name} has a password. Unpack it and give the files.")
            for item in items:
                with zipped.open(item) as content:
                    yield item.filename, item.file_size, content
        return
    with open_bytes(path) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            if member.isfile() and (file := archive.extractfile(member)):
                yield member.name, member.size, file
