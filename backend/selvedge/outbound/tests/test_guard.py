"""The verdicts alone: nothing here connects to anything."""

from ipaddress import ip_address, ip_network

from selvedge.changes.actors import SYSTEM
from selvedge.fleet.actions import set_edge
from selvedge.organizations.actions import allow_origins
from selvedge.outbound.guard import Guard

NOT_PUBLIC = [
    *("0.0.0.0", "0.1.2.3", "10.0.0.1", "100.64.0.1", "127.0.0.1", "169.254.0.1", "172.16.0.1", "192.0.0.9"),
    *("192.0.2.1", "192.88.99.1", "192.168.0.1", "198.18.0.1", "224.0.0.1", "255.255.255.255"),
    *("::", "::1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::", "2001::1", "2001:db8::1"),
    *("3fff::1", "fc00::1", "fe80::1", "fec0::1", "ff02::1"),
]


def allowed(guard, *addresses, port=443):
    return [address for address in addresses if guard.allows(ip_address(address), port)]


def test_only_public_addresses_pass(owner, settings):
    settings.LOCAL_STACK = False
    public = ["11.0.0.1", "::ffff:11.0.0.1", "64:ff9b::11.0.0.1", "2a00::1"]
    assert allowed(Guard.of(owner.organization), *NOT_PUBLIC, *public) == public


def test_the_platforms_own_addresses_are_refused_under_every_spelling(owner, settings):
    settings.OWN_RANGES = [ip_network("11.1.0.0/16")]
    set_edge("edge-1", "127.0.0.1:1", ["11.2.0.1"], actor=SYSTEM)
    assert allowed(Guard.of(owner.organization), "11.1.2.3", "11.2.0.1", "::ffff:11.2.0.1", "64:ff9b::11.2.0.1") == []


def test_an_allowed_range_opens_for_one_organization_and_never_a_reserved_port(owner, stranger, settings):
    settings.OWN_RANGES, settings.RESERVED_PORTS = [ip_network("10.0.0.0/24")], [5432]
    allow_origins(owner.organization, ["10.0.0.0/8", "0.0.0.0/8"], actor=SYSTEM)
    guard = Guard.of(owner.organization)
    assert allowed(guard, "10.0.0.1", "10.1.0.1", "0.0.0.0", "192.168.0.1") == ["10.0.0.1", "10.1.0.1"]
    assert allowed(guard, "10.0.0.1", "10.1.0.1", port=5432) == ["10.1.0.1"]
    assert allowed(Guard.of(stranger.organization), "10.1.0.1") == []
