"""Stored edits as people read them: names for ids, and nothing that is secret, binary or another's private business."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple
from uuid import UUID

from django.db import models
from django.db.models import QuerySet

from selvedge.accounts.permissions import GROUPS_BY_ID, Level
from selvedge.accounts.policies import Resource, parse_resources
from selvedge.api.fields import ID_PATTERN
from selvedge.changes.edits import RowEdit, summarize
from selvedge.changes.kinds import Kind, Snapshot, registered
from selvedge.history.audit.log import Line
from selvedge.organizations.models import Organization
from selvedge.organizations.roles import BUILT_IN, roles_of
from selvedge.zones.models import Zone

MASKED = "[masked]"
MASKED_AND_CHANGED = "[masked, changed]"
# Edits name secrets by id only. This is a second line of defence, and hides those ids, which tell a reader nothing.
_SECRET = re.compile(r"secret|digest|hash|password|seed|verification_key")
_NOISE = frozenset({"created_on", "issued_on", "modified_on", "comment_modified_on", "tags_modified_on", "plain_text"})
# All that an organization sees of what a member does to their own user.
_PUBLIC = frozenset(
    {"email", "email_verified", "first_name", "last_name", "name", "strongest_factor", "enabled", "expires_on"}
    | {"method", "methods", "reason", "mailed", "counter", "last_counter"}
)


class Entry(NamedTuple):
    """A line, ready to be shown."""

    line: Line
    product: str
    description: str
    before: Snapshot | None
    after: Snapshot | None


class Reader:
    """Someone reading an organization's log or, without one, their own. Only `zones` may be named."""

    def __init__(self, zones: QuerySet[Zone], organization: Organization | None = None) -> None:
        self.organization = organization
        self._zones = zones
        self._kinds = registered()
        roles = roles_of(organization.id) if organization else BUILT_IN
        self._names = {role.id.hex: role.name for role in roles.values()}
        if organization:
            self._names[organization.id.hex] = organization.name

    def entries(self, lines: Sequence[Line]) -> list[Entry]:
        self.learn_zone_names(snapshot for line in lines for snapshot in (line.edit.before, line.edit.after))
        return [self._entry(line) for line in lines]

    def learn_zone_names(self, snapshots: Iterable[Snapshot | None]) -> None:
        ids = {UUID(int=0)}  # so that the number of queries does not depend on the lines
        for snapshot in filter(None, snapshots):
            if naming := snapshot.get("assignments") or snapshot.get("policies"):
                ids.update(map(UUID, re.findall(ID_PATTERN, str(naming))))
        self._names |= {key.hex: name for key, name in self._zones.filter(id__in=ids).values_list("id", "name")}

    def _entry(self, line: Line) -> Entry:
        edit, kind = line.edit, self._kinds.get(line.edit.kind)
        product = kind.model._meta.app_label if kind else ""
        if self._is_personal(line) and self._is_of_another_organization(edit.after or edit.before or {}):
            return Entry(line, product, line.change.summary, None, None)
        sides = self.sides(kind, line.change.scope_id, edit.before, edit.after, is_personal=self._is_personal(line))
        return Entry(line, product, _description(line, kind), *sides)

    def sides(
        self,
        kind: Kind | None,
        scope_id: UUID,
        old: Snapshot | None,
        new: Snapshot | None,
        *,
        is_personal: bool = False,
    ) -> tuple[Snapshot | None, Snapshot | None]:
        """A row before and after an edit."""
        before, after = (self._readable(scope_id, kind, snapshot, is_personal) for snapshot in (old, new))
        if old and new and after:
            after |= {
                key: MASKED_AND_CHANGED for key, value in after.items() if value == MASKED and old.get(key) != new[key]
            }
        return before, after

    def _is_personal(self, line: Line) -> bool:
        return self.organization is not None and line.change.organization_id is None

    def _is_of_another_organization(self, snapshot: Snapshot) -> bool:
        return snapshot.get("organization_id") not in (None, self.organization and self.organization.id.hex)

    def _readable(
        self, scope_id: UUID, kind: Kind | None, snapshot: Snapshot | None, is_personal: bool
    ) -> Snapshot | None:
        if snapshot is None:
            return None
        hidden, labels = _layout(kind) if kind else (_NOISE, {})
        shown: Snapshot = {}
        for key, value in snapshot.items():
            if key in hidden or (is_personal and key not in _PUBLIC):
                continue
            if value and (_is_secret(key) or (kind and key in kind.masked)):
                shown[key] = MASKED
            elif key == "assignments":
                shown["roles"] = [self._assignment(each) for each in value]
            elif key == "policies":
                shown[key] = [self._policy(each) for each in value]
            elif key.endswith("role_id") and value:
                shown[key.removesuffix("_id")] = self._names.get(value, value)
            elif key in labels:
                shown[key] = labels[key].get(value, value)
            # The line itself says whose the row is.
            elif not (key.endswith("_id") and value in (None, scope_id.hex)):
                shown[key] = value
        return shown

    def _assignment(self, assignment: Mapping[str, Any]) -> str:
        role = self._names.get(assignment["role"], f"the deleted role {assignment['role']}")
        if assignment["zones"] is None:
            return role
        return f"{role} on {', '.join(sorted(self._names.get(key, key) for key in assignment['zones']))}"

    def _policy(self, policy: Mapping[str, Any]) -> str:
        groups = (GROUPS_BY_ID.get(group["id"], group["id"]) for group in policy["permission_groups"])
        names = ", ".join(getattr(group, "name", str(group)) for group in groups)
        return f"{policy['effect']} {names} on {', '.join(map(self._resource, parse_resources(policy['resources'])))}"

    def _resource(self, resource: Resource) -> str:
        noun = {Level.USER: "user", Level.ORGANIZATION: "organization", Level.ZONE: "zone"}[resource.level]
        if resource.id is None:
            name = f"every {noun}"
        else:
            name = self._names.get(resource.id.hex, f"the {noun} {resource.id.hex}")
        return f"the zones of {name}" if resource.zones_only else name


@cache
def _is_secret(key: str) -> bool:
    return _SECRET.search(key) is not None


@cache
def _layout(kind: Kind) -> tuple[frozenset[str], dict[str, dict[Any, str]]]:
    """The columns to leave out, and the words for those that hold numbered choices."""
    binary = {field.attname for field in kind.fields if isinstance(field, models.BinaryField)}
    labels = {
        field.attname: {value: str(label).lower() for value, label in field.flatchoices}
        for field in kind.fields
        if field.choices and isinstance(field, models.IntegerField)
    }
    return _NOISE.union(binary, kind.secret_columns), labels


def _description(line: Line, kind: Kind | None) -> str:
    edit = line.edit
    if line.is_whole_change or not kind or edit.format > kind.format:
        return line.change.summary
    if RowEdit(kind, edit.object_id, edit.before, edit.after).action != edit.action:  # an event
        return line.change.summary
    before, after = (kind.upgraded(snapshot, edit.format) for snapshot in (edit.before, edit.after))
    return summarize([RowEdit(kind, edit.object_id, before, after)])
