from datetime import timedelta

import pytest
from django.utils import timezone

from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import OutboxItem
from selvedge.changes.recording import changing
from selvedge.dns.actions import import_zone_file
from selvedge.dns.models import DnsRecord
from selvedge.fleet.models import Entry, Publication
from selvedge.zones.models import Zone
from selvedge_workers.compile import entries
from selvedge_workers.digest import EMPTY
from selvedge_workers.publishing import TooSlow, forget_removed_entries, overdue_scopes, publish

LONG_AGO = timezone.now() - timedelta(days=2)


def test_waiting_changes_are_published_together_and_repeating_is_harmless(site):
    for label in "abc":
        site.add(label, "A", "192.0.2.1")
    first = site.publish()
    assert (first.version, len(site.entries())) == (4, 4)
    assert not OutboxItem.objects.filter(scope_id=site.id).exists()
    assert site.publish().published_on == first.published_on


def test_a_deleted_zone_has_no_entries(site):
    site.add("www", "A", "192.0.2.1")
    site.publish()
    site.member.call("DELETE", site.path)
    publication = site.publish()
    assert (publication.digest, publication.size, site.entries()) == (EMPTY, 0, {})


def test_large_work_is_left_to_the_slow_queue(site):
    def only_slowly():
        with pytest.raises(TooSlow):
            publish(site.id, quick=True)
        site.publish()

    site.publish()
    import_zone_file(Zone.objects.get(), b"$GENERATE 1-1200 h$ CNAME www", proxied=True, actor=site.member.actor)
    only_slowly()
    site.add("www", "A", "192.0.2.1")  # every alias follows it
    only_slowly()
    site.add("small", "A", "192.0.2.1")
    publish(site.id, quick=True)
    site.member.call("PATCH", site.path, {"paused": True})
    only_slowly()
    site.member.call("DELETE", site.path)
    only_slowly()


def test_a_zone_that_does_not_compile_is_marked_and_keeps_its_last_version(site):
    good = site.publish()
    broken = site.add("www", "CNAME", "pages.example.net")
    DnsRecord.objects.update(rdata=b"\xff")
    failed = site.publish()
    assert (failed.version, failed.digest, failed.failed_version) == (good.version, good.digest, 2)
    assert "www.shop.test" in failed.failure
    OutboxItem.objects.update(created_on=LONG_AGO)
    assert site.id not in overdue_scopes(10)
    Publication.objects.update(failed_on=LONG_AGO)
    assert site.id in overdue_scopes(10)

    DnsRecord.objects.update(rdata=b"\0")
    site.member.call("PATCH", broken, {"content": "other.example.net"})
    assert site.served("www") == ["300 CNAME other.example.net."]
    assert site.publish().failure == ""


def test_removed_entries_are_kept_for_deltas_and_then_forgotten(site):
    record = site.add("www", "A", "192.0.2.1")
    site.publish()
    site.member.call("DELETE", record)
    site.publish()
    forget_removed_entries()
    assert Entry.objects.filter(value=None).count() == 1
    Publication.objects.update(published_on=LONG_AGO)
    forget_removed_entries()
    assert list(Entry.objects.values_list("topic", flat=True)) == ["zone"]


def test_a_zone_that_does_not_compile_can_still_be_switched_off(site, monkeypatch):
    site.add("www", "TXT", "x" * 200)
    monkeypatch.setattr(entries, "MAX_SCOPE_BYTES", 200)
    assert "compiles to more than" in site.publish().failure
    zone = Zone.objects.get()
    with changing(zone, actor=SYSTEM) as change, change.editing(zone):
        zone.is_served = False
    monkeypatch.setattr(entries, "MAX_SCOPE_BYTES", 400)
    assert (site.publish().failure, list(site.entries())) == ("", [entries.ZONE_KEY])


@pytest.mark.parametrize(("size", "count", "cause"), [(1, 101, "100 types"), (60_000, 18, "1 MiB")])
def test_a_name_that_an_edge_would_refuse_is_refused_on_saving(site, size, count, cause):
    content = f"\\# {size} {'00' * size}"
    posts = [{"name": "odd", "type": f"TYPE{65280 + number}", "content": content} for number in range(count)]
    assert cause in site.member.refusal("POST", f"{site.path}/dns_records/batch", {"posts": posts})["message"]
