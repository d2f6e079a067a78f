"""What an actor may do. `Rights.restrict` is the one authorization function."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple, TypeVar
from uuid import UUID

from django.conf import settings
from django.db.models import Model, Q, QuerySet
from django.utils import timezone

from selvedge.accounts.actors import Principal
from selvedge.accounts.models import Factor
from selvedge.accounts.permissions import GROUPS, Level, Permission
from selvedge.accounts.policies import Reach, reach
from selvedge.api import sql
from selvedge.api.errors import Forbidden
from selvedge.changes.actors import Via
from selvedge.organizations.models import end_of
from selvedge.organizations.roles import GRANTABLE, KEYS_TO_THE_DOOR, Assignment, roles_by_id

Row = TypeVar("Row", bound=Model)


class FactorRequired(Forbidden):
    code = 9121


class ApiAccessOff(Forbidden):
    code = 9122


@dataclass
class Standing:
    """An actor's place in one organization."""

    membership_id: str = ""
    ends_on: datetime | None = None
    last_used_on: datetime | None = None
    days_unused: int | None = None
    api_access: bool = True
    # Why nothing is allowed for now. The permissions are then empty.
    bar: Forbidden | None = None
    is_operator_visit: bool = False
    everywhere: frozenset[Permission] = frozenset()
    on_zones: dict[Permission, set[UUID]] = field(default_factory=dict)


_OUTSIDER = Standing()
_ON_ZONES = [group.permission for group in GROUPS.values() if group.level == Level.ZONE]


class Ownership(NamedTuple):
    """The columns that say whose a row is."""

    organization: str
    zone: str | None


# Anything else is reached through its zone or organization, or has columns of the usual names.
_OWNERSHIP = {"organizations.Organization": Ownership("id", None), "zones.Zone": Ownership("organization_id", "id")}
_USUAL = Ownership("organization_id", "zone_id")


class Rights:
    """Roles add up, and a token's policies then narrow them. Read afresh for each request, so removals act at once."""

    def __init__(self, actor: Principal) -> None:
        self.actor = actor
        self._reaches = _reaches(json.dumps(actor.policies))
        if actor.organization_id:
            self.standings = {actor.organization_id: Standing(everywhere=GRANTABLE)}
        else:
            self.standings = _standings_of_user(actor)

    def restrict(self, rows: QuerySet[Row], permission: Permission) -> QuerySet[Row]:
        """The rows on which the actor holds `permission`."""
        columns = _OWNERSHIP.get(rows.model._meta.label, _USUAL)
        allowed, denied = self._reaches[permission]
        if denied.everywhere:
            return rows.none()
        whole = [key for key, standing in self.standings.items() if permission in standing.everywhere]
        condition = sql.among(columns.organization, whole)
        for organization_id, standing in self.standings.items():
            if columns.zone and (zone_ids := standing.on_zones.get(permission)):
                # The organization too, because the zone may have moved to another.
                condition |= Q(**{columns.organization: organization_id}) & sql.among(columns.zone, zone_ids)
        if not allowed.everywhere:
            condition &= _within(allowed, columns) or Q(pk__in=[])
        return rows.filter(condition & ~_within(denied, columns))

    def holds(self, permission: Permission, organization_id: UUID, zone_id: UUID | None = None) -> bool:
        """What `restrict` would say of that zone or, without one, of the organization."""
        standing = self.standings.get(organization_id, _OUTSIDER)
        if permission not in standing.everywhere and zone_id not in standing.on_zones.get(permission, ()):
            return False
        allowed, denied = self._reaches[permission]
        return allowed.includes(organization_id, zone_id) and not denied.includes(organization_id, zone_id)

    def held(self, organization_id: UUID, zone_id: UUID | None = None) -> list[Permission]:
        """With a zone, only those that concern zones."""
        candidates = _ON_ZONES if zone_id else Permission
        return [permission for permission in candidates if self.holds(permission, organization_id, zone_id)]

    def may_grant(self, permission: Permission, organization_id: UUID, zone_ids: Iterable[UUID] | None) -> bool:
        """Without zones, on all of them, which a token that is denied any one of them cannot."""
        if zone_ids is not None:
            return all(self.holds(permission, organization_id, zone_id) for zone_id in zone_ids)
        return self.holds(permission, organization_id) and not self._reaches[permission][1].ids[Level.ZONE]


@lru_cache(maxsize=256)
def _reaches(policies_as_json: str) -> dict[Permission, tuple[Reach, Reach]]:
    """For each permission, where the policies allow it and where they deny it. Shared, so never changed."""
    if (policies := json.loads(policies_as_json)) is None:
        return dict.fromkeys(Permission, (Reach(everywhere=True), Reach()))
    return {each: (reach(policies, each, "allow"), reach(policies, each, "deny")) for each in Permission}


def _within(places: Reach, columns: Ownership) -> Q:
    """Empty if there are no such places."""
    condition = Q()
    for column, level in ((columns.organization, Level.ORGANIZATION), (columns.zone, Level.ZONE)):
        if column and places.ids[level]:
            condition |= Q(**{f"{column}__in": places.ids[level]})
    return condition


_MEMBERSHIPS = """
    SELECT member.id::text, organization_id, assignments, api_access_enabled, required_factor,
           ends_on, ends_after_days_unused, last_used_on, is_operator_visit
    FROM organizations_membership member
    JOIN organizations_organization organization ON organization.id = organization_id
    WHERE user_id = %s AND organization_id = coalesce(%s, organization_id)
"""


@lru_cache(maxsize=256)
def _read_assignments(text: str) -> tuple[Assignment, ...]:
    """Someone in many organizations has the same few roles in most of them."""
    return tuple(map(Assignment.from_json, json.loads(text)))


def _standings_of_user(actor: Principal) -> dict[UUID, Standing]:
    assert actor.user_id, "a null user would match every invitation"
    now = timezone.now()
    rows = sql.run(_MEMBERSHIPS, actor.user_id, actor.confined_to)
    standings: dict[UUID, Standing] = {}
    assigned: list[tuple[Standing, Assignment]] = []
    for key, organization_id, assignments, api_access, factor, ends_on, days_unused, last_used_on, is_visit in rows:
        if (ends_on or days_unused) and (end := end_of(ends_on, days_unused, last_used_on)) and end <= now:
            continue
        if is_visit and not settings.LOCAL_STACK:
            factor = max(factor, Factor.CODE)
        bar = _bar(actor, factor, api_access)
        standing = standings[organization_id] = Standing(
            key, ends_on, last_used_on, days_unused, api_access, bar, is_operator_visit=is_visit
        )
        if not standing.bar:
            standing.everywhere = _OF_EVERY_MEMBER
            assigned += ((standing, assignment) for assignment in _read_assignments(assignments))
    roles = roles_by_id({assignment.role_id for _, assignment in assigned})
    for standing, (role_id, zone_ids) in assigned:
        permissions = roles[role_id].permissions if role_id in roles else frozenset()
        if standing.is_operator_visit:
            permissions -= KEYS_TO_THE_DOOR  # which a custom role may have gained since the consent
        if zone_ids is None:
            standing.everywhere |= permissions
        else:
            for permission in permissions:
                standing.on_zones.setdefault(permission, set()).update(zone_ids)
    return standings


_OF_EVERY_MEMBER = frozenset({Permission.ORGANIZATION_READ})


def _bar(actor: Principal, required_factor: int, api_access: bool) -> Forbidden | None:
    if actor.factor < required_factor:
        needed = "a security key" if required_factor == Factor.SECURITY_KEY else "a second factor"
        return FactorRequired(f"This organization requires {needed}. Add one to your profile, and sign in with it.")
    if not api_access and actor.via != Via.DASHBOARD:
        return ApiAccessOff("This organization has switched API access off for you.")
    return None
