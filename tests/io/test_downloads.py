import hashlib
import socket

import pytest

from core.common.errors import InputError
from core.io.downloads import Remote, downloads_folder, fetch

CONTENT = bytes(range(256)) * 40


@pytest.fixture
def remote(host):
    host.files["file"] = CONTENT
    return Remote(f"{host.url}file")


def interrupted(host, remote):
    """A download that gave up after 1,000 bytes."""
    host.faults = [range(1000), *[range(0)] * 3]
    with pytest.raises(InputError, match="broke off"):
        fetch(remote, "trial")
    assert not (downloads_folder("trial") / "file").exists()


def test_a_download_is_watched_verified_and_cached(host):
    host.files["hello"], seen = b"hello\n", []
    remote = Remote(f"{host.url}hello", "git:ce013625030ba8dba906f756967f9e9ca394464a")
    for _ in range(2):
        assert fetch(remote, "trial", lambda *progress: seen.append(progress)).read_bytes() == b"hello\n"
    assert (host.asked, seen) == (["hello"], [("hello", 6, 6)])


@pytest.mark.parametrize("versions", [True, False])
def test_it_goes_on_from_each_break_for_as_long_as_it_gets_further(host, remote, versions):
    host.versions, host.faults = versions, [503, *[range(1000)] * 6, 429]
    assert fetch(remote, "trial").read_bytes() == CONTENT
    assert host.starts == list(range(0, 7000, 1000))


def test_a_later_download_goes_on_where_one_gave_up(host, remote):
    interrupted(host, remote)
    assert fetch(remote, "trial").read_bytes() == CONTENT
    assert host.starts[-1] == 1000


def test_a_server_that_cannot_resume_sends_it_whole(host, remote):
    host.ranges, host.faults = False, [range(1000)]
    assert fetch(remote, "trial").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("versions", "changed"), [(True, CONTENT[::-1]), (False, CONTENT[::-1] * 2), (False, b"shorter")]
)
def test_a_file_that_changed_meanwhile_is_not_joined_to_its_old_start(host, remote, versions, changed):
    host.versions = versions
    interrupted(host, remote)
    host.files["file"] = changed
    assert fetch(remote, "trial").read_bytes() == changed


def test_a_spoilt_part_or_a_cached_file_that_is_cut_short_is_fetched_again(host, remote):
    checked = Remote(remote.url, f"sha256:{hashlib.sha256(CONTENT).hexdigest()}")
    interrupted(host, checked)
    next(downloads_folder("trial").glob("*.part")).write_bytes(b"x" * 1000)
    path = fetch(checked, "trial")
    assert path.read_bytes() == CONTENT
    path.write_bytes(CONTENT[:50])
    assert fetch(remote, "trial").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("code", "message", "tries"),
    [(404, "no longer has", 1), (403, "refuses to give", 1), (503, "just now", 4)],
)
def test_a_servers_refusal_is_told_as_it_is(host, remote, code, message, tries):
    host.faults = [code] * 9
    with pytest.raises(InputError, match=f"{message}.*{code}") as raised:
        fetch(remote, "trial")
    assert "network" not in str(raised.value)
    assert len(host.asked) == tries


def test_only_a_server_that_cannot_be_reached_suggests_the_network(host):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="Is there a network"):
            fetch(Remote(f"http://127.0.0.1:{closed.getsockname()[1]}/file"), "trial")


def test_a_file_that_fails_its_checksum_is_not_kept(remote):
    with pytest.raises(InputError, match="fails its checksum"):
        fetch(Remote(remote.url, "md5:0"), "trial")
    assert [path.suffix for path in downloads_folder("trial").iterdir()] == [".json"]
