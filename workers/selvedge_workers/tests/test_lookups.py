import pytest
from django.utils import timezone

from selvedge.changes.models import Change
from selvedge.fleet.models import Lookup
from selvedge_workers.lookups import refresh_due
from selvedge_workers.proto.edge_pb2 import Name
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
