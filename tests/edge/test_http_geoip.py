"""Countries and AS numbers, from the operator's files."""

import gzip
import os
import signal
import subprocess

import pytest

from selvedge.contract import edge_pb2
from tests.edge.firewall_scopes import answering
from tests.edge.guarded_site import TRUSTED_PROXY, TRUSTED_RANGE
from tests.edge.harness import Edge
from tests.support.geoip import place, write_geoip
from tests.support.waiting import PATIENCE_SECONDS, wait_for

pytest_plugins = ["tests.edge.firewall_fixtures"]

PLACE = 'concat(ip.src.country, " ", ip.src.continent, " ", ip.src.asnum, " ", to_string(ip.src.is_in_european_union))'
COUNTRIES = {"198.51.100.0/25": place("DE", "EU"), "2001:db8::/48": place("CH", "EU")}
UNKNOWN = "XX XX 0 false"


def start_with(start_site, *paths):
    return start_site(f"--trusted-proxy={TRUSTED_RANGE}", *(f"--geoip={path}" for path in paths))


def expect_places(site, places):
    """Clients are only named, by a trusted proxy."""
    site.set(*(answering(f'{PLACE} eq "{text}"', text.encode()) for text in set(places.values())))
    seen = {client: site.fetch("/", f"X-Forwarded-For: {client}", source=TRUSTED_PROXY).body for client in places}
    assert seen == {client: text.encode() for client, text in places.items()}


def knowledge(edge):
    with edge.connect() as worker:
        inventory = worker.call(hello=edge_pb2.Hello()).inventory
    return inventory.knows_countries, inventory.knows_as_numbers


def test_each_part_of_a_place_comes_from_the_first_file_that_knows_it(start_site, tmp_path):
    networks = {"198.51.100.0/24": {"autonomous_system_number": 4_200_000_000}}
    as_ipinfo_has_it = {
        "198.51.100.0/24": {"country_code": "BR", "continent_code": "SA", "asn": "AS1"},
        "203.0.113.0/24": {"country": "JP", "continent": "AS", "asn": "AS64500"},
    }
    site = start_with(
        start_site,
        write_geoip(tmp_path / "countries.mmdb", COUNTRIES),
        write_geoip(tmp_path / "networks.mmdb", networks, ip_version=4),
        write_geoip(tmp_path / "both.mmdb", as_ipinfo_has_it),
    )
    assert knowledge(site.edge) == (True, True)
    expect_places(
        site,
        {
            "198.51.100.127": "DE EU 4200000000 true",
            "::ffff:198.51.100.1": "DE EU 4200000000 true",
            "198.51.100.128": "BR SA 4200000000 false",
            "203.0.113.1": "JP AS 64500 false",
            "2001:db8::1": "CH EU 0 false",
            "2001:db8:1::": UNKNOWN,
        },
    )


def test_without_a_file_every_place_is_unknown_and_the_workers_are_told(start_site):
    site = start_with(start_site)
    assert knowledge(site.edge) == (False, False)
    expect_places(site, {"198.51.100.1": UNKNOWN})


def test_a_file_may_be_overwritten_and_counts_from_the_next_start(start_site, tmp_path):
    path = write_geoip(tmp_path / "countries.mmdb", COUNTRIES)
    site = start_with(start_site, path)
    assert knowledge(site.edge) == (True, False)
    path.write_bytes(b"")
    expect_places(site, {"198.51.100.1": "DE EU 0 true"})

    server = site.edge.children()["server-0"]
    os.kill(server, signal.SIGKILL)
    wait_for(lambda: site.edge.children().get("server-0", server) != server)
    expect_places(site, {"198.51.100.2": "DE EU 0 true"})

    write_geoip(path, {"198.51.100.0/24": place("BR", "SA")})
    site.edge.stop()
    site.edge.start()
    assert site.fetch("/", "X-Forwarded-For: 198.51.100.2", source=TRUSTED_PROXY).body == b"origin"


def rewritten(change):
    return lambda path: path.write_bytes(change(write_geoip(path, COUNTRIES).read_bytes()))


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda _: None, "No such file"),
        (os.mkfifo, "it is not a regular file"),
        (rewritten(lambda _: b""), "it is empty"),
        (rewritten(gzip.compress), "it is not in MaxMind's format"),
        (rewritten(lambda data: data[: len(data) // 2]), "it is not in MaxMind's format"),
        (rewritten(lambda data: b"\xff" * 60 + data[60:]), "its search tree is damaged"),
        (lambda path: write_geoip(path, {"10.0.0.0/8": {"isp": "A"}}), "its records hold neither countries nor AS"),
    ],
)
def test_an_edge_does_not_start_with_a_file_that_it_cannot_use(tmp_path, make, reason):
    make(path := tmp_path / "places.mmdb")
    command = Edge(tmp_path, flags=["--geoip", path]).process.command
    finished = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    assert finished.returncode == 1
    assert f"cannot use the GeoIP file {path}: {reason}" in finished.stderr
