from datetime import timedelta

import dns.flags
import dns.message
import dns.rrset
import pytest
from django.utils import timezone

from selvedge.outbound import delegation
from selvedge.zones.models import Zone
from selvedge_workers import proof, tasks
from tests.support.resolver import Resolver


def absolute(names):
    return [f"{name}." for name in names]


def publish_key(resolver, site):
    zone = site.member.get(site.path)
    resolver.set(zone["verification_name"], "TXT", '"other"', f'"{zone["verification_key"]}"')


class Registry:
    """The name server of `com`, on loopback."""

    def __init__(self, server):
        self.delegations, self.is_authoritative = {}, False
        server.script = self.reply

    def reply(self, query):
        name = query.question[0].name
        reply = dns.message.make_response(query)
        if servers := self.delegations.get(name.to_text(omit_final_dot=True)):
            section = reply.answer if self.is_authoritative else reply.authority
            section.append(dns.rrset.from_text(name, 60, "IN", "NS", *absolute(servers)))
        if self.is_authoritative or not servers:
            reply.flags |= dns.flags.AA
        return reply


@pytest.fixture
def registry(resolver, settings, monkeypatch):
    settings.LOCAL_STACK = False
    resolver.set("com", "NS", "a.registry.test.")
    resolver.set("a.registry.test", "A", "127.0.0.1")
    with Resolver() as server:
        monkeypatch.setattr(delegation, "DNS_PORT", int(server.address.rpartition(":")[2]))
        monkeypatch.setattr(delegation, "may_contact", lambda address: address == "127.0.0.1")
        yield Registry(server)


@pytest.fixture
def claim(site_of, owner, registry):
    return site_of(owner, "example.com")


def test_the_parents_delegation_proves_a_zone_and_losing_it_moves_the_zone(claim, registry, owner):
    registry.delegations["example.com"] = ["ns.elsewhere.test"]
    zone = claim.checked()
    assert zone["status"] == "pending"
    assert "is delegated to ns.elsewhere.test" in zone["last_check"]["problem"]

    registry.delegations["example.com"] = [server.upper() for server in owner.organization.name_servers]
    assert claim.checked()["status"] == "active"
    assert timedelta(hours=23) < Zone.objects.get().check_due_on - timezone.now() <= timedelta(days=1)

    del registry.delegations["example.com"]
    zone = claim.checked()
    assert (zone["status"], zone["is_served"]) == ("moved", True)


def test_a_stranger_cannot_claim_a_forgotten_delegation(claim, registry, resolver, owner, stranger):
    registry.delegations["example.com"] = stranger.organization.name_servers
    # What a resolver hears from our edges, which answer an unproved zone's own NS.
    resolver.set("example.com", "NS", *absolute(owner.organization.name_servers))
    assert claim.checked()["status"] == "pending"


def test_nor_a_name_below_it(site_of, registry, resolver, owner):
    resolver.set("example.com", "NS", *absolute(owner.organization.name_servers))
    resolver.set(owner.organization.name_servers[0], "A", "127.0.0.1")
    registry.delegations["sub.example.com"] = owner.organization.name_servers
    assert site_of(owner, "sub.example.com").checked()["status"] == "pending"


def test_a_childs_own_ns_set_is_no_delegation(claim, registry, owner):
    registry.delegations["example.com"], registry.is_authoritative = owner.organization.name_servers, True
    assert claim.checked()["status"] == "pending"


def test_the_verification_key_proves_only_its_own_claim(claim, site_of, resolver, stranger):
    rival = site_of(stranger, "example.com")
    publish_key(resolver, claim)
    assert (rival.checked()["status"], claim.checked()["status"]) == ("pending", "active")


def test_a_served_zone_cannot_vouch_for_itself_or_its_children(claim, site_of, registry, resolver, owner, stranger):
    publish_key(resolver, claim)
    claim.checked()
    registry.delegations["example.com"] = stranger.organization.name_servers
    assert claim.checked()["status"] == "moved"
    child = site_of(owner, "sub.example.com")
    publish_key(resolver, child)
    assert child.checked()["last_check"]["problem"] == "Control of example.com must be proved first."
    assert site_of(stranger, "example.com").checked()["status"] == "active"


def test_a_parent_that_we_host_delegates_by_its_records(claim, site_of, registry, owner):
    registry.delegations["example.com"] = owner.organization.name_servers
    claim.checked()
    child = site_of(owner, "sub.example.com")
    assert child.checked()["status"] == "pending"
    claim.add("sub", "NS", owner.organization.name_servers[0])
    assert child.checked()["status"] == "active"


def test_an_outage_moves_no_zone(claim, registry, resolver, owner):
    registry.delegations["example.com"] = owner.organization.name_servers
    claim.checked()
    resolver.fail("com")
    zone = claim.checked()
    assert zone["status"] == "active"
    assert "could not be made" in zone["last_check"]["problem"]


def test_the_local_stack_asks_only_its_resolver(site_of, owner, resolver):
    resolver.set("example.com", "NS", *absolute(owner.organization.name_servers))
    assert site_of(owner, "example.com").checked()["status"] == "active"
    assert resolver.queries == [("example.com", "NS")]


@pytest.mark.parametrize("address", ["127.0.0.1", "10.0.0.1", "169.254.1.1", "100.64.0.1", "224.0.0.1", "0.0.0.0"])
def test_a_parents_server_must_have_a_public_address(address):
    assert not delegation.may_contact(address)


def test_a_moved_zone_stays_proved_by_its_old_delegation_until_that_changes(claim, registry, owner, stranger):
    registry.delegations["example.com"] = owner.organization.name_servers
    claim.checked()
    offer = owner.call("POST", f"{claim.path}/transfer", {"account": {"id": stranger.organization.id.hex}})
    stranger.call("PUT", f"{stranger.account}/zone_transfers/{offer['id']}")
    claim.member = stranger
    assert claim.checked()["status"] == "active"
    registry.delegations["example.com"] = stranger.organization.name_servers
    assert claim.checked()["former_name_servers"] == []


def slowly(monkeypatch, meanwhile):
    """The next check has looked at the DNS before `meanwhile`, and records what it saw after it."""
    record = proof.record_finding

    def record_late(*args, **kwargs):
        monkeypatch.setattr(proof, "record_finding", record)
        meanwhile()
        record(*args, **kwargs)

    monkeypatch.setattr(proof, "record_finding", record_late)


def test_a_check_that_is_asked_for_during_another_is_still_made(claim, resolver, monkeypatch):
    def add_the_key_and_ask():
        publish_key(resolver, claim)
        claim.member.call("PUT", f"{claim.path}/activation_check")

    slowly(monkeypatch, add_the_key_and_ask)
    assert claim.checked()["status"] == "pending"
    tasks.check_zone(claim.id.hex)
    assert claim.member.get(claim.path)["status"] == "active"


def test_a_slow_check_does_not_overrule_a_later_one(claim, resolver, monkeypatch):
    def prove():
        publish_key(resolver, claim)
        claim.checked()

    slowly(monkeypatch, prove)
    assert claim.checked()["status"] == "active"
