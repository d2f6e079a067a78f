"""From what an edge hands over to what the API shows, and how long it stays."""

from datetime import timedelta
from uuid import UUID, uuid4

import pytest
from django.utils import timezone

from selvedge.changes.actors import SYSTEM
from selvedge.contract import events_pb2
from selvedge.firewall.events.retention import PRUNE_AFTER_ROWS, Retention
from selvedge.firewall.events.samples import recent_visits
from selvedge.firewall.models.events import Logbook, Sample, SecurityEvent, Tally
from selvedge.fleet.actions import set_edge
from selvedge.fleet.models import Edge
from selvedge.zones.models import Zone
from selvedge_workers.collect import pruning
from selvedge_workers.collect.storing import read_bookmark, store

RULE = uuid4()


class Feed:
    """Stands for an edge that serves one zone."""

    def __init__(self, member):
        self.member, self.path = member, member.add_zone("shop.test")
        self.zone = Zone.objects.get(id=UUID(self.path[-32:]))
        self.whose = {"zone_id": self.zone.id.bytes, "organization_id": self.zone.organization_id.bytes}
        set_edge("edge-1", "127.0.0.1:1", ["192.0.2.1"], actor=SYSTEM)
        self.edge_id = Edge.objects.get().id

    def records(self, count=1, ago=timedelta(seconds=1), **visit):
        time = (timezone.now() - ago).timestamp()
        visit = {"microseconds": int(time * 1e6), "client_address": bytes([192, 0, 2, 7]), "target": b"/", **visit}
        verdict = {"source": "CUSTOM_RULE", "action": "BLOCK", "rule_id": RULE.bytes}
        return events_pb2.Records(
            events=[{**self.whose, "visit": visit, "verdict": verdict}] * count,
            samples=[{**self.whose, "visit": visit}] * count,
            tallies=[{**self.whose, **verdict, "minute": int(time // 60), "hits": 1, "verdicts": 1}] * count,
        )

    def store(self, *rings, asked=None):
        asked = asked or read_bookmark(self.edge_id)
        packed = [ring if isinstance(ring, bytes) else ring.SerializeToString() for ring in rings]
        collected = events_pb2.Collected(run=b"r" * 16, positions=[sum(asked.positions) + 1], records=packed)
        return store(self.edge_id, "edge-1", asked, collected)

    def events(self):
        return self.member.get(f"{self.path}/security/events", per_page=100)

    def hits(self):
        return sum(rule["hits"] for rule in self.member.get(f"{self.path}/security/hits", since="-9000")["rules"])

    def dropped(self):
        return self.member.get(f"{self.path}/security/groups")["dropped"]


@pytest.fixture
def feed(owner):
    return Feed(owner)


def stored():
    return [model.objects.count() for model in (SecurityEvent, Sample, Tally, Logbook)]


def prune_now():
    Logbook.objects.update(prune_on=timezone.now())
    pruning.prune_due()


def test_a_collection_that_two_workers_fetched_is_stored_once(feed):
    asked = read_bookmark(feed.edge_id)
    bookmark = feed.store(feed.records(2), asked=asked)
    assert feed.store(feed.records(2), asked=asked) == bookmark
    feed.store(feed.records(), asked=bookmark)
    assert (len(feed.events()), len(recent_visits(feed.zone)), feed.hits()) == (3, 3, 3)


def test_a_collection_that_fails_halfway_is_asked_for_again(feed, monkeypatch):
    asked = read_bookmark(feed.edge_id)
    monkeypatch.setattr("selvedge_workers.collect.storing.copy_values", None)
    with pytest.raises(TypeError):
        feed.store(feed.records())
    assert (read_bookmark(feed.edge_id), stored()) == (asked, [0, 0, 0, 0])


def test_hostile_bytes_are_shown_as_text_and_malformed_records_spoil_no_others(feed):
    nasty = b"\0\xff\n<b>\\x41"
    good = feed.records(ago=-timedelta(days=9), target=b"/%b?%b" % (nasty, nasty), host=nasty, ray=nasty, country="\0")
    good.events[0].visit.headers.add(name=b"user-agent", value=nasty)
    good.events[0].verdict.matches.add(field=nasty, text=nasty)
    bad = feed.records(2)
    bad.events[0].zone_id, bad.events[1].verdict.action, bad.tallies[0].hits = b"short", 99, 2**63
    bad.tallies[1].rule_id, bad.samples[0].visit.body, bad.samples[1].visit.microseconds = b"short", b"a", 2**63
    feed.store(b"\xff\xff", bad, good)

    [event], shown = feed.events(), r"\x00\xff\x0a<b>\x5cx41"
    assert [event[key] for key in ("path", "query", "host", "user_agent")] == [f"/{shown}", shown, shown, shown]
    assert (event["matches"][0]["field"], event["matches"][0]["text"]) == (shown, shown)
    assert stored() == [1, 1, 1, 1]


def test_a_zones_records_go_with_it(feed):
    feed.store(feed.records())
    feed.member.call("DELETE", feed.path)
    feed.store(feed.records())
    pruning.prune_due()
    assert stored() == [0, 0, 0, 0]


def test_records_do_not_follow_a_zone_to_another_organization(feed, stranger):
    feed.store(feed.records())
    offer = feed.member.call("POST", f"{feed.path}/transfer", {"account": {"id": stranger.organization.id.hex}})
    stranger.call("PUT", f"{stranger.account}/zone_transfers/{offer['id']}", {"status": "accepted"})
    feed.store(feed.records())  # recorded before the move
    feed.member = stranger
    feed.zone.refresh_from_db()
    assert (feed.events(), feed.hits(), recent_visits(feed.zone)) == ([], 0, [])
    pruning.prune_due()
    assert stored() == [0, 0, 0, 0]


def test_turning_sampling_off_erases_the_samples_and_keeps_late_ones_out(feed):
    feed.store(feed.records())
    feed.member.call("PATCH", f"{feed.path}/settings/request_sampling", {"value": "off"})
    feed.store(feed.records())
    assert stored()[:2] == [2, 0]


def test_old_records_are_pruned_and_old_minutes_added_up(feed):
    hour = timedelta(days=2, minutes=timezone.now().minute)
    ages = (timedelta(days=8), hour - timedelta(minutes=10), hour - timedelta(minutes=20), timedelta(minutes=1))
    feed.store(*(feed.records(ago=age) for age in ages))
    assert not pruning.due_logbooks()
    prune_now()
    assert (stored(), feed.hits()) == ([3, 1, 2, 1], 3)
    assert not pruning.due_logbooks()


def test_a_flood_is_thinned_and_its_bystanders_and_the_days_before_it_stay(feed, monkeypatch):
    monkeypatch.setitem(pruning.KEPT, SecurityEvent, Retention(timedelta(days=7), 10))
    feed.store(feed.records(3, timedelta(days=3), target=b"/earlier"))
    flood, bystander = feed.records(PRUNE_AFTER_ROWS // 2), feed.records(target=b"/bystander", client_address=b"else")
    bystander.events[0].visit.microseconds = flood.events[0].visit.microseconds
    feed.store(bystander, flood)
    pruning.prune_due()
    assert [event["path"] for event in feed.events()] == ["/"] * 5 + ["/bystander"] + ["/earlier"] * 3
    assert (feed.hits(), feed.dropped()) == (4 + PRUNE_AFTER_ROWS // 2, PRUNE_AFTER_ROWS // 2 - 5)


def test_a_flood_that_nobody_prunes_is_only_counted(feed, monkeypatch):
    monkeypatch.setattr("selvedge_workers.collect.storing.MAX_UNPRUNED_ROWS", 10)
    for _ in range(3):
        feed.store(feed.records(2))
    assert (stored()[:2], feed.hits(), feed.dropped()) == ([2, 2], 6, 4)
    prune_now()
    feed.store(feed.records(2))
    assert stored()[:2] == [4, 4]


def test_samples_are_thinned_too(feed, monkeypatch):
    monkeypatch.setitem(pruning.KEPT, Sample, Retention(timedelta(days=1), 3))
    feed.store(feed.records(ago=timedelta(hours=1), target=b"/earlier"), feed.records(PRUNE_AFTER_ROWS // 2))
    pruning.prune_due()
    assert [visit.target for visit in recent_visits(feed.zone)] == [b"/earlier", b"/", b"/"]
