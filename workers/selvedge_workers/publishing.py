"""Publish: from a scope's unpublished changes to its stored entries and their digest."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F, Min, Q
from django.db.models.functions import Now
from django.utils import timezone

from selvedge.changes.bulk import copy_values
from selvedge.changes.models import OutboxItem, Scope
from selvedge.changes.scopes import ScopeKind
from selvedge.fleet.background import announce
from selvedge.fleet.models import Entry, Publication
from selvedge.fleet.receipts import PUBLISHED_CHANNEL, RECEIPTS_CHANNEL
from selvedge_workers import lookups
from selvedge_workers.compile import compile_scope
from selvedge_workers.compile.entries import QUICK_LIMIT, Compilation, Compiled, CompileError, TooSlow
from selvedge_workers.digest import adjusted, entry_hash

__all__ = ["TooSlow", "forget_removed_entries", "overdue_scopes", "publish"]

logger = logging.getLogger(__name__)
# Half of what fits one message to an edge, which leaves room for framing.
MAX_SCOPE_BYTES = 128 << 20
OVERDUE_AFTER = timedelta(seconds=1)
RETRY_FAILED_AFTER = timedelta(seconds=30)
KEEP_REMOVED_FOR = timedelta(days=1)
KEEP_REMOVED_VERSIONS = 1000


class _NeedsLookups(Exception):
    def __init__(self, names: set[str]) -> None:
        self.names = names


def publish(scope_id: UUID, *, quick: bool) -> None:
    """Publishes all that is waiting. With `quick`, raises TooSlow rather than take long."""
    while True:
        with _sole_publisher(scope_id) as is_ours:
            if not is_ours:
                return
            try:
                attempted = _publish_once(scope_id, quick)
            except _NeedsLookups as needed:
                if quick:
                    raise TooSlow from None
                lookups.create(scope_id, needed.names)
                continue
        # Whoever found the lock taken has left their change to us.
        if not OutboxItem.objects.filter(scope_id=scope_id, version__gt=attempted).exists():
            return


@contextmanager
def _sole_publisher(scope_id: UUID) -> Iterator[bool]:
    """A session's lock rather than a transaction's, because it must be held before the snapshot is taken."""
    key = [int.from_bytes(scope_id.bytes[:8], signed=True)]
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(%s)", key)
        is_ours = cursor.fetchone()[0]
        try:
            yield is_ours
        finally:
            if is_ours:
                cursor.execute("SELECT pg_advisory_unlock(%s)", key)


def _publish_once(scope_id: UUID, quick: bool) -> int:
    """Returns the newest version that it dealt with, whether or not that compiled."""
    version = 0
    try:
        with transaction.atomic():
            with connection.cursor() as cursor:
                # A crash may lose this commit, but then the outbox is still there too.
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET LOCAL synchronous_commit = off")
            if not (scope := Scope.objects.select_related("publication").filter(id=scope_id).first()):
                return 0
            version = scope.version
            has_news = _update_publication(scope, quick)
    except (TooSlow, _NeedsLookups, OperationalError, InterfaceError):
        raise
    except Exception as error:
        _mark_failed(scope_id, version, error)
        return version
    if has_news:
        announce(PUBLISHED_CHANNEL, scope_id.bytes)
    return version


def _update_publication(scope: Scope, quick: bool) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(
            "DELETE FROM changes_outboxitem WHERE scope_id = %s"
            " RETURNING version, CASE WHEN NOT %s OR size <= %s THEN topics END",
            [scope.id, quick, QUICK_LIMIT],
        )
        items = cursor.fetchall()
    if not items:
        return False
    if any(topics is None for _, topics in items):
        raise TooSlow
    version = max(version for version, _ in items)
    touched = {topic for _, topics in items for topic in topics}
    compilation = compile_scope(ScopeKind(scope.kind), scope.id, version, touched, quick=quick)
    if compilation.missing_lookups:
        raise _NeedsLookups(compilation.missing_lookups)
    publication = getattr(scope, "publication", None) or Publication(scope=scope)
    publication.version, publication.requires = version, compilation.requires
    _store_entries(publication, compilation)
    if publication.size > MAX_SCOPE_BYTES:
        raise CompileError(f"It compiles to more than {MAX_SCOPE_BYTES >> 20} MiB.")
    publication.published_on = Now()
    publication.failed_version, publication.failed_on, publication.failure = 0, None, ""
    publication.save()
    return True


def _store_entries(publication: Publication, compilation: Compilation) -> None:
    """Writes the entries that differ, and moves the digest and the size along."""
    stored = _stored_entries(publication.scope_id, None if compilation.is_complete else list(compilation.entries))
    wanted = {**{key: Compiled(None, old.topic) for key, old in stored.items()}, **compilation.entries}
    changed = {key: new for key, new in wanted.items() if new != stored.get(key, Compiled(None, new.topic))}
    old_values = {key: value for key in changed if key in stored and (value := stored[key].value) is not None}
    new_values = {key: new.value for key, new in changed.items() if new.value is not None}

    publication.digest = adjusted(
        bytes(publication.digest),
        added=(entry_hash(*entry) for entry in new_values.items()),
        removed=(entry_hash(*entry) for entry in old_values.items()),
    )
    publication.size += _size(new_values) - _size(old_values)
    with connection.cursor() as cursor:
        replaced = [key for key in changed if key in stored]
        cursor.execute(
            "DELETE FROM fleet_entry WHERE scope_id = %s AND key = ANY(%s)", [publication.scope_id, replaced]
        )
    copy_values(
        Entry,
        ["scope_id", "key", "version", *Compiled._fields],
        ((publication.scope_id, key, publication.version, *entry) for key, entry in changed.items()),
    )


def _stored_entries(scope_id: UUID, keys: list[bytes] | None) -> dict[bytes, Compiled]:
    query = "SELECT key, value, topic, depends_on FROM fleet_entry WHERE scope_id = %s"
    with connection.cursor() as cursor:
        if keys is None:
            cursor.execute(query, [scope_id])
        else:
            cursor.execute(f"{query} AND key = ANY(%s)", [scope_id, keys])
        return {key: Compiled(*entry) for key, *entry in cursor.fetchall()}


def _size(entries: dict[bytes, bytes]) -> int:
    return sum(len(key) + len(value) for key, value in entries.items())


def _mark_failed(scope_id: UUID, version: int, error: Exception) -> None:
    logger.error("Scope %s does not compile", scope_id.hex, exc_info=error)
    reason = str(error) if isinstance(error, CompileError) else "It could not be compiled. The operator's log says why."
    failure = {"failed_version": version, "failed_on": timezone.now(), "failure": reason}
    Publication.objects.update_or_create(scope_id=scope_id, defaults=failure)
    announce(RECEIPTS_CHANNEL)


def overdue_scopes(limit: int) -> list[UUID]:
    now = timezone.now()
    failed_lately = Q(
        scope__publication__failed_on__gt=now - RETRY_FAILED_AFTER,
        scope__publication__failed_version__gte=F("version"),
    )
    overdue = OutboxItem.objects.filter(created_on__lt=now - OVERDUE_AFTER).exclude(failed_lately)
    oldest_first = overdue.values("scope_id").annotate(since=Min("created_on")).order_by("since")
    return [row["scope_id"] for row in oldest_first[:limit]]


def forget_removed_entries() -> None:
    """An edge that still needed one gets a delta that misses its digest, and then the whole scope."""
    with connection.cursor() as cursor:
        cursor.execute(
            "DELETE FROM fleet_entry entry USING fleet_publication publication"
            " WHERE entry.value IS NULL AND publication.scope_id = entry.scope_id"
            " AND (publication.published_on < %s OR entry.version < publication.version - %s)",
            [timezone.now() - KEEP_REMOVED_FOR, KEEP_REMOVED_VERSIONS],
        )
