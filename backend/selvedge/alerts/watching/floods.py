from collections import defaultdict
from collections.abc import Iterator
from uuid import UUID

from selvedge.alerts.watching.findings import Finding, Watch, about_zone
from selvedge.api import sql
from selvedge.fleet.models import CONNECTED, Edge
from selvedge.packets.models import Flood


def watch_floods(watch: Watch) -> Iterator[Finding]:
    ongoing = Flood.objects.filter(sql.among("organization_id", watch.organization_ids), ended_on=None)
    by_zone: dict[tuple[UUID | None, UUID | None], list[Flood]] = defaultdict(list)
    # Nothing ever ends the floods of an edge that is gone.
    for flood in ongoing.filter(edge_id__in=Edge.objects.filter(CONNECTED).values("id")):
        by_zone[flood.organization_id, flood.zone_id].append(flood)
    for zone in watch.zones.filter(id__in=[zone_id for _, zone_id in by_zone]):
        if floods := by_zone[zone.organization_id, zone.id]:
            peak = max(flood.peak_per_second for flood in floods)
            text = f"Up to {peak:,} queries a second have reached one edge. The edges are fending them off."
            yield about_zone(zone, f"{zone.name} is under a DNS flood", text, "dns", data={"peak_per_second": peak})
