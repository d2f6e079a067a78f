"""The cache's memory and file, as visitors meet them when processes die and disks fail."""

import os
import random
import resource
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.edge import scopes
from tests.edge.cache_scopes import purge
from tests.edge.cached_site import FRESH, CachedSite, outcome
from tests.edge.harness import Edge
from tests.edge.http_fixtures import Proxy
from tests.edge.http_peers import CHUNKED, HOST, LAST_CHUNK, OK, chunk, head
from tests.support.stack import is_alive
from tests.support.waiting import wait_for

MIB = 1 << 20
SMALL = b"small"
LARGE = random.Random(1).randbytes(6 * MIB)


@pytest.fixture
def start_site(tmp_path):
    """Its memory is smaller than LARGE."""
    with ExitStack() as cleanup:

        def start(*flags, **options):
            edge = cleanup.enter_context(
                Edge(tmp_path, flags=["--cache-memory=4", "--cache-disk=32", *flags], has_https=False, **options)
            )
            return CachedSite(Proxy(edge, None, cleanup))

        yield start


def fetch_large(site, target, *, is_chunked=False):
    """The origin sends while the visitor reads, since the edge may hold neither back."""

    def answer():
        if not is_chunked:
            return site.answer(LARGE, FRESH)
        return site.origin.take_request().send(
            head(OK, FRESH, "Connection: close", CHUNKED) + chunk(LARGE) + LAST_CHUNK
        )

    visitor = site.ask(target)
    with ThreadPoolExecutor(1) as origin:
        answered = origin.submit(answer)
        response = visitor.read_message()
        answered.result()
    return outcome(response)


def kill(edge, *names):
    pids = [edge.children()[name] for name in names]
    for pid in pids:
        os.kill(pid, signal.SIGKILL)
    wait_for(lambda: not any(map(is_alive, pids)))


def test_objects_are_shared_by_cores_and_outlast_crashes_and_restarts(start_site, tmp_path):
    site = start_site("--cache-dir", tmp_path / "elsewhere", cores=2)
    edge = site.proxy.edge
    assert outcome(site.fetch("/small.png", SMALL, FRESH)) == (200, "MISS", SMALL)
    assert fetch_large(site, "/large.png") == (200, "MISS", LARGE)

    def expect_hits():
        assert {outcome(site.get("/small.png")) for _ in range(12)} == {(200, "HIT", SMALL)}
        assert outcome(site.get("/large.png")) == (200, "HIT", LARGE)

    expect_hits()
    edge.stop()
    edge.start()
    expect_hits()
    kill(edge, "server-0", "server-1", "cache")
    expect_hits()
    edge.process.reap()
    edge.start()
    expect_hits()
    assert [path.relative_to(tmp_path) for path in tmp_path.rglob("cache.dat")] == [Path("elsewhere/cache.dat")]
    assert "Seccomp:\t2" in Path(f"/proc/{edge.children()['cache']}/status").read_text()


def test_what_was_purged_or_changed_stays_gone_after_a_restart_and_without_the_store(start_site, tmp_path):
    site = start_site("--cache-dir", tmp_path / "elsewhere")
    edge, zone = site.proxy.edge, site.proxy.zone_of(HOST)
    for name in ("kept", "purged", "changed"):
        site.fetch(f"/{name}.png", b"old", FRESH, f"Cache-Tag: {name}")
    edge.stop()
    edge.start()
    backup = dict(zone.entries)
    edge.push(zone.delta(purge(1, tags=["purged"])))
    site.fetch("/changed.png", b"", method="PUT")
    edge.stop()
    edge.start()
    assert outcome(site.get("/kept.png")) == (200, "HIT", b"old")
    for target in ("/purged.png", "/changed.png"):
        assert outcome(site.fetch(target, b"new", FRESH)) == (200, "MISS", b"new")

    edge.push(zone.delta(purge(2, tags=["kept"])))
    edge.stop()
    shutil.rmtree(edge.store)
    edge.start()
    zone.entries = backup
    edge.push(scopes.platform(allowed=["127.0.0.0/8"]), zone.whole())
    assert outcome(site.fetch("/kept.png", b"new", FRESH)) == (200, "MISS", b"new")


def test_fill_of_a_killed_server_is_neither_waited_for_nor_served(start_site):
    site = start_site()
    visitor = site.ask("/a.png")
    site.origin.take_request().send(head(OK, FRESH, "Content-Length: 10") + b"half.")
    visitor.read_head()
    assert visitor.read(5) == b"half."
    kill(site.proxy.edge, "server-0")
    assert outcome(site.fetch("/a.png", SMALL, FRESH)) == (200, "MISS", SMALL)


@pytest.mark.parametrize("fault", ["full", "absent"])
def test_without_a_working_disk_memory_caches_and_the_rest_passes_through(start_site, tmp_path, fault):
    if fault == "full":
        site, warning = start_site(), "File too large"
        edge = site.proxy.edge
        resource.prlimit(edge.pid, resource.RLIMIT_FSIZE, (2 * MIB, 2 * MIB))
        kill(edge, "cache")  # The next one inherits the limit.
        wait_for(lambda: "cache" in edge.children())
    else:
        site, warning = start_site("--cache-dir", tmp_path / "no" / "such"), "No such file or directory"
    for is_chunked in (True, False):
        status, _, body = fetch_large(site, f"/{is_chunked}.png", is_chunked=is_chunked)
        assert (status, body) == (200, LARGE)
    assert outcome(site.fetch("/small.png", SMALL, FRESH)) == (200, "MISS", SMALL)
    assert outcome(site.get("/small.png")) == (200, "HIT", SMALL)
    assert warning in site.proxy.edge.log


@pytest.mark.parametrize(
    ("flags", "has_process"), [(["--cache-memory=0", "--cache-disk=0"], False), (["--cache-object=1"], True)]
)
def test_flags_keep_bodies_out(start_site, flags, has_process):
    site = start_site(*flags)
    for _ in range(2):
        status, _, body = fetch_large(site, "/large.png")
        assert (status, body) == (200, LARGE)
    assert ("cache" in site.proxy.edge.children()) == has_process
