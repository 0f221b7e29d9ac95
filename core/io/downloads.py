"""Fetch a file that the user asked for. This is the only module that uses the network.

Pooch retries and checks hashes, but starts a broken download again, and the catalogue's files run to 3 GB.
"""

import hashlib
import http.client
import socket
import ssl
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from urllib.error import HTTPError

from ..common.errors import InputError
from .locks import lock
from .storage import read_json, remove_folder, workspace, write_json

TIMEOUT_SECONDS = 30
BLOCK_BYTES = 2**20
# The seconds between tries. A try that gets further than any before starts the list again.
PAUSES = (0.5, 2.0, 5.0)
REMEDY = "or fetch it yourself and load it from the file."
# Told the file's name, the bytes so far, and the total if the server gave one.
Watch = Callable[[str, int, int | None], None]


@dataclass(frozen=True)
class Remote:
    """`digest` is `md5:`, `sha256:` or `git:` (a blob's hash) and the hex value, where one is known."""

    url: str
    digest: str = ""
    saved_as: str = ""

    @property
    def name(self) -> str:
        return self.saved_as or self.url.rpartition("/")[2]


class KeptDownloadError(InputError):
    """The files arrived and stay cached, but could not be imported."""


class _PassingError(InputError):
    """A failure that another try may not meet."""


def downloads_folder(group: str) -> Path:
    return workspace() / "downloads" / group


def discard_downloads(group: str) -> None:
    """Drop the cached files, so that they are fetched afresh."""
    remove_folder(downloads_folder(group))


@contextmanager
def keeping_downloads(group: str) -> Iterator[None]:
    """Around the import of fetched files: should it fail, say that they need not be fetched again."""
    try:
        yield
    except InputError as error:
        raise KeptDownloadError(
            f"{error} The download is kept in {downloads_folder(group)}, and the next try uses it. To fetch "
            f"it afresh, press Download afresh, or run `subtyper download {group} --afresh`."
        ) from error


def fetch(remote: Remote, group: str, watch: Watch = lambda *progress: None) -> Path:
    """The cached file. It appears only once it is complete and verified; until then its part is kept."""
    transfer = _Transfer(remote, downloads_folder(group) / remote.name, watch)
    with lock("downloads"):
        if not transfer.cached():
            transfer.complete()
    return transfer.path


def verified(path: Path, remote: Remote) -> bool:
    """Whether the file has the published checksum, or none is known."""
    if not remote.digest:
        return True
    algorithm, _, expected = remote.digest.partition(":")
    start = hashlib.new("sha1" if algorithm == "git" else algorithm, usedforsecurity=False)
    if algorithm == "git":
        start.update(f"blob {path.stat().st_size}\0".encode())
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: start).hexdigest() == expected


class _Transfer:
    """A file on its way. `version` and `total` are what the server said of it, and are kept beside it."""

    def __init__(self, remote: Remote, path: Path, watch: Watch) -> None:
        self.remote, self.path, self.watch = remote, path, watch
        self.part, self.record = path.with_name(f".{path.name}.part"), path.with_name(f".{path.name}.json")
        self.version, self.total = "", None
        with suppress(FileNotFoundError, ValueError):
            self.version, self.total = read_json(self.record)

    def cached(self) -> bool:
        whole = self.path.exists() and self.total in (None, self.path.stat().st_size)
        return whole and verified(self.path, self.remote)

    def complete(self) -> None:
        pauses, furthest = list(PAUSES), self._received()
        while True:
            try:
                self._try()
                return
            except _PassingError:
                if self._received() > furthest:
                    pauses, furthest = list(PAUSES), self._received()
                if not pauses:
                    raise
            time.sleep(pauses.pop(0))

    def _try(self) -> None:
        # Without a total or a version there is no telling whether the rest belongs to the same file.
        start = self._received() if self.total or self.version else 0
        headers = {"Range": f"bytes={start}-"} if start else {}
        if start and self.version:
            headers["If-Range"] = self.version
        with self._open(urllib.request.Request(self.remote.url, headers=headers)) as reply:
            resumed = reply.status == http.HTTPStatus.PARTIAL_CONTENT
            if resumed:
                self._check_range(reply.headers.get("Content-Range", ""), start)
            else:
                self._begin(reply)
            with self.part.open("ab") as file:
                self._copy(reply, file)
        if not verified(self.part, self.remote):
            self.part.unlink()
            failure = _PassingError if resumed else InputError
            raise failure(f"The download of {self.remote.url} fails its checksum. Try again, {REMEDY}")
        self.part.replace(self.path)

    def _open(self, request: urllib.request.Request) -> http.client.HTTPResponse:
        try:
            return urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS)
        except HTTPError as error:
            error.close()
            if error.code == http.HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                self.part.unlink(missing_ok=True)
            raise _refusal(self.remote.url, error) from None
        except (OSError, http.client.HTTPException) as error:
            raise _unreachable(self.remote.url, getattr(error, "reason", error)) from error

    def _begin(self, reply: http.client.HTTPResponse) -> None:
        with self._breaks():
            start = reply.peek(64).lstrip().lower() if reply.length != 0 else b""
        if start.startswith((b"<!doctype html", b"<html")):
            raise InputError(
                f"{self.remote.url} gave a web page in place of the file, such as a network's sign-in page. "
                f"Sign in and try again, {REMEDY}"
            )
        tag = reply.headers.get("ETag", "")
        self.version = tag if tag.startswith('"') else reply.headers.get("Last-Modified", "")
        self.total = reply.length
        self.part.unlink(missing_ok=True)
        self.path.unlink(missing_ok=True)
        write_json(self.record, [self.version, self.total])

    def _check_range(self, given: str, start: int) -> None:
        if not given.startswith(f"bytes {start}-") or (self.total and not given.endswith(f"/{self.total}")):
            self.part.unlink(missing_ok=True)
            raise _PassingError(f"{self.remote.url} changed during the download. Try again, {REMEDY}")

    def _copy(self, reply: http.client.HTTPResponse, file: IO[bytes]) -> None:
        while True:
            with self._breaks():
                block = reply.read(BLOCK_BYTES)
                if not block and file.tell() < (self.total or 0):
                    raise ConnectionError
            if not block:
                return
            file.write(block)
            self.watch(self.remote.name, file.tell(), self.total)

    @contextmanager
    def _breaks(self) -> Iterator[None]:
        """Around a read from the network, and not a write to the disk."""
        try:
            yield
        except (OSError, http.client.HTTPException) as error:
            raise _PassingError(
                f"The download of {self.remote.url} broke off. Try again to go on from there, {REMEDY}"
            ) from error

    def _received(self) -> int:
        return self.part.stat().st_size if self.part.exists() else 0


def _refusal(url: str, error: HTTPError) -> InputError:
    answer = f"{error.code} {error.reason}"
    if error.code in (404, 410):
        return InputError(
            f"The server no longer has {url} ({answer}). Look for the file on its publisher's site, and load "
            "it from the file."
        )
    if error.code in (408, 416, 429) or error.code >= 500:
        return _PassingError(f"The server cannot give {url} just now ({answer}). Try again later, {REMEDY}")
    return InputError(
        f"The server, or a proxy on the way, refuses to give {url} ({answer}). Fetch it in a browser, and "
        "load it from the file."
    )


def _unreachable(url: str, cause: object) -> InputError:
    if isinstance(cause, ssl.SSLCertVerificationError):
        return InputError(
            f"The certificate of {url} cannot be verified ({cause.verify_message}). Fetch the file in a "
            "browser, and load it from the file."
        )
    # A name that cannot be looked up means no network, and the user should hear that at once.
    failure = InputError if isinstance(cause, socket.gaierror) else _PassingError
    return failure(f"Cannot reach {url} ({cause}). Is there a network? Try again, {REMEDY}")
