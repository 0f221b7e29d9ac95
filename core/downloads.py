"""Fetch a file that the user asked for. This is the only module that uses the network."""

import hashlib
import http.client
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .errors import InputError
from .storage import atomically, workspace

TIMEOUT_SECONDS = 30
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


def downloads_folder(group: str) -> Path:
    return workspace() / "downloads" / group


def fetch(remote: Remote, group: str, watch: Watch = lambda *progress: None) -> Path:
    """The cached file. It appears only once it is complete and verified."""
    path = downloads_folder(group) / remote.name
    if path.exists():
        return path
    remedy = "Try again, or fetch it yourself and load it from the file."
    try:
        with urllib.request.urlopen(remote.url, timeout=TIMEOUT_SECONDS) as reply, atomically(path) as draft:
            total = reply.length
            with draft.open("wb") as file:
                while block := reply.read(2**20):
                    file.write(block)
                    watch(remote.name, file.tell(), total)
            if total is not None and draft.stat().st_size != total:
                raise InputError(f"The download of {remote.url} broke off. {remedy}")
            if not verified(draft, remote):
                raise InputError(f"The download of {remote.url} fails its checksum. {remedy}")
    except (OSError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise InputError(f"Cannot download {remote.url} ({cause}). Is there a network? {remedy}") from error
    return path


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
