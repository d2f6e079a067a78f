import dns.message
import dns.rcode
import dns.rdatatype
import pytest
from django.utils import timezone

from selvedge.changes.models import Change
from selvedge.contract.edge_pb2 import Name
from selvedge.fleet.models import Lookup
from selvedge.zones.models import Zone
from selvedge_workers.lookups import refresh_due
from selvedge_workers.publishing import TooSlow, publish

TARGET = "pages.example.net"


def let_the_ttl_end():
    Lookup.objects.update(due_on=timezone.now())
    refresh_due()


def test_an_outside_target_is_resolved_before_publishing_and_kept_fresh(site, resolver):
    resolver.set(TARGET, "A", "192.0.2.1", ttl=60)
    resolver.set(TARGET, "AAAA", "2001:db8::1", ttl=120)
    site.add("@", "CNAME", TARGET)
    with pytest.raises(TooSlow):
        publish(site.id, quick=True)
    assert site.served("@") == ["60 A 192.0.2.1", "60 AAAA 2001:db8::1"]

    changes, version = Change.objects.count(), site.publish().version
    resolver.set(TARGET, "A", "192.0.2.1", ttl=41)
    let_the_ttl_end()
    assert site.publish().version == version
    resolver.set(TARGET, "A", "192.0.2.2", ttl=60)
    let_the_ttl_end()
    assert site.served("@")[0] == "60 A 192.0.2.2"
    assert Change.objects.count() == changes


def test_the_last_addresses_stay_while_the_resolver_fails(site, resolver):
    resolver.set(TARGET, "A", "192.0.2.1")
    site.add("@", "CNAME", TARGET)
    site.publish()
    resolver.fail(TARGET)
    let_the_ttl_end()
    assert site.served("@") == ["60 A 192.0.2.1"]


def test_a_target_that_never_resolved_is_a_failure_not_a_denial(site, resolver):
    resolver.fail(TARGET)
    site.add("@", "CNAME", TARGET)
    assert site.entry("@").addresses == Name.UNRESOLVED


def test_a_target_in_another_of_our_zones_needs_no_resolver(site, site_of, stranger, resolver):
    site_of(stranger, "host.test").add("lb", "A", "192.0.2.7")
    site.add("@", "CNAME", "lb.host.test")
    assert (site.served("@"), resolver.queries) == (["30 A 192.0.2.7"], [])


def test_a_target_that_nothing_needs_is_no_longer_asked_for(site, resolver):
    alias = site.add("@", "CNAME", TARGET)
    site.publish()
    site.member.call("DELETE", alias)
    site.publish()
    let_the_ttl_end()
    assert not Lookup.objects.exists()


def test_a_zone_that_is_proved_but_not_delegated_here_is_still_asked_for(site, site_of, stranger, resolver):
    Zone.objects.filter(id=site_of(stranger, "host.test").id).update(proof="txt")
    resolver.set("lb.host.test", "A", "192.0.2.7")
    site.add("@", "CNAME", "lb.host.test")
    assert site.served("@") == ["60 A 192.0.2.7"]


def test_a_target_in_a_nested_zone_is_followed_there(site, site_of, owner):
    site_of(owner, "app.shop.test").add("lb", "A", "192.0.2.7")
    site.add("@", "CNAME", "lb.app.shop.test")
    assert site.served("@") == ["30 A 192.0.2.7"]


def test_a_failure_on_aaaa_costs_neither_the_a_records_nor_the_last_aaaa(site, resolver):
    def fail_on_aaaa(query):
        if query.question[0].rdtype != dns.rdatatype.AAAA:
            return None
        reply = dns.message.make_response(query)
        reply.set_rcode(dns.rcode.SERVFAIL)
        return reply

    resolver.set(TARGET, "AAAA", "2001:db8::1")
    site.add("@", "CNAME", TARGET)
    site.publish()
    resolver.script = fail_on_aaaa
    resolver.set(TARGET, "A", "192.0.2.1")
    let_the_ttl_end()
    assert site.served("@") == ["60 A 192.0.2.1", "60 AAAA 2001:db8::1"]
