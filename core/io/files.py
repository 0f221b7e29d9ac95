"""Open a user's file, compressed or not, within the stated limits."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, cast

import charset_normalizer

from ..common.errors import InputError
from ..common.wording import listing

MOST_BYTES = 32 * 2**30
# After this much, a file's rate of expansion so far tells whether it will pass the limit.
_JUDGED_AFTER = 2**24
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
# Given more to choose from, the guess goes wrong on tables of numbers with a few accented letters.
ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Western European", "cp1251": "Cyrillic"}
ZIP = b"PK\x03\x04"


def signature(path: Path) -> bytes:
    """The first bytes of a file that exists, has content and is within the limit."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    check_size(path, path.stat().st_size)
    with path.open("rb") as file:
        if not (start := file.read(8)):
            raise InputError(f"{path.name} is empty. Save or download it again.")
    return start


def first_bytes(path: Path) -> bytes:
    """Enough of a file's content, unpacked, to tell its format. A zip of several files gives its own."""
    if (start := signature(path)).startswith(ZIP):
        with readable(path), zipfile.ZipFile(path) as archive:
            if len(zip_members(archive)) != 1:
                return start
    with open_bytes(path, buffer=512) as stream:
        return stream.read(512)


def zip_members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """The files in it, less the ones that macOS adds."""
    return [item for item in archive.infolist() if not item.is_dir() and "__MACOSX" not in item.filename]


def check_size(path: Path, size: float, limit: int = MOST_BYTES) -> None:
    """Refuse a file that unpacks to more bytes than the limit."""
    if size > limit:
        raise InputError(
            f"{path.name} unpacks to about {size / 2**30:,.1f} GB, and the limit for such a file is "
            f"{limit / 2**30:g} GB. Keep fewer features or samples."
        )


@contextmanager
def open_bytes(path: Path, limit: int = MOST_BYTES, buffer: int = 2**20) -> Iterator[io.BufferedReader]:
    """The content of a plain, gzip, bzip2 or xz file, or of a zip archive that holds one file."""
    start = signature(path)
    with readable(path), ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        stream: IO[bytes] = file
        if start.startswith(ZIP):
            stream = stack.enter_context(_only_member(path, stack.enter_context(zipfile.ZipFile(file))))
        for magic, opener in _OPENERS.items():
            if start.startswith(magic):
                stream = stack.enter_context(opener(file))
        yield io.BufferedReader(_Metered(path, file, stream, limit), buffer)


@contextmanager
def readable(path: Path) -> Iterator[None]:
    """Turn a failure to read or unpack the file into a message."""
    try:
        yield
    except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, OSError, NotImplementedError) as error:
        raise InputError(f"{path.name} is cut short or unreadable ({error}). Fetch it again.") from error


@contextmanager
def open_text(path: Path, limit: int = MOST_BYTES) -> Iterator[io.TextIOWrapper]:
    """As `open_bytes`, decoded. The result's `encoding` is one of `ENCODINGS`."""
    with open_bytes(path, limit) as stream:
        start = stream.peek()
        start = start[: start.rfind(b"\n")] if len(start) > 2**16 else start  # Not inside a character.
        fitting = charset_normalizer.from_bytes(
            start, steps=1, chunk_size=len(start), threshold=1, cp_isolation=list(ENCODINGS)
        )
        # Bytes that are valid as UTF-8 are no accident, however odd their letters look to the library.
        found = next((match for match in fitting if match.encoding == "utf_8"), fitting.best())
        if found is None or "\0" in str(found):
            raise InputError(f"{path.name} is not a table of text. Save it as CSV.")
        try:
            yield io.TextIOWrapper(stream, found.encoding)
        except UnicodeError as error:
            raise InputError(
                f"{path.name} has characters that cannot be read. Save it as CSV UTF-8."
            ) from error


def read_text(path: Path) -> str:
    """A small file, such as a list of genes."""
    with open_text(path, 2**28) as text:
        return text.read().removeprefix("\ufeff")


def expected_size(text: io.TextIOWrapper) -> float:
    """How long the content of a file from `open_text` will be, going by the part read so far."""
    return cast(Any, text.buffer).raw.expected()


def _only_member(path: Path, archive: zipfile.ZipFile) -> IO[bytes]:
    members = zip_members(archive)
    if len(members) != 1 or members[0].flag_bits & 1:
        held = listing(item.filename for item in members)
        raise InputError(f"{path.name} is an archive of {held or 'nothing'}. Unpack it and give the files.")
    return archive.open(members[0])


class _Metered(io.RawIOBase):
    def __init__(self, path: Path, file: IO[bytes], stream: Any, limit: int) -> None:
        self._path, self._file, self._stream, self._limit = path, file, stream, limit
        self._size, self._given = path.stat().st_size, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._stream.readinto(buffer)
        self._given += count
        if self._given > _JUDGED_AFTER:
            check_size(self._path, self.expected(), self._limit)
        return count

    def expected(self) -> float:
        return self._given * self._size / max(1, self._file.tell())
