from collections.abc import Iterable, Mapping
from ipaddress import ip_network
from typing import Any
from uuid import UUID

from django.db import connection

from selvedge.accounts.actors import Principal
from selvedge.accounts.models import User
from selvedge.api.errors import Invalid, NotFound
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing
from selvedge.changes.scopes import PLATFORM
from selvedge.organizations.actions.members import Terms, add_member
from selvedge.organizations.granting import Grantor
from selvedge.organizations.models import OWN_HOSTS_ID, Organization
from selvedge.organizations.roles import GRANTABLE, SUPER_ADMINISTRATOR
from selvedge.organizations.suspension import refuse_if_suspended

MAX_ALLOWED_RANGES = 256


def create_organization(name: str, *, owner: User | None, actor: Actor) -> Organization:
    """Without an owner, the caller must invite one."""
    organization = Organization(name=name)
    with changing(organization, actor=actor) as change:
        organization.save()
        change.created(organization)
        if owner:
            add_member(organization, owner, Terms.of(SUPER_ADMINISTRATOR), actor=actor)
        change.summary = f"Created the organization {name}"
    return organization


def edit_organization(organization: Organization, values: Mapping[str, Any], *, actor: Actor) -> None:
    with changing(organization, actor=actor) as change, change.editing(organization):
        required = values.get("required_factor", organization.required_factor)
        if isinstance(actor, Principal) and required > max(organization.required_factor, actor.factor):
            raise Invalid("This would lock you out. Set that factor up and sign in with it first.", pointer="/settings")
        for name, value in values.items():
            setattr(organization, name, value)


def delete_organization(organization: Organization, *, actor: Actor) -> None:
    """With its zones, members and tokens. Its changes stay."""
    with changing(organization, actor=actor) as change:
        Grantor(actor, organization.id).require(GRANTABLE)
        Organization.objects.select_for_update().get(id=organization.id)
        change.shared_with.add(PLATFORM.id)
        change.delete_with_all_it_owns(organization)


def keep_from_deletion(organization: Organization) -> None:
    """For an action that gives the organization a zone. Unlike its scope's lock, many can hold this at once."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT suspended_for FROM organizations_organization WHERE id = %s FOR KEY SHARE", [organization.id]
        )
        if not (found := cursor.fetchone()):
            raise NotFound("This organization has just been deleted.")
    refuse_if_suspended(organization.name, found[0], "have more zones")


def allow_origins(organization: Organization, ranges: Iterable[str], *, actor: Actor) -> None:
    try:
        networks = sorted({str(ip_network(text)) for text in ranges})
    except ValueError as error:
        raise Invalid(f"{error}.") from error
    if len(networks) > MAX_ALLOWED_RANGES:
        raise Invalid(f"An organization may have at most {MAX_ALLOWED_RANGES} allowed ranges.")
    edit_organization(organization, {"allowed_origin_ranges": networks}, actor=actor)


def find_organization(organization_id: UUID) -> Organization:
    """For the operator. A member's request goes through `Rights.restrict`."""
    if organization := Organization.objects.exclude(id=OWN_HOSTS_ID).filter(id=organization_id).first():
        return organization
    raise NotFound("There is no such account.")
