"""The requests over which a draft is replayed."""

from django.utils import timezone

from selvedge.changes.actors import Actor
from selvedge.contract import events_pb2
from selvedge.firewall.events.retention import SAMPLES
from selvedge.firewall.models.events import Logbook, Sample, of_zone
from selvedge.zones.models import Zone
from selvedge.zones.settings import read_setting, switch

SAMPLING = switch("request_sampling", "the sampling of requests", default="on")
# A column for a query on zones_zone.
IS_UNSAMPLED = f"""EXISTS (
    SELECT FROM firewall_eventsetting setting
    WHERE setting.zone_id = zones_zone.id AND setting.name = '{SAMPLING.name}' AND setting.value = '"off"'
)"""


def is_sampled(zone: Zone) -> bool:
    return bool(read_setting(zone, SAMPLING.name) == "on")


def recent_visits(zone: Zone) -> list[events_pb2.Visit]:
    """Oldest first. `masked` and `lacks_body` say what each cannot tell."""
    samples = Sample.objects.filter(of_zone(zone), occurred_at__gte=timezone.now() - SAMPLES.age)
    newest = samples.order_by("-occurred_at", "-id").values_list("visit", flat=True)[: SAMPLES.ceiling]
    return [events_pb2.Visit.FromString(bytes(visit)) for visit in reversed(list(newest))]


def forget_what_may_not_stay(zone: Zone, actor: Actor) -> None:
    """After the setting has changed, or the zone has moved."""
    logbooks = Logbook.objects.filter(zone=zone)
    logbooks.exclude(organization_id=zone.organization_id).update(zone=None)
    if not is_sampled(zone):
        # A collection holds this lock while it stores, and reads the setting only once it has it.
        Sample.objects.filter(logbook__in=list(logbooks.select_for_update())).delete()
