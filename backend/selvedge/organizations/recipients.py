"""Whom to mail about a zone or an organization."""

from collections.abc import Iterable, Iterator
from uuid import UUID

from selvedge.accounts.actors import actor_for
from selvedge.accounts.models import User
from selvedge.accounts.permissions import GROUPS, Level, Permission
from selvedge.api.errors import Invalid
from selvedge.organizations.authorization import Rights
from selvedge.organizations.models import Membership
from selvedge.organizations.roles import Assignment, roles_of


def emails_of_members_who_may(permission: Permission, organization_id: UUID, zone_id: UUID) -> Iterator[str]:
    able = {role.id for role in roles_of(organization_id).values() if permission in role.permissions}
    members = Membership.objects.filter(organization_id=organization_id, is_operator_visit=False)
    for member in members.select_related("user"):
        held = map(Assignment.from_json, member.assignments)
        is_able = any(role_id in able and (zone_ids is None or zone_id in zone_ids) for role_id, zone_ids in held)
        if member.user and is_able and not member.has_ended:
            yield member.user.email


def rights_of_addressee(email: str) -> Rights | None:
    """Only for a verified address: anyone can sign up under a stranger's, through an invitation's link."""
    user = User.objects.filter(email=email, email_verified=True).first()
    return Rights(actor_for(user)) if user else None


def require_mailable(emails: Iterable[str], permission: Permission, organization_id: UUID, *, pointer: str) -> None:
    """Each must be a member who holds the permission, at least on some zone."""
    for email in sorted(emails):
        rights = rights_of_addressee(email)
        if not (standing := rights.standings.get(organization_id) if rights else None):
            raise Invalid(f"{email} is not the verified address of a member.", pointer=pointer)
        on_some_zone = GROUPS[permission].level == Level.ZONE and permission in standing.on_zones
        if permission not in standing.everywhere and not on_some_zone:
            raise Invalid(f"{email} lacks {GROUPS[permission].name}, which these alerts need.", pointer=pointer)
