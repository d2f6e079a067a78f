from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, Snapshot, added_columns, register
from selvedge.changes.scopes import EVERYTHING
from selvedge.changes.undoing import needing, never
from selvedge.zones.actions.proof import guard_serving
from selvedge.zones.actions.replaying import check_zone, settle_zone
from selvedge.zones.actions.suspension import obstacle_to_serving, refuse_deletion
from selvedge.zones.models import Zone, ZoneGrant, ZoneTransfer

# The zone's own entry. Every publication compiles it, for the SOA's serial.
ZONE_TOPIC = "zone"
_IN_EVERY_NAME = ("paused", "is_served", "type", "awaits_certificate")


def _touches(before: Snapshot | None, after: Snapshot | None) -> list[str]:
    changes_every_name = before is None or after is None or any(before[key] != after[key] for key in _IN_EVERY_NAME)
    return [EVERYTHING if changes_every_name else ZONE_TOPIC]


def _obstacle(before: Snapshot | None, after: Snapshot | None) -> str:
    return "A zone's beginning, its proof and its owner are never set back." if after else "Restore the deleted zone."


register(
    Kind(
        "zone",
        Zone,
        nouns=("zone", "zones"),
        describe=lambda zone: f"the zone {zone['name']}",
        permission=Permission.ZONE_READ,
        touches=_touches,
        owner_columns=("organization_id",),
        unrecorded=("check_due_on", "checked_on", "check_problem", "suspended_for"),
        release=refuse_deletion,
        upgrades=(added_columns(type="full", awaits_certificate=False),),
        writers=needing(Permission.ZONE_WRITE),
        undo=_obstacle,
        undone_columns=("paused", "type"),
        prepare=check_zone,
        settle=settle_zone,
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
        writers=needing(Permission.ZONE_WRITE),
        undo=never("A name is granted and taken away only under the zone's grants."),
        # Making one, as making an offer, takes rights that its row does not show.
        is_final=True,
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
        writers=needing(Permission.ZONE_WRITE),
        undo=never("An offer is made and withdrawn only under the zone's own settings."),
        is_final=True,
    )
)
guard_serving(obstacle_to_serving)
