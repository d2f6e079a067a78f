from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import QuerySet

from selvedge.accounts.permissions import Permission
from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing, reload
from selvedge.organizations.granting import Grantor
from selvedge.organizations.models import CustomRole, Membership, Organization
from selvedge.organizations.roles import BUILT_IN, Role, roles_of, with_implied

MAX_CUSTOM_ROLES = 200


@dataclass(frozen=True)
class RoleDraft:
    name: str
    permissions: Collection[Permission]
    description: str = ""


def create_role(organization: Organization, draft: RoleDraft, *, actor: Actor) -> CustomRole:
    with changing(organization, actor=actor) as change:
        if len(roles_of(organization.id)) - len(BUILT_IN) >= MAX_CUSTOM_ROLES:
            raise Invalid(f"An organization may have at most {MAX_CUSTOM_ROLES} custom roles.")
        role = CustomRole(organization=organization)
        _fill(role, draft, Grantor(actor, organization.id))
        role.save()
        change.created(role)
    return role


def replace_role(role: CustomRole, draft: RoleDraft, *, actor: Actor) -> None:
    with changing(role.organization, actor=actor) as change:
        reload(role)
        grantor = Grantor(actor, role.organization_id)
        grantor.require(Role.of(role).permissions)
        if with_implied(draft.permissions) - Role.of(role).permissions:
            for holder in _holders(role):
                grantor.require_limits(holder.ends_on, holder.ends_after_days_unused, holder.api_access_enabled)
        with change.editing(role):
            _fill(role, draft, grantor)


def delete_role(role: CustomRole, *, actor: Actor) -> None:
    with changing(role.organization, actor=actor) as change:
        reload(role)
        Grantor(actor, role.organization_id).require(Role.of(role).permissions)
        if holder := _holders(role).first():
            raise Invalid(f"{holder.email} has this role. Take it from every member and invitation first.")
        change.delete(role)


def _holders(role: CustomRole) -> QuerySet[Membership]:
    return role.organization.memberships.filter(assignments__contains=[{"role": role.id.hex}])


def _fill(role: CustomRole, draft: RoleDraft, grantor: Grantor) -> None:
    permissions = with_implied(draft.permissions)
    grantor.require({Permission.MEMBERS_WRITE, *permissions})
    others = (other for other in roles_of(role.organization_id).values() if other.id != role.id)
    if any(other.name.casefold() == draft.name.casefold() for other in others):
        raise Invalid(f"There is already a role called {draft.name}.", pointer="/name")
    role.name, role.description, role.permissions = draft.name, draft.description, sorted(map(str, permissions))
