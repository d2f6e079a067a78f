from collections.abc import Iterable
from ipaddress import ip_network
from uuid import UUID

from selvedge.accounts.models import User
from selvedge.api.errors import Invalid, NotFound
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing
from selvedge.organizations.models import Membership, Organization
from selvedge.organizations.roles import SUPER_ADMINISTRATOR, Role

MAX_ALLOWED_RANGES = 256


def create_organization(name: str, *, owner: User, actor: Actor) -> Organization:
    organization = Organization(name=name)
    with changing(organization, actor=actor) as change:
        organization.save()
        change.created(organization)
        add_member(organization, owner, [SUPER_ADMINISTRATOR], actor=actor)
        change.summary = f"Created the organization {name}"
    return organization


def add_member(organization: Organization, user: User, roles: Iterable[Role], *, actor: Actor) -> Membership:
    with changing(organization, actor=actor) as change:
        if organization.memberships.filter(user=user).exists():
            raise Invalid(f"{user.email} is already a member of {organization.name}.")
        membership = organization.memberships.create(user=user, roles=[role.key for role in roles])
        change.created(membership)
        change.summary = f"Added the member {user.email}"
    return membership


def allow_origins(organization: Organization, ranges: Iterable[str], *, actor: Actor) -> None:
    try:
        networks = sorted({str(ip_network(text)) for text in ranges})
    except ValueError as error:
        raise Invalid(f"{error}.") from error
    if len(networks) > MAX_ALLOWED_RANGES:
        raise Invalid(f"An organization may have at most {MAX_ALLOWED_RANGES} allowed ranges.")
    with changing(organization, actor=actor) as change, change.editing(organization):
        organization.allowed_origin_ranges = networks


def find_organization(organization_id: UUID) -> Organization:
    """For the operator. A member's request goes through `restrict`."""
    if organization := Organization.objects.filter(id=organization_id).first():
        return organization
    raise NotFound("There is no such account.")
