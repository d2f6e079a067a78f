from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, Snapshot, added_columns, register
from selvedge.changes.scopes import EVERYTHING
from selvedge.zones.models import Zone, ZoneGrant, ZoneTransfer

# The zone's own entry. Every publication compiles it, for the SOA's serial.
ZONE_TOPIC = "zone"
_IN_EVERY_NAME = ("paused", "is_served", "type", "awaits_certificate")


def _touches(before: Snapshot | None, after: Snapshot | None) -> list[str]:
    changes_every_name = before is None or after is None or any(before[key] != after[key] for key in _IN_EVERY_NAME)
    return [EVERYTHING if changes_every_name else ZONE_TOPIC]


register(
    Kind(
        "zone",
        Zone,
        nouns=("zone", "zones"),
        describe=lambda zone: f"the zone {zone['name']}",
        permission=Permission.ZONE_READ,
        touches=_touches,
        owner_columns=("organization_id",),
        unrecorded=("check_due_on", "checked_on", "check_problem"),
        upgrades=(added_columns(type="full", awaits_certificate=False),),
    )
)
register(
    Kind(
        "zone_grant",
        ZoneGrant,
        nouns=("grant", "grants"),
        describe=lambda grant: f"the grant of {grant['name']}",
        permission=Permission.ZONE_READ,
        owner_columns=("zone_id",),
    )
)
register(
    Kind(
        "zone_transfer",
        ZoneTransfer,
        nouns=("offer to move a zone", "offers to move a zone"),
        describe=lambda offer: "the offer to move the zone",
        permission=Permission.ZONE_READ,
        owner_columns=("zone_id",),
    )
)
