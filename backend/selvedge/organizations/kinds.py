from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, register
from selvedge.changes.scopes import EVERYTHING
from selvedge.organizations.models import Membership, Organization

register(
    Kind(
        "organization",
        Organization,
        nouns=("organization", "organizations"),
        describe=lambda organization: f"the organization {organization['name']}",
        permission=Permission.ORGANIZATION_READ,
        touches=lambda before, after: [EVERYTHING],
    )
)
register(
    Kind(
        "membership",
        Membership,
        nouns=("member", "members"),
        describe=lambda membership: "a member",
        permission=Permission.ORGANIZATION_READ,
        owner_column="organization_id",
    )
)
