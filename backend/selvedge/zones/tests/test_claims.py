"""What follows from a proof, when organizations want the same names."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from selvedge.changes.actors import SYSTEM
from selvedge.zones.actions import Finding, create_zone, record_finding
from selvedge.zones.models import Proof, Zone

PROVED, LOST = Finding(Proof.DELEGATION), Finding(problem="gone")


def claim(member, name, finding=PROVED):
    zone = create_zone(member.organization, name, actor=member.actor)
    record_finding(zone, finding, actor=SYSTEM)
    return zone


def state(zone):
    zone.refresh_from_db()
    return zone.status, zone.is_served


def grant(member, zone, name, grantee):
    member.call("POST", f"/zones/{zone.id.hex}/grants", {"name": name, "account": {"id": grantee.organization.id.hex}})


@pytest.mark.parametrize("name", ["shop.example.com", "example.com", "a.b.shop.example.com"])
def test_a_name_at_above_or_below_anothers_zone_needs_its_grant(owner, stranger, name):
    held = claim(owner, "shop.example.com")
    wanted = claim(stranger, name)
    assert state(wanted) == ("pending", False)
    assert "must grant" in stranger.get(f"/zones/{wanted.id.hex}")["last_check"]["problem"]
    grant(owner, held, name, stranger)
    record_finding(wanted, PROVED, actor=SYSTEM)
    assert state(wanted) == ("active", True)
    assert state(held) == (("moved", False) if name == held.name else ("active", True))


def test_a_grant_is_for_one_name_and_one_organization(owner, stranger, member):
    held = claim(owner, "example.com")
    grant(owner, held, "a.example.com", stranger)
    assert state(claim(stranger, "b.example.com")) == ("pending", False)
    assert state(claim(member("third"), "a.example.com")) == ("pending", False)
    unrelated = {"name": "example.net", "account": {"id": stranger.organization.id.hex}}
    assert "not at, above or below" in owner.refusal("POST", f"/zones/{held.id.hex}/grants", unrelated)["message"]


def test_ones_own_zones_may_nest_and_a_similar_name_is_no_rival(owner, stranger):
    claim(owner, "example.com")
    assert state(claim(owner, "shop.example.com")) == ("active", True)
    assert state(claim(stranger, "myexample.com")) == ("active", True)


def test_a_moved_zone_is_served_until_another_organization_proves_the_name(owner, stranger):
    old, child = claim(owner, "example.com"), claim(owner, "shop.example.com")
    for zone in (old, child):
        record_finding(zone, LOST, actor=SYSTEM)
    assert state(old) == ("moved", True)
    assert state(claim(stranger, "example.com")) == ("active", True)
    assert state(old) == state(child) == ("moved", False)


def test_silence_does_not_move_a_zone(owner):
    zone = claim(owner, "example.com")
    record_finding(zone, Finding(problem="no answer", conclusive=False), actor=SYSTEM)
    assert state(zone) == ("active", True)


def test_the_operators_word_outlasts_any_check_but_takes_nobodys_zone(owner, stranger):
    zone = claim(owner, "example.com", LOST)
    call_command("activate_zone", zone.id.hex)
    record_finding(zone, LOST, actor=SYSTEM)
    assert (state(zone), zone.check_due_on) == (("active", True), None)
    with pytest.raises(CommandError, match="Another organization"):
        call_command("activate_zone", claim(stranger, "example.com", LOST).id.hex)


@pytest.mark.django_db(transaction=True)
def test_of_two_proofs_at_once_one_wins(owner, stranger):
    def prove(zone, barrier):
        barrier.wait()
        try:
            record_finding(zone, PROVED, actor=SYSTEM)
        finally:
            connection.close()

    for number in range(10):
        zones = [claim(owner, f"z{number}.com", LOST), claim(stranger, f"shop.z{number}.com", LOST)]
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(prove, zones, [Barrier(2)] * 2))
    assert Zone.objects.filter(is_served=True).count() == 10


def test_only_a_super_administrator_grants_a_zones_own_name_and_a_grant_goes_with_its_author(owner, stranger):
    held = claim(owner, "example.com")
    path = owner.admit(stranger, "Administrator")
    whole = {"name": "example.com", "account": {"id": stranger.organization.id.hex}}
    stranger.refusal("POST", f"/zones/{held.id.hex}/grants", whole, status=403)
    grant(stranger, held, "www.example.com", stranger)
    owner.call("DELETE", path)
    assert state(claim(stranger, "www.example.com")) == ("pending", False)


def test_a_grant_of_the_zones_own_name_is_used_up(owner, stranger):
    held = claim(owner, "example.com")
    grant(owner, held, "example.com", stranger)
    claim(stranger, "example.com")
    assert owner.get(f"/zones/{held.id.hex}/grants") == []
