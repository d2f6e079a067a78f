"""Nobody grants what they do not hold, or takes it from someone who holds more."""

from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from selvedge.accounts.actors import Principal, actor_for, actor_for_token
from selvedge.accounts.models import ApiToken, User
from selvedge.accounts.permissions import GROUPS, Permission
from selvedge.api.errors import Forbidden, Invalid
from selvedge.changes.actors import SYSTEM, Actor
from selvedge.organizations.authorization import Rights, Standing
from selvedge.organizations.roles import Assignment, roles_of, with_implied

_VOID_ON_ZONES = with_implied(
    [Permission.ORGANIZATION_FIREWALL_WRITE, Permission.BULK_REDIRECTS_WRITE, Permission.POOLS_WRITE]
)


def author_of(actor: Actor) -> UUID | None:
    """To store with a grant that takes effect later: the user, or the organization's token. None for the system."""
    return actor.user_id or actor.token_id


class Grantor:
    """Make it with the organization locked, so that its rights cannot change before the grant is saved."""

    def __init__(self, actor: Actor, organization_id: UUID) -> None:
        self._organization_id = organization_id
        # The system, and the operator setting up a new organization, act as plain Actors and are not limited.
        self._rights = Rights(actor) if isinstance(actor, Principal) else None

    @classmethod
    def of_author(cls, author_id: UUID | None, organization_id: UUID) -> "Grantor":
        """With the rights that they have now, or someone about to be removed could leave a way back in."""
        if author_id is None:
            return cls(SYSTEM, organization_id)
        if user := User.objects.filter(id=author_id).first():
            return cls(actor_for(user), organization_id)
        if (token := ApiToken.objects.filter(id=author_id).first()) and token.status == "active":
            return cls(actor_for_token(token), organization_id)
        raise Forbidden("Whoever granted this is gone.")

    def require(self, permissions: Iterable[Permission], zone_ids: frozenset[UUID] | None = None) -> None:
        if self._rights is None:
            return
        for permission in sorted(permissions):
            if not self._rights.may_grant(permission, self._organization_id, zone_ids):
                raise Forbidden(f"This involves the permission {GROUPS[permission].name}, which you do not hold there.")

    def require_assignments(self, assignments: Iterable[Assignment]) -> None:
        roles = roles_of(self._organization_id)
        for role_id, zone_ids in assignments:
            if role_id not in roles:
                raise Invalid(f"This organization has no role {role_id.hex}.", pointer="/roles")
            # Every member has that one, whatever their roles.
            given = roles[role_id].permissions - {Permission.ORGANIZATION_READ}
            self.require(given if zone_ids is None else given - _VOID_ON_ZONES, zone_ids)

    def require_until(self, ends_on: datetime | None) -> None:
        own_end = self._rights and self._rights.standings.get(self._organization_id, Standing()).ends_on
        if own_end and (ends_on is None or ends_on > own_end):
            raise Forbidden(f"Your membership ends on {own_end:%Y-%m-%d}, so you cannot give access beyond that.")

    def require_limits(self, ends_on: datetime | None, days_unused: int | None, api_access: bool) -> None:
        """A member's own limits pass on, or they could lift them, or invite a second address of their own."""
        self.require_until(ends_on)
        own = self._rights.standings.get(self._organization_id, Standing()) if self._rights else Standing()
        if own.days_unused and (days_unused is None or days_unused > own.days_unused):
            raise Forbidden(f"Your membership ends after {own.days_unused} days unused, so this one must too.")
        if api_access and not own.api_access:
            raise Forbidden("You have no API access here, so you cannot give it.")
