import dns.flags
import dns.message
import dns.rrset
import pytest

from selvedge.accounts.models import Factor, User
from selvedge.changes.actors import SYSTEM
from selvedge.fleet.actions import set_edge
from selvedge.outbound import delegation
from tests.support.resolver import Resolver

ZONE = "edge.example.com"
NS1, NS2 = f"ns1.{ZONE}", f"ns2.{ZONE}"


@pytest.fixture
def outside(settings):
    with Resolver() as resolver:
        settings.PLATFORM_ZONE, settings.RESOLVER = ZONE, (resolver.host, resolver.port)
        yield resolver


def findings(operator):
    checked = operator.call("GET", "/operator/glue/check")["findings"]
    return {each["subject"]: f"{each['verdict']}: {each['detail']}" for each in checked}


def test_the_glue_is_shown_and_compared_with_the_parents_referral(operator, outside, settings, monkeypatch):
    registered, ds_records = {}, []

    def refer(query):
        reply = dns.message.make_response(query)
        if query.question[0].rdtype.name == "DS" or not registered:
            reply.flags |= dns.flags.AA
            reply.answer += [dns.rrset.from_text(f"{ZONE}.", 60, "IN", "DS", each) for each in ds_records]
            return reply
        reply.authority.append(dns.rrset.from_text(f"{ZONE}.", 60, "IN", "NS", *(f"{name}." for name in registered)))
        for name, addresses in registered.items():
            reply.additional += [dns.rrset.from_text(f"{name.upper()}.", 60, "IN", "A", each) for each in addresses]
        return reply

    set_edge("a", "127.0.0.1:1", ["127.0.0.11", "127.0.0.12"], actor=SYSTEM)
    assert operator.call("GET", "/operator/glue")["records"].splitlines()[1:4] == [
        f"{ZONE}. NS {NS2}.",
        f"{NS1}. A 127.0.0.11",
        f"{NS1}. A 127.0.0.12",
    ]
    outside.set("example.com", "NS", "a.registry.test.")
    outside.set("a.registry.test", "A", "127.0.0.1")
    User.objects.update(strongest_factor=Factor.SECURITY_KEY)
    settings.LOCAL_STACK = False
    with Resolver() as parent:
        parent.script = refer
        monkeypatch.setattr(delegation, "DNS_PORT", parent.port)
        monkeypatch.setattr(delegation, "may_contact", lambda address: address == "127.0.0.1")
        found = findings(operator)
        assert found["Delegation"] == f"bad: The zone above does not delegate {ZONE}."
        assert found["Resolution"].startswith("bad: The resolver does not find")
        assert found["DNS at 127.0.0.11"] == "unknown: It was not asked, since the Internet cannot reach it."

        registered |= {NS1: ["127.0.0.99"], NS2: [], "ns.old.test": []}
        ds_records.append("1 13 2 " + "ab" * 32)
        found = findings(operator)
        assert found["Delegation"].startswith("bad: Remove ns.old.test")
        assert found[f"Glue of {NS1}"].startswith("bad: Remove 127.0.0.99")
        assert found[f"Glue of {NS2}"].startswith("bad: It has no address")
        assert found["DNSSEC"].startswith("bad: Remove the DS record")

        registered.clear()
        ds_records.clear()
        registered[NS1] = ["127.0.0.11"]
        found = findings(operator)
        assert found["Delegation"].startswith(f"warning: Add {NS2}")
        assert found[f"Glue of {NS1}"].startswith("warning: Add 127.0.0.12")

        registered[NS2] = ["127.0.0.12"]
        outside.set(f"check.ns.{ZONE}", "A", "127.0.0.12")
        found = findings(operator)
        assert [subject for subject, text in found.items() if not text.startswith("good")] == [
            "DNS at 127.0.0.11",
            "DNS at 127.0.0.12",
        ]
    outside.fail("example.com")
    assert findings(operator)["Delegation"].startswith("unknown: The check could not be made")


def test_an_address_that_does_not_answer_for_the_zone_is_named(operator, outside, settings):
    assert findings(operator)["Resolution"] == "bad: No edge has a public address yet."
    set_edge("a", "127.0.0.1:1", ["127.0.0.1"], actor=SYSTEM)
    settings.EDGE_DNS_PORT = outside.port
    assert f"no answer for {ZONE} by UDP or TCP" in findings(operator)["DNS at 127.0.0.1"]
