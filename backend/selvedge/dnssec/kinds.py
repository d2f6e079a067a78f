from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, register
from selvedge.changes.scopes import EVERYTHING
from selvedge.changes.undoing import needing, never
from selvedge.dnssec.actions import KEY_NOUNS
from selvedge.dnssec.models import Signing, ZoneKey
from selvedge.dnssec.neighbours import obstacle_to_serving, release_zone, tell_zones_above
from selvedge.dnssec.topics import KEYS
from selvedge.zones.actions.proof import follow_serving, guard_serving

_ONLY_FORWARD = never("A step back in DNSSEC would skip the waits that keep the zone valid.")

register(
    Kind(
        "dnssec",
        Signing,
        nouns=("DNSSEC setting", "DNSSEC settings"),
        describe=lambda signing: "the DNSSEC setting",
        permission=Permission.DNS_READ,
        touches=lambda before, after: [KEYS if before and after else EVERYTHING],
        release=release_zone,
        unrecorded=(
            "first_version",
            "due_on",
            "mailed_fault",
            "round_began_on",
            "round_cursor",
            "round_version",
            "week_old_version",
            "check_due_on",
            "check_began_on",
            "checked_on",
            "check_problem",
            "heard_on",
            "parent_has_ds",
            "ds_ttl",
        ),
        is_final=True,
        writers=needing(Permission.DNS_WRITE),
        undo=_ONLY_FORWARD,
    )
)
register(
    Kind(
        "dnssec_key",
        ZoneKey,
        nouns=("DNSSEC key", "DNSSEC keys"),
        describe=lambda key: f"the {KEY_NOUNS[key['role']]} {key['tag']}",
        permission=Permission.DNS_READ,
        touches=lambda before, after: [KEYS],
        unrecorded=("awaited_version", "waits_until", "is_at_parent", "ds_cached_until"),
        secret_columns=("secret_id",),
        is_final=True,
        writers=needing(Permission.DNS_WRITE),
        undo=_ONLY_FORWARD,
    )
)
follow_serving(tell_zones_above)
guard_serving(obstacle_to_serving)
