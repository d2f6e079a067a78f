from datetime import timedelta
from uuid import uuid4

from django.utils import timezone

from selvedge.changes.actors import SYSTEM
from selvedge.fleet.actions import set_edge
from selvedge.fleet.models import Holding, Publication
from selvedge.vitals.models import Crash
from selvedge.zones.models import Zone


def test_an_edge_shows_its_own_lag_refusals_and_crashes(operator, owner):
    for name in ("blog.test", "shop.test"):
        owner.add_zone(name)
    (blog, shop), now = Zone.objects.order_by("name"), timezone.now()
    troubled, sound = (set_edge(name, "127.0.0.1:1", ["192.0.2.1"], actor=SYSTEM) for name in ("ams-1", "fra-1"))
    for zone in (blog, shop):
        Publication.objects.create(scope_id=zone.id, version=2, published_on=now - timedelta(minutes=5))
        Holding.objects.create(scope_id=zone.id, edge=sound, version=2)
    Holding.objects.create(scope_id=shop.id, edge=troubled, version=1, refused_version=2, refusal="too large")
    when = {"first_on": now, "last_on": now}
    Crash.objects.create(edge=troubled, report_id=uuid4(), count=3, signal="SIGSEGV", backtrace=["judge"], **when)

    shown = [
        (edge["lag"] and edge["lag"]["scopes"], edge["refusals"], bool(edge["last_crash_on"]), edge["vitals"])
        for edge in operator.get("/operator/edges")
    ]
    assert shown == [(1, 1, True, None), (None, 0, False, None)]
    path = f"/operator/edges/{troubled.id.hex}"
    assert [(row["name"], row["reason"]) for row in operator.get(f"{path}/refusals")] == [("shop.test", "too large")]
    assert [(row["cause"], row["backtrace"]) for row in operator.get(f"{path}/crashes")] == [("SIGSEGV", ["judge"])]
    assert operator.get(f"/operator/edges/{sound.id.hex}/crashes") == []
