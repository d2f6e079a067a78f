"""Edits as differences, field by field."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple
from uuid import UUID

from selvedge.accounts.permissions import Permission
from selvedge.api.fields import ID_PATTERN
from selvedge.changes.applying import present_rows
from selvedge.changes.edits import RowEdit, summarize
from selvedge.changes.kinds import Kind, Snapshot, registered
from selvedge.changes.scopes import ScopeRef
from selvedge.history.audit.readable import Reader
from selvedge.organizations.authorization import Rights
from selvedge.organizations.models import Organization
from selvedge.organizations.replaying import holds_in
from selvedge.zones.models import Zone
from selvedge.zones.settings import Setting, features

_ID = re.compile(ID_PATTERN)
# Bookkeeping, beyond what the audit log leaves out.
_NOISE = frozenset({"version", "checked_for", "record_id", "version_id"})


class Field(NamedTuple):
    """A side that lacks it has None."""

    name: str
    before: Any
    after: Any


class Diff(NamedTuple):
    id: UUID
    kind: str
    product: str
    action: str
    description: str
    fields: list[Field]


def diffs(edits: Sequence[RowEdit], scope: ScopeRef, rights: Rights) -> list[Diff]:
    """The caller must have made sure that `rights` may read the edits. They decide what else is named."""
    zones = rights.restrict(Zone.objects.filter(organization_id=scope.holder_id), Permission.ZONE_READ)
    reader = Reader(zones, Organization.objects.filter(id=scope.holder_id).first())
    reader.learn_zone_names(side for edit in edits for side in (edit.before, edit.after))
    names = _names_referred_to(edits, scope, rights)
    return [_diff(edit, scope, reader, names) for edit in edits]


def _diff(edit: RowEdit, scope: ScopeRef, reader: Reader, names: Mapping[str, str]) -> Diff:
    kind, action = edit.kind, edit.action
    if edit.event:
        sides = reader.sides(kind, scope.id, None, edit.after)
        description = edit.event.replace("_", " ").capitalize()
    elif setting := _setting_of(edit):
        values = [side["value"] if side else setting.default for side in (edit.before, edit.after)]
        sides = ({setting.name: _as_shown(setting, values[0])}, {setting.name: _as_shown(setting, values[1])})
        action, description = "update", setting.say(values[1])
    else:
        sides = reader.sides(kind, scope.id, *(side and kind.show(side) for side in (edit.before, edit.after)))
        description = summarize([edit])
    before, after = (_flattened((_named(side, names) if kind.refers_to else side) or {}, kind) for side in sides)
    fields = [Field(name, before.get(name), after.get(name)) for name in {**after, **before}]
    is_whole = None in sides
    fields = [each for each in fields if each.before != each.after and not (is_whole and _says_nothing(each, edit))]
    return Diff(edit.object_id, kind.name, kind.app, action, description[0].upper() + description[1:], fields)


def _says_nothing(field: Field, edit: RowEdit) -> bool:
    """Of a row that comes or goes. A rank has a meaning only beside another."""
    sides = (field.before, field.after)
    return field.name == "rank" or all(value in (None, "", [], {}, edit.object_id.hex) for value in sides)


def _setting_of(edit: RowEdit) -> Setting | None:
    """A setting without a row has its default, so its first edit reads like any other."""
    name = (edit.after or edit.before or {}).get("name")
    settings = (each for feature in features() if feature.model is edit.kind.model for each in feature.settings)
    return next((each for each in settings if each.name == name), None)


def _as_shown(setting: Setting, value: Any) -> Any:
    if setting.is_timed:
        return f"on until {datetime.fromtimestamp(value, UTC):%Y-%m-%d %H:%M} UTC" if value else "off"
    return value


def _flattened(row: Snapshot, kind: Kind) -> dict[str, Any]:
    """In the model's order, which storing does not keep."""
    ordered = {field.attname: None for field in kind.fields if field.attname in row} | row
    shown = ((name.removesuffix("_id"), value) for name, value in ordered.items() if name not in _NOISE)
    return dict(leaf for name, value in shown for leaf in _leaves(name, value))


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    """A list of plain values is one leaf."""
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from _leaves(f"{path}.{key}", inner)
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        for index, inner in enumerate(value):
            yield from _leaves(f"{path}[{index}]", inner)
    else:
        yield path, None if value == {} else value


def _names_referred_to(edits: Sequence[RowEdit], scope: ScopeRef, rights: Rights) -> dict[str, str]:
    """By their ids. A row that is gone keeps its id, unless it went with these very edits."""
    wanted: dict[str, set[UUID]] = {}
    for edit in edits:
        for name in edit.kind.refers_to:
            wanted.setdefault(name, set()).update(map(UUID, _ID.findall(f"{edit.before} {edit.after}")))
    names = {edit.object_id.hex: edit.subject for edit in edits if edit.kind.name in wanted and not edit.event}
    if wanted and _has_left(scope):
        return names
    products = {edit.kind.app for edit in edits}
    for name, ids in wanted.items():
        kind = registered()[name]
        for key, row in present_rows(kind, ids).items():
            if _may_name(kind, row, scope, rights, products):
                names.setdefault(key.hex, kind.describe(kind.snapshot(row)))
    return names


def _has_left(scope: ScopeRef) -> bool:
    """Its rows' present names are then the next owner's."""
    return Zone.objects.filter(id=scope.id).exclude(organization_id=scope.holder_id).exists()


def _may_name(kind: Kind, row: Any, scope: ScopeRef, rights: Rights, products: set[str]) -> bool:
    """Users' text may hold any id. So a row must be of the edits' own scope and products, or else be readable."""
    owners = {getattr(row, column) for column in kind.owner_columns}
    if scope.id in owners and kind.app in products:
        return True
    is_ours = scope.id in owners or scope.organization_id in owners
    return is_ours and holds_in(rights, kind.permission, row.scope if kind.is_scope else scope)


def _named(value: Any, names: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {names.get(key, key): _named(inner, names) for key, inner in value.items()}
    if isinstance(value, list):
        return [_named(item, names) for item in value]
    return names.get(value, value) if isinstance(value, str) else value
