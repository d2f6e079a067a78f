"""Token policies in Cloudflare's format. They only ever narrow what the token's owner may do."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID

from selvedge.accounts.permissions import GROUPS, GROUPS_BY_ID, Level, Permission
from selvedge.api.fields import ID_PATTERN

Policy = Mapping[str, Any]
_RESOURCE = re.compile(rf"({'|'.join(map(re.escape, Level))})\.(\*|{ID_PATTERN})")


class Resource(NamedTuple):
    level: Level
    id: UUID | None  # None is every one
    zones_only: bool = False


@dataclass
class Reach:
    """Where a permission is allowed, or denied."""

    everywhere: bool = False
    ids: dict[Level, set[UUID]] = field(default_factory=lambda: {level: set() for level in Level})

    def includes_user(self, user_id: UUID) -> bool:
        return self.everywhere or user_id in self.ids[Level.USER]

    def includes(self, organization_id: UUID, zone_id: UUID | None) -> bool:
        if self.everywhere or not any(self.ids.values()):
            return self.everywhere
        return zone_id in self.ids[Level.ZONE] or organization_id in self.ids[Level.ORGANIZATION]


def parse_resources(resources: Mapping[str, Any]) -> Iterator[Resource]:
    """Raises ValueError."""
    for key, value in resources.items():
        resource = _parse_key(key)
        if value == "*":
            yield resource
        elif resource.level == Level.ORGANIZATION and value == {f"{Level.ZONE}.*": "*"}:
            yield resource._replace(zones_only=True)
        else:
            raise ValueError(f'The value of {key} must be "*" or, for an account, {{"{Level.ZONE}.*": "*"}}.')


def _parse_key(key: str) -> Resource:
    if not (match := _RESOURCE.fullmatch(key)):
        raise ValueError(f"{key[:100]!r} names no user, account or zone.")
    return Resource(Level(match[1]), None if match[2] == "*" else UUID(match[2]))


def _covers(resource: Resource, level: Level) -> bool:
    if level == Level.ZONE:
        return resource.level != Level.USER
    return resource.level == level and not resource.zones_only


def _concerns(policy: Policy, permission: Permission) -> bool:
    groups = [GROUPS_BY_ID[group["id"]] for group in policy["permission_groups"]]
    if policy["effect"] == "allow":
        return any(permission in group.grants for group in groups)
    # Denying a read denies the writes that imply it, but not the other way round.
    return any(group.permission in GROUPS[permission].grants for group in groups)


def reach(policies: Sequence[Policy], permission: Permission, effect: str) -> Reach:
    found = Reach()
    for policy in policies:
        if policy["effect"] != effect or not _concerns(policy, permission):
            continue
        for resource in parse_resources(policy["resources"]):
            if not _covers(resource, GROUPS[permission].level):
                continue
            if resource.id is None:
                found.everywhere = True
            else:
                found.ids[resource.level].add(resource.id)
    return found


def allows_on_user(policies: Sequence[Policy] | None, permission: Permission, user_id: UUID) -> bool:
    if policies is None:
        return True
    allowed, denied = (reach(policies, permission, effect).includes_user(user_id) for effect in ("allow", "deny"))
    return allowed and not denied


def everything() -> list[Policy]:
    return [
        {
            "effect": "allow",
            "permission_groups": [{"id": group_id} for group_id in GROUPS_BY_ID],
            "resources": {f"{Level.USER}.*": "*", f"{Level.ORGANIZATION}.*": "*"},
        }
    ]
