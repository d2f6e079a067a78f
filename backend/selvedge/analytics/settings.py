"""The zone's one setting, and what the edges are told of it."""

from collections.abc import Collection
from uuid import UUID

from selvedge.api import sql
from selvedge.api.fields import OfferedChoiceField
from selvedge.contract.analytics_pb2 import Privacy
from selvedge.firewall.events.addresses import SETTING, Kept
from selvedge.zones.settings import Setting

PRIVACY_TOPIC = "privacy"

_SAID = {
    Kept.FULL: "had visitors' addresses recorded in full",
    Kept.TRUNCATED: "had visitors' addresses truncated",
    Kept.OMITTED: "had visitors' addresses left out",
}
VISITOR_ADDRESSES = Setting(
    SETTING,
    default=Kept.FULL.value,
    say=lambda value: _SAID[value],
    field=OfferedChoiceField([each.value for each in Kept], lacking={}),
)

_ZONES = """
    SELECT zone.id, zone.organization_id, coalesce(setting.value #>> '{}', 'full') FROM zones_zone zone
    LEFT JOIN analytics_analyticssetting setting ON (setting.zone_id, setting.name) = (zone.id, %s)
    WHERE zone.id = ANY(%s::uuid[])
"""


def addresses_kept(zone_ids: Collection[UUID]) -> dict[tuple[UUID, UUID], Kept]:
    """By the id of each of those zones that exists, and that of its organization."""
    rows = sql.run(_ZONES, SETTING, list(zone_ids))
    return {(zone_id, organization_id): Kept(value) for zone_id, organization_id, value in rows}


def lower_privacy(kept: Kept) -> Privacy:
    return Privacy(addresses=kept.name)
