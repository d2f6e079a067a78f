"""From the operator's routes and commands to the addresses that edges answer with and probe."""

from io import StringIO
from ipaddress import ip_address

import pytest
from django.core.management import CommandError, call_command

from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Change, OutboxItem, Scope
from selvedge.changes.scopes import PLATFORM
from selvedge.contract import edge_pb2, roster_pb2
from selvedge.fleet import actions
from selvedge.fleet.models import Entry
from selvedge.operators.actions.operators import promote
from selvedge_workers import tasks
from selvedge_workers.compile.entries import PLATFORM_KEY, ZONE_KEY
from selvedge_workers.compile.roster import ROSTER_KEY
from selvedge_workers.publishing import publish

pytestmark = pytest.mark.django_db(transaction=True)

GROUPS = "/operator/edge_groups"


@pytest.fixture
def operator(owner):
    promote(owner.user, actor=SYSTEM)
    return owner


def add_edge(name, *addresses, is_filled=True):
    edge = actions.set_edge(name, "127.0.0.1:1", addresses, actor=SYSTEM)
    if is_filled:
        actions.note_filled(edge.id)
    return edge


def routing(edge):
    return f"/operator/edges/{edge.id.hex}/routing"


def published(key):
    publish(PLATFORM.id, quick=False)
    return bytes(Entry.objects.get(scope_id=PLATFORM.id, key=key).value)


def answered():
    """What an edge without a roster answers with."""
    return [str(ip_address(each)) for each in edge_pb2.Platform.FromString(published(PLATFORM_KEY)).edge_addresses]


def peers():
    roster = roster_pb2.Roster.FromString(published(ROSTER_KEY))
    return {
        peer.name: (
            [str(ip_address(roster.addresses[place])) for place in peer.addresses],
            [f"{ip_address(each.address)} {each.port}" for each in peer.health_endpoints],
            peer.is_drained,
        )
        for peer in roster.peers
    }


def test_groups_drains_and_new_edges_decide_the_addresses(operator, settings):
    settings.EDGE_HTTP_PORT = 80
    first = add_edge("a", "192.0.2.1", is_filled=False)
    assert answered() == ["192.0.2.1"]
    assert published(ZONE_KEY)
    actions.note_filled(first.id)
    second = add_edge("b", "192.0.2.100", "192.0.2.2", "2001:db8::2", is_filled=False)
    assert (answered(), peers()["b"]) == (["192.0.2.1"], ([], [], False))
    actions.note_filled(second.id)

    operator.call("PATCH", routing(second), {"drained": True})
    assert Change.objects.filter(scope_id=PLATFORM.id).latest("version").summary == "Drained the edge b"
    assert answered() == ["192.0.2.1", "2001:db8::2"]

    group = operator.call("POST", GROUPS, {"name": "europe", "public_addresses": ["192.0.2.100"]})
    operator.call("PATCH", routing(second), {"group_id": group["id"]})
    assert answered() == ["192.0.2.1"]
    operator.call("PATCH", routing(first), {"group_id": group["id"], "probe_address": "127.0.0.1:8080"})
    assert answered() == ["192.0.2.100"]
    assert peers() == {"a": (["192.0.2.100"], ["127.0.0.1 8080"], False), "b": (["192.0.2.100"], [], True)}
    own = edge_pb2.Platform.FromString(published(PLATFORM_KEY)).own_ranges
    assert {"192.0.2.1", "192.0.2.100"} <= {str(ip_address(each.address)) for each in own}

    operator.call("PUT", f"{GROUPS}/{group['id']}", {"name": "eu", "public_addresses": ["192.0.2.100"]})
    assert [edge["name"] for edge in operator.call("GET", GROUPS)[0]["edges"]] == ["a", "b"]
    settings.LOCAL_STACK = False  # No edge runs here, so nothing is probed.
    assert peers()["b"][1] == ["192.0.2.2 80", "2001:db8::2 80"]


def test_what_could_not_be_served_is_refused_whole(operator, monkeypatch):
    edge = add_edge("a", "192.0.2.1")
    group = operator.call("POST", GROUPS, {"name": "europe"})
    before = operator.call("PATCH", routing(edge), {"group_id": group["id"]})
    monkeypatch.setattr(actions, "MAX_ANSWERED_ADDRESSES", 1)
    for method, path, body, reason in [
        ("POST", GROUPS, {"name": "europe"}, "already is a group"),
        ("POST", GROUPS, {"name": "North America"}, "lower-case host name"),
        ("POST", GROUPS, {"name": "g", "public_addresses": ["0.0.0.0"]}, "cannot reach 0.0.0.0"),
        ("POST", GROUPS, {"name": "g", "public_addresses": ["192.0.2.0/24"]}, "192.0.2.0/24"),
        ("DELETE", f"{GROUPS}/{group['id']}", None, "a is still in europe"),
        ("PATCH", routing(edge), {"public_addresses": ["192.0.2.1", "192.0.2.2"]}, "at most 1 addresses"),
        ("PATCH", routing(edge), {"group_id": None, "probe_address": "edge.test:80"}, "like 192.0.2.1:80"),
        ("PATCH", routing(edge), {"probe_address": "192.0.2.1:80/path"}, "like 192.0.2.1:80"),
    ]:
        response = operator.send(method, path, body)
        assert (response.status_code, reason in response.json()["errors"][0]["message"]) == (400, True), body
    assert operator.call("GET", routing(edge)) == before


def test_the_commands_do_the_same():
    def manage(*arguments):
        call_command(*arguments, stdout=StringIO())

    add_edge("a", "192.0.2.1")
    manage("add_edge_group", "europe", "--public", "192.0.2.100")
    manage("add_edge_group", "europe")
    manage("route_edge", "a", "--group", "europe", "--probe", "[::1]:80")
    manage("drain_edge", "a")
    assert peers() == {"a": (["192.0.2.100"], ["::1 80"], True)}
    assert answered() == ["192.0.2.100"]
    manage("drain_edge", "a", "--resume")
    manage("route_edge", "a", "--group", "", "--probe", "")
    manage("remove_edge_group", "europe")
    assert peers() == {"a": (["192.0.2.1"], [], False)}
    with pytest.raises(CommandError, match="no group of edges called europe"):
        manage("route_edge", "a", "--group", "europe")


def test_the_sweep_adds_the_roster_to_what_an_older_release_published():
    def sweep_twice():
        tasks.sweep()
        tasks.sweep()
        return Scope.objects.get(id=PLATFORM.id).version

    add_edge("a", "192.0.2.1")
    before = peers()
    version = sweep_twice()
    assert not OutboxItem.objects.filter(scope_id=PLATFORM.id).exists()
    Entry.objects.filter(key=ROSTER_KEY).delete()
    assert sweep_twice() == version + 1
    assert peers() == before
