"""What features tell `changes` about their rows."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, TypeVar
from uuid import UUID

from django.db import models

from selvedge.api.errors import NotFound
from selvedge.changes.actors import Actor
from selvedge.changes.scopes import ScopeKind
from selvedge.changes.undoing import UNDECIDED, Undo, Writers

Row = TypeVar("Row", bound=models.Model)
Snapshot = dict[str, Any]
Topics = Callable[[Snapshot | None, Snapshot | None], Iterable[str]]
Upgrade = Callable[[Snapshot], Snapshot]


def nothing_served(before: Snapshot | None, after: Snapshot | None) -> Iterable[str]:
    return ()


def added_columns(**defaults: Any) -> Upgrade:
    """Give the values that the migration gave to the rows of that time."""
    return lambda snapshot: snapshot | defaults


@dataclass(frozen=True)
class Kind:
    name: str
    model: type[models.Model]
    # Singular and plural, for summaries: ("DNS record", "DNS records").
    nouns: tuple[str, str]
    # One row in a summary: "the A record www.example.com".
    describe: Callable[[Snapshot], str]
    # Needed to read an edit of this kind.
    permission: str
    # In its place, if the row is an organization's own and not a zone's.
    organizations_permission: str = ""
    touches: Topics = nothing_served
    # Columns that may hold the id of a scope that owns the row. Deleting that owner deletes the row, as an edit.
    owner_columns: tuple[str, ...] = ()
    # For rows that may outlive their owner. Given the change that deletes it, this deletes or detaches them.
    release: Callable[[Any], None] | None = None
    # Raises if this actor may not have this row, before or after an edit.
    guard: Callable[[Actor, Snapshot], None] | None = None
    # Secrets and running state, which edits neither hold nor restore.
    unrecorded: tuple[str, ...] = ()
    # Columns that name a Secret which is erased once the row no longer names it. Such an edit cannot be taken back.
    secret_columns: tuple[str, ...] = ()
    # Columns that may hold credentials. Edits keep them, so as to restore them, but the audit log does not show them.
    masked: tuple[str, ...] = ()
    # What its edits need when they are applied from storage: `undoing.needing(…)`. Without it, nobody may apply them.
    writers: Writers | None = None
    # Every kind decides: `undoing.always`, `undoing.never("The reason, for users.")`, or edit by edit.
    undo: Undo = UNDECIDED
    # An edit of nothing but these columns can be undone whatever `undo` says, and whatever became of the others.
    undone_columns: tuple[str, ...] = ()
    # Set if its routes ask a browser for fresh proof. So does an undo, then.
    is_sensitive: bool = False
    # Set if its edits do not say enough to be applied from storage, as when its contents are too large to record.
    is_final: bool = False
    # Set if settling another kind makes and deletes its rows. Its stored edits are then passed over.
    is_derived: bool = False
    # Given the open change and the stored edits of the kind's app that are about to be applied. It may refuse them.
    prepare: Callable[[Any, Any], None] | None = None
    # The same once they are applied: it checks what they have left, and brings up to date what is derived from it.
    settle: Callable[[Any, Any], None] | None = None
    # Adds to a snapshot what a reader could not tell from its columns.
    show: Callable[[Snapshot], Snapshot] = lambda snapshot: snapshot
    # The kinds whose ids its columns may hold, so that a diff can name those rows.
    refers_to: tuple[str, ...] = ()
    # Stored edits are never rewritten. When snapshots change shape, append what turns the last shape into the new.
    upgrades: tuple[Upgrade, ...] = ()

    @property
    def format(self) -> int:
        return 1 + len(self.upgrades)

    @property
    def app(self) -> str:
        return self.model._meta.app_label

    def permission_in(self, scope: ScopeKind) -> str:
        return (scope == ScopeKind.ORGANIZATION and self.organizations_permission) or self.permission

    def upgraded(self, snapshot: Snapshot | None, stored_format: int) -> Snapshot | None:
        """A stored snapshot, as it would be taken today."""
        if snapshot is not None:
            for upgrade in self.upgrades[stored_format - 1 :]:
                snapshot = upgrade(snapshot)
        return snapshot

    @cached_property
    def fields(self) -> list["models.Field[Any, Any]"]:
        concrete = self.model._meta.concrete_fields
        return [
            field for field in concrete if not (field.primary_key or field.generated or field.name in self.unrecorded)
        ]

    @property
    def is_scope(self) -> bool:
        return isinstance(getattr(self.model, "scope", None), property)

    def owned_by(self, *scope_ids: UUID) -> models.QuerySet[Any]:
        owned = models.Q(pk__in=[])
        for column in self.owner_columns:
            owned |= models.Q(**{f"{column}__in": scope_ids})
        return self.model._default_manager.filter(owned)

    def snapshot(self, row: models.Model) -> Snapshot:
        return {field.attname: _to_json(getattr(row, field.attname)) for field in self.fields}

    def columns(self, snapshot: Snapshot) -> dict[str, Any]:
        """The inverse of `snapshot`."""
        return {field.attname: _from_json(field, snapshot[field.attname]) for field in self.fields}


def _to_json(value: Any) -> Any:
    match value:
        case None | str() | int():
            return value
        case UUID():
            return value.hex
        case datetime():
            return value.astimezone(UTC).isoformat()
        case bytes() | memoryview():
            return b64encode(value).decode()
        case list() | tuple():
            return [_to_json(item) for item in value]
    return deepcopy(value) if value else value.__class__()


def _from_json(field: "models.Field[Any, Any]", value: Any) -> Any:
    if value is None:
        return None
    return b64decode(value) if isinstance(field, models.BinaryField) else field.to_python(value)


_by_model: dict[type[models.Model], Kind] = {}


def register(kind: Kind) -> None:
    """Call it from the app's `kinds` module, which is imported at start."""
    _by_model[kind.model] = kind


def kind_of(model: type[models.Model]) -> Kind:
    return _by_model[model]


def registered() -> Mapping[str, Kind]:
    return {kind.name: kind for kind in _by_model.values()}


def find(rows: models.QuerySet[Row], row_id: UUID) -> Row:
    if row := rows.filter(pk=row_id).first():
        return row
    raise NotFound(f"There is no such {kind_of(rows.model).nouns[0]}.")
