"""Makes the addresses that are already stored fit a zone's `visitor_addresses`.

It follows the setting's row rather than the action, so that an undo or an approved change has the same effect, and a
preview has none.
"""

from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from selvedge.analytics.models import AnalyticsSetting, Topic, TopList
from selvedge.analytics.top_lists import lock_top_lists
from selvedge.api import sql
from selvedge.contract.events_pb2 import Visit
from selvedge.firewall.events.addresses import CONCEALED, SETTING, Kept, conceal_sample
from selvedge.firewall.models.events import Sample
from selvedge.zones.models import Zone

# A collection that read the old value may store after the first pass, so the last is at least this long after.
SETTLING = timedelta(minutes=1)
ZONES_AT_ONCE = 20

_MASKED = "host(network(set_masklen({0}, CASE family({0}) WHEN 4 THEN bits.of_4 ELSE bits.of_6 END)))"
_BITS = "(VALUES (%s::int, %s::int)) AS bits (of_4, of_6)"
_SCRUB_EVENTS = f"""
    UPDATE firewall_securityevent SET
        client_ip = {_MASKED.format("client_ip")}::inet,
        matches = (
            SELECT coalesce(jsonb_agg(match || jsonb_build_object('text', CASE
                WHEN match ->> 'field' = 'ip.src' THEN {_MASKED.format("client_ip")}
                WHEN strpos(match ->> 'text', host(client_ip)) > 0 THEN '{CONCEALED}'
                ELSE match ->> 'text'
            END) ORDER BY place), '[]')
            FROM jsonb_array_elements(matches) WITH ORDINALITY AS listed (match, place)
        )
    FROM {_BITS}
    WHERE logbook_id IN (SELECT id FROM firewall_logbook WHERE zone_id = %s)
      AND host(client_ip) <> {_MASKED.format("client_ip")}
"""
_TRUNCATE_LISTS = f"""
    UPDATE analytics_toplist SET entries = (
        SELECT jsonb_object_agg(address, sums) FROM (
            SELECT {_MASKED.format("key::inet")},
                   jsonb_build_array(sum((value -> 0)::numeric), sum((value -> 1)::numeric))
            FROM jsonb_each(entries) GROUP BY 1
        ) AS truncated (address, sums)
    )
    FROM {_BITS} WHERE (organization_id, zone_id, topic) = (%s, %s, 'addresses')
"""


def scrub_due() -> None:
    unsettled = Q(applied_on=None) | Q(applied_on__lt=F("modified_on") + SETTLING)
    due = AnalyticsSetting.objects.filter(unsettled, name=SETTING).exclude(value=Kept.FULL.value)
    for setting in due.select_related("zone").order_by(F("applied_on").asc(nulls_first=True))[:ZONES_AT_ONCE]:
        began, kept = timezone.now(), Kept(setting.value)
        sql.run(_SCRUB_EVENTS, kept.bits(4), kept.bits(6), setting.zone_id)
        _scrub_samples(setting.zone_id, kept)
        _scrub_top_lists(setting.zone, kept)
        AnalyticsSetting.objects.filter(id=setting.id).update(applied_on=began)


def _scrub_samples(zone_id: UUID, kept: Kept) -> None:
    changed = []
    for sample in Sample.objects.filter(logbook__zone_id=zone_id):
        visit = Visit.FromString(bytes(sample.visit))
        if conceal_sample(visit, kept):
            sample.visit = visit.SerializeToString()
            changed.append(sample)
    Sample.objects.bulk_update(changed, ["visit"], batch_size=200)


@transaction.atomic
def _scrub_top_lists(zone: Zone, kept: Kept) -> None:
    lock_top_lists()
    if kept is Kept.OMITTED:
        TopList.objects.filter(organization_id=zone.organization_id, zone_id=zone.id, topic=Topic.ADDRESSES).delete()
    else:
        sql.run(_TRUNCATE_LISTS, kept.bits(4), kept.bits(6), zone.organization_id, zone.id)
