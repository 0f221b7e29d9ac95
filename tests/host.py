"""A web server on loopback that publishes files, and fails in the ways that it is told to."""

import hashlib
import zlib
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from core.importing import catalogue
from core.io.downloads import Remote
from core.knowledge import sources


class Host(ThreadingHTTPServer):
    """Each request takes the next of `faults`: a status code, or a range of the bytes sent before a break."""

    def __init__(self, monkeypatch):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.patch = f"http://127.0.0.1:{self.server_port}/", monkeypatch
        self.files, self.faults, self.asked, self.starts = {}, [], [], []
        self.ranges = self.versions = True

    def publish(self, name, contents, *, checksums=True):
        """Point an entry of the catalogue at this server, with these files."""
        entries, remotes = catalogue.COHORTS if name in catalogue.COHORTS else sources.SOURCES, []
        for remote, content in zip(entries[name].files, contents, strict=True):
            self.files[remote.name] = data = content.encode() if isinstance(content, str) else content
            digest = f"sha256:{hashlib.sha256(data).hexdigest()}" if checksums else ""
            remotes.append(Remote(self.url + remote.name, digest))
        files = tuple(remotes)
        if entries is sources.SOURCES:
            files = dict(zip(remotes, entries[name].files.values(), strict=True))
        self.patch.setitem(entries, name, replace(entries[name], files=files))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host, name = self.server, self.path.lstrip("/")
        host.asked.append(name)
        fault = host.faults.pop(0) if host.faults else None
        if isinstance(fault, int) or name not in host.files:
            return self.send_error(fault or 404)
        content = host.files[name]
        version, start = f'"{zlib.crc32(content)}"', 0
        if host.ranges and self.headers.get("If-Range", version) == version:
            start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        host.starts.append(start)
        if start >= len(content):
            return self.send_error(416)
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(content) - start))
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        if host.versions:
            self.send_header("ETag", version)
        self.end_headers()
        return self.wfile.write(content[start:][: None if fault is None else len(fault)])

    def log_message(self, *details):
        pass
