from ipaddress import ip_network

import pytest

from selvedge.api.errors import Invalid
from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Change
from selvedge.fleet.actions import set_edge
from selvedge.history.actions import undo
from selvedge.organizations.actions import allow_origins
from selvedge.spectrum.reach import note_listening
from selvedge.spectrum.tests.support import application, give_ports

ALLOTMENTS = "/operator/spectrum/allotments"
NAMED = {"origin_dns": {"name": "Origin.Example.test."}, "origin_port": 22}
FAULTS = [
    (application("ssh"), "/protocol", "such as tcp/22"),
    (application("tcp/2001-2000"), "/protocol", "starts with its lowest"),
    (application("tcp/65536"), "/protocol", "from 1 to 65535"),
    (application("tcp/1-1025"), "/protocol", "at most 1,024 ports"),
    (application("tcp/2098-2101"), "/protocol", "not allotted 2100-2101 to this organization, which has 2000-2099"),
    (application(name="ssh.other.test."), "/dns/name", "not in the zone"),
    (application(name="*", tls="full"), "/dns/name", "not a wildcard"),
    (application(origin_direct=[]), "/origin_direct", "either origin_direct or origin_dns"),
    (application(origin_direct=["192.0.2.1:22"]), "/origin_direct/0", "is written as"),
    (application(origin_direct=["tcp://host.test:22"]), "/origin_direct/0", "goes in origin_dns"),
    (application(origin_direct=["tcp://[fe80::1%eth0]:22"]), "/origin_direct/0", "is written as"),
    (application(origin_direct=["udp://192.0.2.1:22"]), "/origin_direct/0", "must start with tcp://"),
    (application("tcp/2000-2002", origin_direct=["tcp://192.0.2.1:1-2"]), "/origin_direct/0", "edge's 3, not 2"),
    (application(origin_port=22), "/origin_port", "go together"),
    (application(**NAMED | {"origin_port": "1-2"}), "/origin_port", "edge's 1, not 2"),
    (application(**NAMED | {"origin_dns": {"name": "192.0.2.1"}}), "/origin_dns/name", "goes in origin_direct"),
    (application(**NAMED | {"origin_dns": {"name": "a.test", "type": "SRV"}}), "/origin_dns/type", "not offered"),
    (application(**NAMED | {"origin_dns": {"name": "a.test", "ttl": 900}}), "/origin_dns/ttl", "not offered"),
    (application("udp/2000", tls="flexible"), "/tls", "needs TCP"),
    (application("udp/2000", proxy_protocol="v1"), "/proxy_protocol", "needs TCP"),
    (application(proxy_protocol="simple"), "/proxy_protocol", "needs UDP"),
    (application(traffic_type="https"), "/traffic_type", "not offered"),
    (application(argo_smart_routing=True), "/argo_smart_routing", "not offered"),
    (application(edge_ips={"type": "static"}), "/edge_ips/type", "not offered"),
]


@pytest.fixture
def apps(owner):
    give_ports(owner)
    return f"{owner.add_zone('shop.test')}/spectrum/apps"


def test_an_application_reads_back_as_cloudflare_would_give_it(owner, apps):
    direct = owner.call("POST", apps, application("TCP/2005", origin_direct=[" TCP://[2001:DB8::1]:22 "] * 2))
    assert (direct["protocol"], direct["origin_direct"]) == ("tcp/2005", ["tcp://[2001:db8::1]:22"])
    assert (direct["dns"], direct["tls"]) == ({"type": "CNAME", "name": "ssh.shop.test"}, "off")
    assert direct["edge_ips"] == {"type": "dynamic", "connectivity": "all"}
    named = owner.call("POST", apps, application("tcp/2000-2001", name="z", **NAMED | {"origin_port": "22-23"}))
    assert (named["origin_dns"]["name"], named["origin_port"]) == ("origin.example.test", "22-23")
    assert owner.get(apps) == owner.get(apps, order="protocol", direction="desc") == [direct, named]
    for each in (direct, named):
        response = owner.send("PUT", f"{apps}/{each['id']}", each)
        assert (response.json()["result"], "Selvedge-Change" in response) == (each, False)
    owner.refusal("DELETE", f"{apps}/{direct['id']}", headers={"If-Match": '"stale"'}, status=412)


def test_a_fault_is_named_with_its_field(owner, apps):
    for body, pointer, cause in FAULTS:
        error = owner.refusal("POST", apps, body)
        assert (error["source"]["pointer"], cause in error["message"]) == (pointer, True), error
    assert owner.get(apps) == []


def test_a_port_has_one_application_even_after_an_undo(owner, apps):
    first = owner.call("POST", apps, application("tcp/2000-2009"))
    elsewhere = f"{owner.add_zone('blog.test')}/spectrum/apps"
    assert "taken by ssh.shop.test" in owner.refusal("POST", apps, application("tcp/2009-2010"))["message"]
    assert "shop.test" not in owner.refusal("POST", elsewhere, application("tcp/2003"))["message"]
    owner.call("POST", elsewhere, application("udp/2003"))

    deletion = owner.send("DELETE", f"{apps}/{first['id']}")["Selvedge-Change"]
    owner.call("POST", elsewhere, application("tcp/2003"))
    with pytest.raises(Invalid, match="tcp/2003 is taken"):
        undo(Change.objects.get(id=deletion), actor=SYSTEM)


def test_the_operator_allots_and_the_api_says_what_cannot_be_reached(owner, stranger, operator):
    apps = f"{owner.add_zone('shop.test')}/spectrum/apps"
    for name, ports in (("edge-1", range(2000, 2010)), ("edge-2", [2000, 2003])):
        note_listening(set_edge(name, "127.0.0.1:1", ["192.0.2.200"], actor=SYSTEM).id, ports)
    ours, theirs = ({"account": {"id": each.organization.id.hex}} for each in (owner, stranger))
    allotment = operator.call("POST", ALLOTMENTS, {**ours, "ports": "2000-2004"})
    assert allotment["problems"] == ["edge-2 does not listen on 2001-2002, 2004."]
    clash = operator.refusal("POST", ALLOTMENTS, {**theirs, "ports": 2004})
    assert clash["message"] == "2000-2004 is already allotted to Owner."
    assert [each["ports"] for each in owner.get(apps.replace("apps", "allotments"))] == ["2000-2004"]

    saved = owner.send("POST", apps, application("tcp/2001")).json()
    assert [message["message"] for message in saved["messages"]] == [
        "edge-2 does not listen on 2001.",
        "Edges do not connect to tcp://192.0.2.1:22, which is private or the platform's own.",
    ]
    allow_origins(owner.organization, ["192.0.2.0/25"], actor=SYSTEM)
    path = f"{apps}/{saved['result']['id']}"
    assert owner.call("PUT", path, application("tcp/2003"))["problems"] == []

    operator.call("PATCH", f"{ALLOTMENTS}/{allotment['id']}", {"ports": 2000})
    assert owner.get(path)["problems"] == ["2003 is not allotted to this organization, so it is not served."]
    operator.call("POST", ALLOTMENTS, {**theirs, "ports": 2003})
    stranger.call("POST", f"{stranger.add_zone('other.test')}/spectrum/apps", application("tcp/2003"))
    withdrawal = operator.send("DELETE", f"{ALLOTMENTS}/{allotment['id']}")["Selvedge-Change"]
    with pytest.raises(Invalid, match="cannot be taken back"):
        undo(Change.objects.get(id=withdrawal), actor=owner.actor)


def test_a_reserved_port_is_noticed_anywhere_in_an_origins_range(owner, apps, settings):
    allow_origins(owner.organization, ["192.0.2.0/25"], actor=SYSTEM)
    settings.OWN_RANGES, settings.RESERVED_PORTS = [ip_network("192.0.2.0/25")], [23]
    origins = ["tcp://192.0.2.1:20-21", "tcp://192.0.2.1:22-23"]
    assert owner.call("POST", apps, application("tcp/2000-2001", origin_direct=origins))["problems"] == [
        "Edges do not connect to tcp://192.0.2.1:22-23, which is private or the platform's own."
    ]
