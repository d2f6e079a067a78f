"""What load balancers and pools compile to, and how the edges' word on their health is kept."""

import asyncio
import random
from datetime import timedelta
from types import SimpleNamespace
from uuid import UUID

from django.utils import timezone

from selvedge.balancing.origins import identity
from selvedge.balancing.tests.support import add_balancer, add_monitor, add_pool
from selvedge.changes.actors import SYSTEM
from selvedge.changes.scopes import EVERYTHING
from selvedge.contract import edge_pb2
from selvedge.contract.balancing_pb2 import Affinity, Balancer, HealthReport, OriginHealth, Pool
from selvedge.contract.edge_pb2 import Name
from selvedge.fleet.actions import set_edge
from selvedge.fleet.background import DatabaseThreads
from selvedge.fleet.models import Edge, Entry, Publication
from selvedge.zones.models import Zone
from selvedge_workers.collect import commons, health
from selvedge_workers.compile.balancing import balancer_key
from selvedge_workers.compile.pools import pool_key
from selvedge_workers.compile.zones import compile_zone
from selvedge_workers.publishing import publish
from selvedge_workers.tests.certifying import Certifier
from selvedge_workers.tests.signed import all_sets


def balancing(site, label):
    """How the name is answered, and whether its requests are balanced, if it has a balancer."""
    value = site.entries().get(balancer_key(site.name if label == "@" else f"{label}.{site.name}"))
    return site.entry(label).addresses, value and not Balancer.FromString(value).is_dns_only


def test_a_balancer_takes_its_name_from_the_records_and_its_aliases_follow(site, owner):
    site.add("lb", "A", "192.0.2.1", proxied=True)
    site.add("lb", "TXT", "stays")
    for label, is_proxied in (("@", False), ("plain", False), ("orange", True)):
        site.add(label, "CNAME", "lb.shop.test", proxied=is_proxied)
    labels, before = ("lb", "@", "plain", "orange"), site.entries()

    path = add_balancer(owner, site.path, "lb", add_pool(owner), proxied=True)["url"]
    edges, direct = (Name.EDGES, True), (Name.UNRESOLVED, False)
    assert [balancing(site, label) for label in labels] == [edges, edges, (Name.RECORDS, True), edges]
    assert (site.served("lb"), site.origins("lb"), site.origins("plain")) == (['300 TXT "stays"'], [], [])

    owner.call("PATCH", site.path, {"paused": True})
    assert balancing(site, "lb") == (Name.UNRESOLVED, True)
    owner.call("PATCH", site.path, {"paused": False})
    owner.call("PATCH", path, {"proxied": False})
    assert [balancing(site, label) for label in labels] == [direct, direct, (Name.RECORDS, None), edges]

    owner.call("PATCH", path, {"enabled": False})
    assert {key for key, _ in site.entries().items() ^ before.items()} == {bytes([edge_pb2.ZONE])}


def test_a_proxied_balancer_gets_a_certificate_and_a_moving_zone_waits_for_it(site, owner):
    certifier, pool = Certifier(site), add_pool(owner)
    Zone.objects.update(awaits_certificate=True)
    path = add_balancer(owner, site.path, "a.b", pool)["url"]
    assert certifier.work() == []
    owner.call("PATCH", path, {"proxied": True})
    assert balancing(site, "a.b") == (Name.UNRESOLVED, True)
    certifier.work()
    assert any("*.b.shop.test" in hosts for hosts in certifier.hosts())


def test_a_signed_zone_that_is_mended_equals_one_that_is_compiled_whole(site, owner):
    chance, pool, paths = random.Random(8), add_pool(owner), []
    owner.call("PATCH", f"{site.path}/dnssec", {"status": "active"})
    names = ["a", "b.a", "c.b.a", "*.a", "d"]
    for _ in range(25):
        name, is_proxied = chance.choice(names), chance.random() < 0.5
        balancer = {"default_pools": [pool["id"]], "fallback_pool": pool["id"], "proxied": is_proxied}
        alias = {"type": "CNAME", "content": f"{chance.choice(['x.a', *names])}.shop.test", "proxied": is_proxied}
        cut = {"type": "NS", "content": "ns.example.test"}
        route, body = chance.choice(
            [("load_balancers", balancer)] * 2 + [("dns_records", each) for each in (alias, cut)]
        )
        if paths and chance.random() < 0.35:
            owner.call("DELETE", paths.pop(chance.randrange(len(paths))))
        elif added := owner.send("POST", f"{site.path}/{route}", {"name": name, **body}).json()["result"]:
            paths.append(f"{site.path}/{route}/{added['id']}")
        mended = site.entries()
        compiled = compile_zone(site.id, site.publish().version, {EVERYTHING}, quick=False).entries
        whole = {key: each.value for key, each in compiled.items() if each.value is not None}
        assert mended.keys() == whole.keys()
        assert all(mended[key] == whole[key] for key in whole if key[0] == edge_pb2.BALANCER)
        mended_sets, whole_sets = (sorted(str(rrset) for rrset, _ in all_sets(site, each)) for each in (mended, whole))
        assert mended_sets == whole_sets


def test_pools_carry_their_monitor_and_reach_an_edge_before_their_balancer(site, owner):
    def compiled():
        publish(owner.organization.id, quick=True)
        value = Entry.objects.get(scope_id=owner.organization.id, key=pool_key(UUID(pool["id"]))).value
        return value and Pool.FromString(value)

    header = {"Host": ["shop.test"], "X-Key": ["1", "2"]}
    monitor = add_monitor(owner, type="https", expected_codes="2xx, 301", header=header, probe_zone="shop.test")
    pool = add_pool(owner, {"address": "::1", "weight": 0.29}, {"address": "a.test", "port": 81}, monitor=monitor["id"])
    affinity = {"session_affinity": "ip_cookie", "session_affinity_attributes": {"drain_duration": 5}}
    weights = {"steering_policy": "random", "random_steering": {"pool_weights": {pool["id"]: 0.5}}}
    path = add_balancer(owner, site.path, "www", pool, proxied=True, **affinity, **weights)["url"]
    balancer = Balancer.FromString(site.entries()[balancer_key("www.shop.test")])
    assert (balancer.steering, balancer.pools[0].weight) == (Balancer.RANDOM, 500)
    assert balancer.affinity == Affinity(kind="IP_COOKIE", ttl=82_800, drain_duration=5, failover="TEMPORARY")

    entry = compiled()
    assert site.publish().requires_version == Publication.objects.get(scope_id=owner.organization.id).version
    assert [(each.weight, each.port, each.tls_port) for each in entry.origins] == [(290, 80, 443), (1000, 81, 81)]
    assert [(each.first, each.last) for each in entry.monitor.expected_statuses] == [(200, 299), (301, 301)]
    assert (entry.monitor.host, len(entry.monitor.headers), entry.monitor.zone_id) == ("shop.test", 2, site.id.bytes)
    owner.call("PATCH", monitor["url"], {"interval": 7})
    assert compiled().monitor.interval_ms == 7000
    for each in (path, pool["url"]):
        owner.call("DELETE", each)
    assert compiled() is None


def test_a_new_verdict_shows_at_once_and_only_while_its_edge_is_connected(transactional_db, owner, monkeypatch):
    pool, report, clock = add_pool(owner), HealthReport(), SimpleNamespace(now=0)
    edge = set_edge("edge-1", "127.0.0.1:1", ["127.0.0.1"], actor=SYSTEM)
    Edge.objects.update(link_is_up=True, lease_ends_on=timezone.now() + timedelta(hours=1))
    monkeypatch.setattr(health, "time", SimpleNamespace(monotonic=lambda: clock.now))
    origin = report.pools.add(id=bytes.fromhex(pool["id"])).origins.add(id=identity(pool["origins"][0]))
    database = DatabaseThreads(1)
    surveyor = health.Surveyor(edge.id, commons.Commons(database))

    async def exchange(request):
        assert edge_pb2.Request.FromString(request).survey.organization_ids == [owner.organization.id.bytes]
        return edge_pb2.Reply(health_report=report)

    def shown(seconds=1, **news):
        origin.MergeFrom(OriginHealth(**news))
        clock.now += seconds
        asyncio.run(surveyor.survey_if_due(SimpleNamespace(exchange=exchange)))
        return next(iter(owner.get(f"{owner.account}/load_balancers/health")[0]["origins"][0]["edges"]), None)

    healthy = shown(state="HEALTHY", round_trip_ms=3)
    assert shown(round_trip_ms=4) == healthy
    assert shown(seconds=health.FIGURES_SECONDS) == healthy | {"rtt_ms": 4}
    failed = shown(state="UNHEALTHY", status=503, reason="Status 503\0")
    assert (failed["state"], failed["since"] > healthy["since"]) == ("unhealthy", True)
    verdict = {"healthy": False, "failure_reason": failed["failure_reason"], "response_code": 503, "rtt": "4ms"}
    by_edge = {"edge-1": {"healthy": False, "origins": [{"127.0.0.1": verdict}]}}
    assert owner.get(f"{pool['url']}/health")["pop_health"] == by_edge

    surveyor = health.Surveyor(edge.id, commons.Commons(database))
    assert shown() == failed
    Edge.objects.update(link_is_up=False)
    assert shown() is None
    report.ClearField("pools")
    shown()
    assert health.stored_readings(edge.id) == {}
