"""Starting and stopping `selvedge up`."""

import shutil
import signal
import socket
from pathlib import Path

import httpx
import pytest
from mmdb_writer import MMDBWriter
from netaddr import IPSet

from selvedge.rules.tests.rulesets import entrypoint, rule
from selvedge_deploy.demo import HOST
from selvedge_deploy.ports import API, DNS, HTTP
from tests.support.conformance import IS_THOROUGH, thorough
from tests.support.resolver import Resolver
from tests.support.stack import Stack, descendants, free_port_base, is_alive, refusal
from tests.support.waiting import wait_for


@pytest.fixture
def own(tmp_path):
    """Not yet started, in a folder whose path has a space and is too long for a socket."""
    folder = tmp_path / f"my stack {'x' * 110}"
    with Resolver() as resolver, Stack(folder, resolver) as stack:
        yield stack
    shutil.rmtree(folder / "postgres", ignore_errors=True)


def test_a_stopped_stack_leaves_nothing_running_and_the_next_start_finds_the_data(own):
    own.start()
    assert [edge.name for edge in own.edges] == ["edge-1", "edge-2"]
    zone = own.add_zone()
    own.add_record(zone, "a", "198.51.100.1")
    credentials = [own.info[key] for key in ("email", "password", "token")]

    for how, edges in [(signal.SIGINT, 3), (signal.SIGTERM, 1)] if IS_THOROUGH else [(signal.SIGINT, 1)]:
        family = descendants(own.process.pid)
        sockets = Path(own.environment["SELVEDGE_REDIS_URL"].removeprefix("unix://")).parents[1]
        assert own.stop(how) == 0
        assert not any(map(is_alive, family))
        assert not (own.data_dir / "stack.json").exists()
        assert not sockets.exists()

        own.port_base = free_port_base()
        own.start("--edges", str(edges))
        assert [own.info[key] for key in ("email", "password", "token")] == credentials
        assert own.answers(f"a.{zone['name']}") == [{"198.51.100.1"}] * edges
        assert [edge.fetch(HOST)[0] for edge in own.edges] == [200] * edges
        assert own.add_record(zone, f"b{edges}", "198.51.100.2").headers["Selvedge-Live"] == f"{edges}/{edges}"


@thorough
def test_a_killed_stack_takes_its_children_along_and_starts_again(own):
    own.start("--no-demo", "--edges", "1")
    assert own.api("GET", "/zones") == []
    assert HOST not in own.output
    assert [user["email"] for user in own.api("GET", "/operator/users")] == [own.info["email"]]
    zone = own.add_zone()
    family = descendants(own.process.pid)

    own.stop(signal.SIGKILL)
    wait_for(lambda: not any(map(is_alive, family)), "the orphans to end")
    own.start("--no-demo", "--edges", "1")
    assert own.add_record(zone, "a", "198.51.100.1").headers["Selvedge-Live"] == "1/1"


@thorough
def test_a_first_start_that_was_interrupted_is_completed_by_the_next_with_other_options(own, tmp_path):
    own.launch()
    own.process.wait_until(lambda: (own.data_dir / "postgres" / "draft").exists() or (own.data_dir / "edges").exists())
    assert own.stop(signal.SIGINT) == 0
    places = MMDBWriter()
    places.insert_network(IPSet(["127.9.0.0/16"]), {"country": {"iso_code": "PT"}})
    places.to_db_file(str(tmp_path / "places.mmdb"))
    own.start("--geoip", tmp_path / "places.mmdb", "--trusted-proxy", "127.0.0.1")
    assert own.edges[0].fetch(HOST)[0] == 200

    language = own.api("GET", "/rules/language")
    assert (language["knows_countries"], language["knows_as_numbers"]) == (True, False)
    own.call("PUT", entrypoint(f"/accounts/{own.account}"), {"rules": [rule('ip.src.country eq "PT"')]})
    for visitor, status in (("127.8.0.1", 200), ("127.9.0.1", 403)):
        headers = {"Host": HOST, "User-Agent": "test", "X-Forwarded-For": visitor}
        answer = httpx.get(f"http://127.0.0.1:{own.edges[0].http_port}", headers=headers, trust_env=False)
        assert answer.status_code == status


@pytest.mark.parametrize(
    ("offset", "kind", "purpose"),
    [
        (API, socket.SOCK_STREAM, "the API"),
        (DNS, socket.SOCK_DGRAM, "edge-1's DNS"),
        (HTTP + 1, socket.SOCK_STREAM, "edge-2's HTTP"),
    ],
)
def test_a_busy_port_is_named_even_if_its_owner_would_share_it(own, offset, kind, purpose):
    with socket.socket(type=kind) as other:
        other.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        other.bind(("127.0.0.1", own.port_base + offset))
        assert f"Port {own.port_base + offset}, for {purpose}, is in use" in refusal(own.command())


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--edges", "0"], "not a number from 1 to 16"),
        (["--port-base", "65500"], "not a number from 1 to 65077"),
        (["--edge-cores", "many"], "not a number"),
        (["--resolver", "127.0.0.1"], "not HOST:PORT"),
        (["--geoip", "/nonexistent.mmdb"], "is not a file"),
        (["--trusted-proxy", "127.0.0.1/8"], "not an address or a range"),
        (["--data-dir", __file__], "cannot be the data folder"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(own, options, complaint):
    assert complaint in refusal(own.command(*options))


def test_manage_says_when_no_stack_is_running(own):
    assert "No stack is running" in refusal([own.command()[0], "manage", "--data-dir", own.data_dir, "help"])
