from datetime import timedelta
from uuid import UUID

import pytest
from django.utils import timezone

from selvedge.changes.actors import SYSTEM
from selvedge.fleet.actions import set_edge
from selvedge.fleet.models import Edge, Holding, Publication
from tests.support.api import policy

RECORD = {"name": "www", "type": "A", "content": "192.0.2.1"}


def test_changes_are_listed_newest_first_and_outlive_their_zone(owner):
    zone = owner.add_zone("shop.test")
    owner.add_zone("blog.test")
    owner.call("POST", f"{zone}/dns_records", RECORD)
    owner.call("DELETE", zone)
    changes = owner.get(f"{owner.account}/changes", **{"zone.id": zone.removeprefix("/zones/")})
    assert [change["summary"] for change in changes] == [
        "Deleted the zone shop.test",
        "Added the A record www.shop.test",
        "Added the zone shop.test",
    ]
    assert {(change["zone"]["name"], change["actor"]["email"]) for change in changes} == {
        ("shop.test", "owner@example.test")
    }


def test_a_change_is_hidden_from_whoever_may_not_read_what_it_edited(owner):
    zone = owner.add_zone("shop.test")
    owner.add_zone("blog.test")
    change = owner.send("POST", f"{zone}/dns_records", RECORD)["Selvedge-Change"]
    only_this = {f"com.cloudflare.api.account.zone.{zone.removeprefix('/zones/')}": "*"}
    holder = owner.token(policy(["Zone Read"], only_this))
    assert [found["summary"] for found in holder.get(f"{owner.account}/changes")] == ["Added the zone shop.test"]
    holder.refusal("GET", f"{owner.account}/changes/{change}", status=404)
    assert owner.token(policy(["DNS Read"], only_this)).get(f"{owner.account}/changes/{change}")["id"] == change


@pytest.mark.parametrize(
    ("second_edge", "state", "status"),
    [
        ({"version": 2}, "serving", "live"),
        ({"version": 3}, "serving", "live"),
        ({"version": 1}, "waiting", "publishing"),
        ({"version": 1, "refused_version": 2, "refusal": "no room"}, "refused", "refused"),
        ({"version": 1, "lease_has_ended": True}, "offline", "live"),
    ],
)
def test_a_receipt_says_only_what_each_edge_has_said(owner, second_edge, state, status):
    zone = owner.add_zone("shop.test")
    change = owner.send("POST", f"{zone}/dns_records", RECORD)["Selvedge-Change"]
    scope_id = UUID(zone.removeprefix("/zones/"))
    Publication.objects.create(scope_id=scope_id, version=2)
    for name, holding in (("edge-1", {"version": 2}), ("edge-2", dict(second_edge))):
        edge = set_edge(name, "127.0.0.1:1", [], actor=SYSTEM)
        lease = timedelta(hours=-1 if holding.pop("lease_has_ended", False) else 1)
        Edge.objects.filter(id=edge.id).update(link_is_up=True, lease_ends_on=timezone.now() + lease)
        Holding.objects.create(edge=edge, scope_id=scope_id, **holding)
    receipt = owner.get(f"{owner.account}/changes/{change}")
    assert (receipt["status"], [edge["state"] for edge in receipt["edges"]]) == (status, ["serving", state])
    assert owner.get(f"{zone}/edges") == receipt["edges"]


def test_nothing_is_live_while_no_edge_is_connected(owner):
    set_edge("edge-1", "127.0.0.1:1", [], actor=SYSTEM)
    change = owner.send("POST", "/zones", {"name": "shop.test"})["Selvedge-Change"]
    assert owner.get(f"{owner.account}/changes/{change}")["status"] == "publishing"
