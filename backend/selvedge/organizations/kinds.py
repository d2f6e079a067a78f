from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, Snapshot, register
from selvedge.changes.scopes import EVERYTHING
from selvedge.changes.undoing import needing, never
from selvedge.organizations.actions import members
from selvedge.organizations.models import CustomRole, Membership, Organization


def _touches(before: Snapshot | None, after: Snapshot | None) -> list[str]:
    is_served_alike = before and after and before["allowed_origin_ranges"] == after["allowed_origin_ranges"]
    return [] if is_served_alike else [EVERYTHING]


register(
    Kind(
        "organization",
        Organization,
        nouns=("organization", "organizations"),
        describe=lambda organization: f"the organization {organization['name']}",
        permission=Permission.ORGANIZATION_READ,
        touches=_touches,
        unrecorded=("suspended_for",),
        writers=needing(Permission.ORGANIZATION_WRITE),
        undo=never("Of an organization, only a new name or abuse contact can be undone."),
        undone_columns=("name", "abuse_contact_email"),
        is_sensitive=True,
    )
)
register(
    Kind(
        "role",
        CustomRole,
        nouns=("custom role", "custom roles"),
        describe=lambda role: f"the role {role['name']}",
        permission=Permission.MEMBERS_READ,
        owner_columns=("organization_id",),
        undo=never("A role may be held by many, so it is changed only under Roles."),
    )
)
register(
    Kind(
        "membership",
        Membership,
        nouns=("member", "members"),
        describe=lambda member: f"the {'member' if member['user_id'] else 'invitation of'} {member['email']}",
        permission=Permission.MEMBERS_READ,
        owner_columns=("organization_id",),
        unrecorded=("last_used_on", "invitation_digest"),
        writers=needing(Permission.MEMBERS_WRITE),
        undo=members.obstacle_to_undoing,
        is_sensitive=True,
        prepare=members.check_stored_roles,
        settle=members.settle_stored_roles,
    )
)
