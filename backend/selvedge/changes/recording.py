"""The one way to write: a transaction, the scope's lock, the change record and the outbox."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any
from uuid import UUID, uuid4

from django.db import models, transaction
from django.utils import timezone

from selvedge.api import sql
from selvedge.api.errors import NotFound
from selvedge.api.progress import counted
from selvedge.api.tasks import PUBLISH_QUEUE, wake_on_commit
from selvedge.changes.actors import Actor
from selvedge.changes.bulk import copy_rows, copy_values
from selvedge.changes.edits import RowEdit, summarize
from selvedge.changes.gates import Judge, judges_of, passing_gates, run_checks
from selvedge.changes.kinds import kind_of, registered
from selvedge.changes.models import Change, Edit, Secret
from selvedge.changes.ownership import kinds_owned_by
from selvedge.changes.scopes import Scoped, ScopeKind, ScopeRef

_open: ContextVar[tuple["OpenChange", ...]] = ContextVar("open_changes", default=())
_collected: ContextVar[list[Change] | None] = ContextVar("collected_changes", default=None)
_is_preview: ContextVar[bool] = ContextVar("is_preview", default=False)
_finishers: list[Callable[["OpenChange"], None]] = []


class OpenChange:
    """Collects an action's edits. One that ends without edits or topics leaves no trace."""

    def __init__(self, scope: ScopeRef, actor: Actor, version: int) -> None:
        self.id = uuid4()
        self.scope = scope
        self.actor = actor
        self.version = version
        self.edits: list[RowEdit] = []
        self.topics: set[str] = set()
        # Set it to replace the summary that is made from the edits.
        self.summary = ""
        self.succeeded = True
        self.shared_with: set[UUID] = set()
        # By a row's id: what reading its edit needs, where that is not its kind's permission.
        self.permissions: dict[UUID, str] = {}
        # What reading it needs besides, because its summary tells of more than its edits.
        self.further_permissions: set[str] = set()
        # Each may keep it back. Only an approval, the notes about one, and `overrule_gates` may clear them.
        self.judges: list[Judge] = []

    @property
    def read_permissions(self) -> list[str]:
        of_edits = (
            self.permissions.get(edit.object_id) or edit.kind.permission_in(self.scope.kind) for edit in self.edits
        )
        return sorted({*map(str, of_edits), *self.further_permissions})

    def add(self, edit: RowEdit) -> None:
        if edit.kind.guard:
            for snapshot in filter(None, (edit.before, edit.after)):
                edit.kind.guard(self.actor, snapshot)
        self.edits.append(edit)
        self.topics.update(edit.kind.touches(edit.before, edit.after))

    def happened(self, event: str, subject: models.Model, summary: str, **details: Any) -> None:
        """Records for the audit log what edits no recorded column, such as a sign-in or a new password."""
        self.edits.append(RowEdit(kind_of(type(subject)), subject.pk, None, details, event))
        self.summary = summary

    def overrule_gates(self) -> None:
        """For what only the operator can decide, which no tenant's approver may hold up."""
        self.judges.clear()

    def touch(self, *topics: str) -> None:
        """Has these compiled again, though no recorded row changed."""
        self.topics.update(topics)

    def created(self, row: models.Model) -> None:
        kind = kind_of(type(row))
        self.add(RowEdit(kind, row.pk, None, kind.snapshot(row)))

    def create_all(self, rows: Sequence[models.Model]) -> None:
        """Saves new rows of one model, quickly."""
        if rows:
            copy_rows(rows)
        for row in rows:
            self.created(row)

    @contextmanager
    def editing(self, row: models.Model) -> Iterator[None]:
        """Saves what the block sets on `row`, if anything differs. The row must have been read under the lock."""
        kind = kind_of(type(row))
        before = kind.snapshot(row)
        yield
        if kind.snapshot(row) == before:
            return
        if hasattr(row, "modified_on"):
            row.modified_on = timezone.now()
        after = kind.snapshot(row)
        row.save(update_fields=[name for name in after if after[name] != before[name]])
        self.add(RowEdit(kind, row.pk, before, after))

    def edit_all(self, edits: Sequence[tuple[models.Model, Mapping[str, Any]]]) -> None:
        """Sets columns of many rows of one model, quickly. No other row may refer to them."""
        now = timezone.now()
        for row, columns in edits:
            kind = kind_of(type(row))
            before = kind.snapshot(row)
            vars(row).update(columns, modified_on=now)
            self.add(RowEdit(kind, row.pk, before, kind.snapshot(row)))
        if rows := [row for row, _ in edits]:
            type(rows[0])._default_manager.filter(pk__in=[row.pk for row in rows]).delete()
            copy_rows(rows)

    def delete(self, row: models.Model) -> None:
        """The instance keeps its id. The row must have been read under the lock."""
        kind = kind_of(type(row))
        self.add(RowEdit(kind, row.pk, kind.snapshot(row), None))
        kind.model._default_manager.filter(pk=row.pk).delete()

    def delete_all(self, rows: models.QuerySet[Any]) -> None:
        kind = kind_of(rows.model)
        for row in rows.iterator():
            self.add(RowEdit(kind, row.pk, kind.snapshot(row), None))
        rows.delete()

    def delete_with_all_it_owns(self, owner: models.Model) -> None:
        """Deletes the scope's owner. A row that is a scope itself, as a zone is, goes in a change of its own."""
        for kind in reversed(kinds_owned_by(self.scope.id)):
            rows = kind.owned_by(self.scope.id)
            if not kind.is_scope:
                self.delete_all(rows)
                continue
            for row in rows:
                with changing(row, actor=self.actor) as inner:
                    inner.delete_with_all_it_owns(row)
        for kind in registered().values():
            if kind.release:
                kind.release(self)
        self.delete(owner)
        self.summary = f"Deleted {self.edits[-1].subject}"


@contextmanager
def changing(owner: Scoped, *, actor: Actor) -> Iterator[OpenChange]:
    """Locks the owner's scope and records what the block does to it. Nested calls for one scope join one change.

    A stored `owner` is read again once the lock is held, since it may have changed or gone in the meantime.
    """
    enclosing = _open.get()
    if joined := next((change for change in enclosing if change.scope.id == owner.scope.id), None):
        with transaction.atomic(savepoint=False):
            yield joined
        return
    with ExitStack() as open_transaction:
        open_transaction.enter_context(transaction.atomic())
        authorized = owner.scope
        version = _lock(authorized)
        if isinstance(owner, models.Model) and not owner._state.adding:
            reload(owner)
        if owner.scope.organization_id != authorized.organization_id:
            raise NotFound(f"{authorized.name} has just moved to another organization.")
        change = OpenChange(owner.scope, actor, version + 1)
        change.judges = judges_of(change.scope, actor)
        with nullcontext() if _is_preview.get() else passing_gates(change, open_transaction):
            token = _open.set((*enclosing, change))
            try:
                yield change
                for finish in _finishers:
                    finish(change)
            finally:
                _open.reset(token)
            change.scope = owner.scope  # the block may have moved or renamed it
            if change.scope.organization_id != authorized.organization_id:
                change.judges += judges_of(change.scope, actor)
            run_checks(change, authorized)
        _store(change)


def register_finisher(finish: Callable[[OpenChange], None]) -> None:
    """It is given every change once all its edits are made, and writes within that change."""
    _finishers.append(finish)


def reload(row: models.Model) -> None:
    """Like `refresh_from_db`, at a third of the cost."""
    meta = row._meta
    if not (found := list(meta.base_manager.raw(f"SELECT * FROM {meta.db_table} WHERE id = %s", [row.pk]))):
        raise NotFound(f"This {kind_of(type(row)).nouns[0]} has just been deleted.")
    for field in meta.concrete_fields:
        setattr(row, field.attname, getattr(found[0], field.attname))
    row._state.fields_cache.clear()


@contextmanager
def previewing() -> Iterator[None]:
    """Rolls back the actions in the block. They have no effect outside the database, so nothing remains."""
    token = _is_preview.set(True)
    try:
        with collecting(), transaction.atomic():
            yield
            transaction.set_rollback(True)
    finally:
        _is_preview.reset(token)


@contextmanager
def collecting() -> Iterator[list[Change]]:
    """The changes that the block stores."""
    changes: list[Change] = []
    token = _collected.set(changes)
    try:
        yield changes
    finally:
        _collected.reset(token)


def _lock(scope: ScopeRef) -> int:
    lock = (
        "INSERT INTO changes_scope AS scope (id, kind, version) VALUES (%s, %s, 0)"
        " ON CONFLICT (id) DO UPDATE SET version = scope.version RETURNING version"
    )
    return int(sql.run(lock, scope.id, scope.kind.value)[0][0])


def _store(change: OpenChange) -> None:
    if not change.edits and not change.topics:
        return
    sql.run("UPDATE changes_scope SET version = %s WHERE id = %s", change.version, change.scope.id)
    if change.edits:
        _store_record(change)
    if dropped := [secret_id for edit in change.edits for secret_id in edit.dropped_secrets]:
        Secret.objects.filter(id__in=dropped).delete()
    if change.topics:
        sql.run(
            "INSERT INTO changes_outboxitem (scope_id, version, topics, size, created_on) VALUES (%s, %s, %s, %s, %s)",
            *(change.scope.id, change.version, list(change.topics), len(change.topics), timezone.now()),
        )
        wake_on_commit("publish", change.scope.id.hex, queue=PUBLISH_QUEUE)


def _store_record(change: OpenChange) -> None:
    scope, actor = change.scope, change.actor
    record = Change.objects.create(
        id=change.id,
        scope_id=scope.id,
        version=change.version,
        organization_id=scope.organization_id,
        zone_id=scope.id if scope.kind == ScopeKind.ZONE else None,
        shared_with=sorted({*change.shared_with, *scope.audience()}) or None,
        scope_name=scope.name,
        actor_id=actor.user_id,
        actor_email=actor.email,
        actor_token_id=actor.token_id,
        actor_token_name=actor.token_name,
        actor_via=actor.via.value,
        actor_ip=actor.ip,
        request_line=actor.request_line,
        user_agent=actor.user_agent,
        succeeded=change.succeeded,
        summary=change.summary or summarize(change.edits),
        permissions=change.read_permissions,
        reaches_edges=bool(change.topics),
    )
    copy_values(
        Edit,
        ["change_id", "position", "kind", "action", "format", "object_id", "before", "after"],
        (
            (
                record.id,
                position,
                edit.kind.name,
                edit.action,
                edit.kind.format,
                edit.object_id,
                edit.before,
                edit.after,
            )
            for position, edit in enumerate(counted(change.edits, "Recording the change"))
        ),
    )
    if (collected := _collected.get()) is not None:
        collected.append(record)
