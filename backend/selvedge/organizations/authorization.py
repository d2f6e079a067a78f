"""The one authorization function."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar
from uuid import UUID

from django.db.models import Model, Q, QuerySet

from selvedge.accounts.actors import UserActor
from selvedge.accounts.permissions import GROUPS, Level, Permission
from selvedge.accounts.policies import Reach, reach
from selvedge.changes.scopes import ScopeRef
from selvedge.organizations.models import Membership
from selvedge.organizations.roles import roles_with

Row = TypeVar("Row", bound=Model)


class Ownership(NamedTuple):
    """The columns that say whose a row is."""

    organization: str
    zone: str | None


# Anything else is reached through its zone or organization, or has columns of the usual names.
_OWNERSHIP = {"organizations.Organization": Ownership("id", None), "zones.Zone": Ownership("organization_id", "id")}
_USUAL = Ownership("organization_id", "zone_id")
_NOTHING = Q(pk__in=[])


def restrict(rows: QuerySet[Row], actor: UserActor, permission: Permission) -> QuerySet[Row]:
    """The rows on which `actor` holds `permission`: by a role, and within the token's policies if there is a token."""
    ownership = _OWNERSHIP.get(rows.model._meta.label, _USUAL)
    memberships = Membership.objects.filter(user_id=actor.user_id, roles__overlap=roles_with(permission))
    rows = rows.filter(**{f"{ownership.organization}__in": memberships.values("organization_id")})
    if actor.policies is None:
        return rows
    allowed, denied = (reach(actor.policies, permission, effect) for effect in ("allow", "deny"))
    if denied.everywhere:
        return rows.none()
    if not allowed.everywhere:
        rows = rows.filter(_within(allowed, ownership))
    return rows.exclude(_within(denied, ownership))


def _within(places: Reach, ownership: Ownership) -> Q:
    condition = _NOTHING
    for column, level in ((ownership.organization, Level.ORGANIZATION), (ownership.zone, Level.ZONE)):
        if column and places.ids[level]:
            condition |= Q(**{f"{column}__in": places.ids[level]})
    return condition


def permissions_on_zones(actor: UserActor, zones: Sequence[ScopeRef]) -> dict[UUID, list[Permission]]:
    """What `restrict` would allow on each zone, in one query. For showing to the caller; it guards nothing."""
    memberships = Membership.objects.filter(user_id=actor.user_id, organization__in={z.organization_id for z in zones})
    roles = {organization: set(keys) for organization, keys in memberships.values_list("organization_id", "roles")}
    held: dict[UUID, list[Permission]] = {zone.id: [] for zone in zones}
    for permission in (group.permission for group in GROUPS.values() if group.level == Level.ZONE):
        allowed = Reach(everywhere=True) if actor.policies is None else reach(actor.policies, permission, "allow")
        denied = reach(actor.policies or [], permission, "deny")
        granting = roles_with(permission)
        for zone in zones:
            by_role = zone.organization_id and roles.get(zone.organization_id, set()).intersection(granting)
            if by_role and allowed.includes_zone(zone) and not denied.includes_zone(zone):
                held[zone.id].append(permission)
    return held
