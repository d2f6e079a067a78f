"""Each kind of trouble begins, goes on and ends, as the stored reports of the edges tell it."""

from datetime import timedelta
from uuid import UUID

import pytest
from django.db.models import F
from django.utils import timezone

from selvedge.alerts import rounds
from selvedge.alerts.catalog import AlertType
from selvedge.alerts.incidents import forget_old_alerts
from selvedge.alerts.models import Delivery, Incident
from selvedge.alerts.tests.support import add_webhook, alerting, subscribe
from selvedge.analytics.counts import REQUESTS, THREATS, Counts, latency_counter, status_counter
from selvedge.analytics.models import Rollup
from selvedge.analytics.rollups import Minute, add_counts
from selvedge.approvals.models import Proposal, Status
from selvedge.balancing.models import PoolReading
from selvedge.balancing.origins import identity
from selvedge.balancing.tests.support import add_monitor, add_pool
from selvedge.changes.actors import SYSTEM
from selvedge.fleet.actions import set_edge
from selvedge.fleet.models import Edge, Holding, Publication
from selvedge.mail.models import OutgoingMail
from selvedge.packets.models import Flood
from selvedge.tls.actions.expiry import warn_of_expiries
from selvedge.tls.models import CustomCertificate
from tests.support.api import policy
from tests.support.certificates import leaf

OWNER, STRANGER = "owner@example.test", "stranger@example.test"


@pytest.fixture
def zone_id(owner):
    return UUID(owner.add_zone("shop.test").removeprefix("/zones/"))


@pytest.fixture
def edges(db):
    made = [set_edge(f"edge-{number}", "127.0.0.1:1", ["192.0.2.1"], actor=SYSTEM) for number in range(3)]
    Edge.objects.update(link_is_up=True, lease_ends_on=timezone.now() + timedelta(hours=1))
    return made


@pytest.fixture
def news(caplog):
    """Makes a round, and gives what it has queued."""

    def after_a_round(*columns):
        known = list(Delivery.objects.values_list("id", flat=True))
        rounds.make_round({**rounds.URGENT, **rounds.UNHURRIED})
        assert "Could not look" not in caplog.text
        return sorted(Delivery.objects.exclude(id__in=known).values_list(*columns or ["title"], flat=not columns))

    return after_a_round


def let_calm_pass():
    Incident.objects.update(calm_since=F("calm_since") - timedelta(hours=1))


def traffic(owner, zone_id, *, usual=None, **lately):
    """Replaces the zone's counts. A keyword such as `s522` counts answers with that status."""
    Rollup.objects.all().delete()
    for age, given in ((timedelta(), lately), (timedelta(minutes=30), usual or {})):
        counts = Counts({THREATS: given.get("threats", 0), REQUESTS: sum(given.values())})
        counts.update({status_counter(int(name[1:])): count for name, count in given.items() if name != "threats"})
        counts[latency_counter(0, 128)] = given.get("s200", 0)
        add_counts([(Minute(owner.organization.id, zone_id, timezone.now() - age), counts)])


def test_an_unreachable_origin_is_one_incident_until_it_answers_again(owner, zone_id, news):
    for _ in range(2):
        subscribe(owner, AlertType.ORIGIN_UNREACHABLE)
    for harmless in ({"s522": 4}, {"s522": 9, "s200": 1000}, {"s500": 50}):
        traffic(owner, zone_id, **harmless)
        assert news() == []
    traffic(owner, zone_id, s521=3, s522=2, s200=10)
    assert news() == ["An origin of shop.test is unreachable"]
    for no_better in ({"s521": 50}, {"s521": 3, "s200": 100}, {}):
        traffic(owner, zone_id, **no_better)
        assert news() == []
    traffic(owner, zone_id, s200=1)
    assert news() == ["Over: An origin of shop.test is unreachable"]
    traffic(owner, zone_id, s523=5)
    assert len(news()) == 1
    owner.call("DELETE", f"/zones/{zone_id.hex}")
    assert news("event") == [("end",)]

    forget_old_alerts()
    assert len(owner.get(f"{alerting(owner)}/incidents", status="over")) == 2
    Incident.objects.update(ended_on=timezone.now() - timedelta(days=31))
    forget_old_alerts()
    assert owner.get(f"{alerting(owner)}/history") == []


def test_a_surge_is_measured_against_the_hour_before_it_began(owner, zone_id, news):
    for alert_type in (AlertType.ERRORS, AlertType.THREATS):
        subscribe(owner, alert_type)
    noisy = {"s200": 9600, "s500": 1200, "threats": 1200}
    traffic(owner, zone_id, usual=noisy, s200=600, s500=200, threats=200)
    assert news() == []
    traffic(owner, zone_id, usual=noisy, s200=100, s502=900, threats=600)
    assert news() == ["Attacks are surging on shop.test", "Errors are surging on shop.test"]
    traffic(owner, zone_id, usual={"s502": 9000, "threats": 9000}, s200=300, s502=400, threats=300)
    assert news() == []
    traffic(owner, zone_id, s200=800, s500=100, threats=100)
    assert news("event") == [("end",)] * 2


def test_a_pool_mails_its_own_addresses_and_a_flapping_origin_is_one_incident(owner, edges, news):
    pool = add_pool(owner, "127.0.0.2", monitor=add_monitor(owner)["id"], notification_email=" Owner@example.test, ")
    subscribe(owner, AlertType.POOL_HEALTH, filters={"pool_id": [add_pool(owner)["id"]]}, webhooks=[add_webhook(owner)])

    def seen(*states):
        PoolReading.objects.all().delete()
        for edge, state in zip(edges, states, strict=False):
            origins = {identity(pool["origins"][0]).hex(): {"state": state, "failure_reason": "No answer"}}
            PoolReading.objects.create(pool_id=pool["id"], edge=edge, is_healthy=state != "unhealthy", origins=origins)
        return news("destination", "event", "text")

    assert seen("unhealthy", "healthy", "healthy") == []
    assert seen("unhealthy", "unhealthy", "healthy") == [
        (OWNER, "start", "It fails on 2 of 3 edges: No answer."),
        (OWNER, "start", "It has fewer healthy origins than the 1 that it needs."),
    ]
    for states in (["healthy"], ["unhealthy"], ["healthy"], []):
        assert seen(*states) == []
    let_calm_pass()
    assert seen() == seen("healthy") == []
    let_calm_pass()
    assert [event for _, event, _ in seen("healthy")] == ["end"] * 2


def test_members_hear_and_see_only_what_their_roles_let_them_read_today(owner, stranger, zone_id, news):
    elsewhere = owner.add_zone("blog.test").removeprefix("/zones/")
    membership = owner.admit(stranger, {"id": owner.role("Analytics"), "zones": [elsewhere]})
    subscribe(owner, AlertType.ORIGIN_UNREACHABLE, emails=[OWNER, STRANGER])
    traffic(owner, zone_id, s521=5)
    assert news("destination") == [(OWNER,)]
    reader = owner.token(policy(["Notifications Read"], {"com.cloudflare.api.account.*": "*"}))
    for listing in ("incidents", "history"):
        assert [len(each.get(f"{alerting(owner)}/{listing}")) for each in (owner, reader)] == [1, 0]

    owner.call("PUT", membership, {"roles": [{"id": owner.role("Analytics"), "zones": [zone_id.hex]}]})
    assert news("destination") == [(STRANGER,)]
    owner.call("DELETE", membership)
    traffic(owner, zone_id, s200=5)
    assert news("destination", "event") == [(OWNER, "end")]


def test_an_expiring_certificate_is_told_at_each_stage_and_mailed_to_nobody_twice(owner, stranger, zone_id, news):
    owner.admit(stranger, "Administrator Read Only")
    webhook, uploads = add_webhook(owner), f"/zones/{zone_id.hex}/custom_certificates"
    subscribe(owner, AlertType.CERTIFICATE, emails=[OWNER, STRANGER], webhooks=[webhook])
    owner.call("POST", uploads, leaf("shop.test", days=(-300, 20)).upload())
    OutgoingMail.objects.all().delete()
    others = sorted([(STRANGER,), (webhook["id"],)])

    warn_of_expiries()
    assert (news("destination"), news()) == (others, [])
    assert list(OutgoingMail.objects.values_list("recipient", flat=True)) == [OWNER]
    CustomCertificate.objects.update(expires_on=timezone.now() + timedelta(days=3))
    assert news("destination") == others
    owner.call("POST", uploads, leaf("shop.test").upload())
    assert news("event") == [("end",)] * 3


def test_a_refusal_lasts_until_a_version_is_live_and_only_auditors_get_its_reason(
    owner, stranger, zone_id, edges, news
):
    owner.admit(stranger, "DNS")
    webhook = add_webhook(owner)
    subscribe(owner, AlertType.REFUSED, emails=[OWNER, STRANGER], webhooks=[webhook])
    Publication.objects.update_or_create(scope_id=zone_id, defaults={"version": 2})
    for edge in edges:
        Holding.objects.create(scope_id=zone_id, edge=edge, version=2, digest=b"")
    assert news() == []

    Holding.objects.filter(edge=edges[0]).update(version=1, refused_version=2, refusal="A pattern is too large")
    assert dict(news("destination", "detail")) == {OWNER: "A pattern is too large", STRANGER: "", webhook["id"]: ""}
    Publication.objects.filter(scope_id=zone_id).update(version=3)
    assert news() == []
    Holding.objects.update(version=3)
    assert news() == ["Over: A change to shop.test was refused"] * 3
    Publication.objects.filter(scope_id=zone_id).update(failed_version=4, failure="It does not compile")
    assert (OWNER, "It does not compile") in news("destination", "detail")


def test_a_flood_on_several_edges_is_one_incident_and_a_policy_that_is_off_says_nothing(owner, zone_id, edges, news):
    path, now = subscribe(owner, AlertType.DNS_FLOOD)["path"], timezone.now()
    flood = {"zone_id": zone_id, "organization_id": owner.organization.id, "started_on": now, "seen_on": now}
    for edge in edges:
        Flood.objects.create(**flood, edge_id=edge.id, peak_per_second=9000, mitigated=1)
    assert news() == ["shop.test is under a DNS flood"]
    owner.call("PUT", path, {"enabled": False})
    assert news() == owner.get(f"{alerting(owner)}/incidents", status="ongoing") == []


def test_a_waiting_change_is_announced_and_so_is_what_became_of_it(owner, zone_id, news):
    subscribe(owner, AlertType.APPROVAL)
    about = {"organization_id": owner.organization.id, "zone_id": zone_id, "scope_name": "shop.test"}
    words = {"author_email": STRANGER, "summary": "Deleted www", "permissions": ["dns_records:read"]}
    Proposal.objects.create(**about, **words, status=Status.DRAFT, expires_on=timezone.now() + timedelta(days=1))
    assert news() == []
    Proposal.objects.update(status=Status.AWAITING_APPROVAL)
    assert news("title", "detail") == [("A change to shop.test awaits approval", f"By {STRANGER}: Deleted www")]
    Proposal.objects.update(status=Status.REJECTED)
    assert news("event", "text") == [("end", "It was rejected.")]


def test_a_round_with_nothing_to_watch_costs_three_queries(owner, django_assert_num_queries):
    with django_assert_num_queries(3):
        rounds.make_round(rounds.URGENT)
