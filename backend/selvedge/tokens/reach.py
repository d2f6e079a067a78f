"""Nobody makes, edits or rolls a token that reaches further than they do."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from uuid import UUID, uuid4

from django.utils import timezone

from selvedge.accounts.actions.tokens import TokenDraft
from selvedge.accounts.models import ApiToken
from selvedge.accounts.permissions import GROUPS, GROUPS_BY_ID, Level, Permission
from selvedge.accounts.policies import Policy, Resource, allows_on_user, parse_resources, reach
from selvedge.accounts.ranges import admits, boundaries
from selvedge.api.errors import Forbidden, Invalid
from selvedge.changes.actors import Actor
from selvedge.organizations.authorization import ApiAccessOff
from selvedge.organizations.granting import Grantor
from selvedge.organizations.models import Membership
from selvedge.organizations.roles import GRANTABLE, KEYS_TO_THE_DOOR
from selvedge.zones.models import Zone

# An organization, and a zone in it or else all of it.
Place = tuple[UUID, UUID | None]


def require_within_token(draft: TokenDraft, organization_id: UUID | None, actor: Actor) -> None:
    """Records need no comparing: a token that is limited to some cannot hold the permission to manage tokens."""
    if actor.token_id is None:
        return
    if not (parent := ApiToken.objects.filter(id=actor.token_id).first()):
        raise Forbidden("This API token has just been revoked.")
    if permission := _wider_permission(draft.policies, parent, organization_id):
        raise _further(f"it has {GROUPS[permission].name} where this one does not", "/policies")
    for ip in boundaries(*draft.allowed_ranges, *draft.denied_ranges, *parent.allowed_ranges, *parent.denied_ranges):
        is_admitted = admits(draft.allowed_ranges, draft.denied_ranges, ip)
        if is_admitted and not admits(parent.allowed_ranges, parent.denied_ranges, ip):
            raise _further("it works from addresses where this one does not", "/condition")
    if _outlasts(draft, parent.expires_on):
        raise _further("it expires later", "/expires_on")


def _further(how: str, pointer: str) -> Forbidden:
    return Forbidden(f"That token would reach further than the one that sent this request: {how}.", pointer=pointer)


def _outlasts(draft: TokenDraft, end: datetime | None) -> bool:
    return end is not None and (draft.expires_on is None or draft.expires_on > end)


def _wider_permission(policies: Sequence[Policy], parent: ApiToken, organization_id: UUID | None) -> Permission | None:
    places = _places([*policies, *parent.policies], organization_id)
    for permission, group in GROUPS.items():
        if group.level != Level.USER:
            is_wider = bool(_allowed(policies, permission, places) - _allowed(parent.policies, permission, places))
        elif user_id := parent.user_id:
            is_wider = allows_on_user(policies, permission, user_id) > allows_on_user(
                parent.policies, permission, user_id
            )
        else:
            continue
        if is_wider:
            return permission
    return None


def _places(policies: Sequence[Policy], only: UUID | None) -> set[Place]:
    """Every place that these policies can tell apart. One made-up organization stands for all that they do not name."""
    unnamed = uuid4()
    zones = dict.fromkeys(_named(policies, Level.ZONE), unnamed)
    zones |= Zone.objects.filter(id__in=list(zones)).values_list("id", "organization_id")
    places: set[Place] = {(key, None) for key in (only or unnamed, *_named(policies, Level.ORGANIZATION))}
    places |= {(organization_id, zone_id) for zone_id, organization_id in zones.items()}
    return {place for place in places if only in (None, place[0])}


def _allowed(policies: Sequence[Policy], permission: Permission, places: set[Place]) -> set[Place]:
    allowed, denied = (reach(policies, permission, effect) for effect in ("allow", "deny"))
    return {place for place in places if allowed.includes(*place) and not denied.includes(*place)}


def _resources(policies: Sequence[Policy]) -> Iterator[Resource]:
    return (resource for policy in policies for resource in parse_resources(policy["resources"]))


def _named(policies: Sequence[Policy], level: Level) -> set[UUID]:
    return {resource.id for resource in _resources(policies) if resource.level == level and resource.id}


def require_inside(organization_id: UUID, policies: Sequence[Policy], *, earlier: Sequence[Policy] = ()) -> None:
    """A zone that the `earlier` policies name may since have gone, and opens nothing."""
    groups = (GROUPS_BY_ID[group["id"]] for policy in policies for group in policy["permission_groups"])
    if Level.USER in {group.level for group in groups} | {resource.level for resource in _resources(policies)}:
        raise Invalid("An account's token belongs to no user, so its policies cannot be on one.", pointer="/policies")
    zone_ids = _named(policies, Level.ZONE) - _named(earlier, Level.ZONE)
    own = Zone.objects.filter(organization_id=organization_id, id__in=zone_ids).values_list("id", flat=True)
    if outside := (zone_ids - set(own)) | (_named(policies, Level.ORGANIZATION) - {organization_id}):
        raise Invalid(f"{min(outside).hex} is neither this account nor one of its zones.", pointer="/policies")


def require_grantable(organization_id: UUID, draft: TokenDraft, actor: Actor) -> None:
    """An organization's token does not shrink with its maker's rights, so it must start within them."""
    grantor = Grantor(actor, organization_id)
    grantor.require([Permission.ORGANIZATION_TOKENS_WRITE])
    places = _places(draft.policies, organization_id)
    granted: set[Permission] = set()
    for permission in sorted(GRANTABLE):
        if zone_ids := {zone_id for _, zone_id in _allowed(draft.policies, permission, places)}:
            granted.add(permission)
            grantor.require([permission], None if None in zone_ids else frozenset(filter(None, zone_ids)))
    if actor.user_id and (
        member := Membership.objects.filter(organization=organization_id, user=actor.user_id).first()
    ):
        _require_within_terms(member, draft, granted)


def _require_within_terms(member: Membership, draft: TokenDraft, granted: set[Permission]) -> None:
    if not member.api_access_enabled:
        raise ApiAccessOff("This organization has switched API access off for you, its own tokens included.")
    days = member.ends_after_days_unused
    if not (end := min(filter(None, (member.ends_on, days and timezone.now() + timedelta(days=days))), default=None)):
        return
    if _outlasts(draft, end):
        message = f"Your membership can end on {end:%Y-%m-%d}, so the token must expire by then."
        raise Forbidden(message, pointer="/expires_on")
    if lasting := granted & KEYS_TO_THE_DOOR:
        name = GROUPS[min(lasting)].name
        raise Forbidden(f"Your membership has an end, which a token with {name} could lift.", pointer="/policies")
