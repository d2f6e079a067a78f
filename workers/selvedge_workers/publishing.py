"""Publish: from a scope's unpublished changes to its stored entries and their digest."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import starmap
from typing import NamedTuple
from uuid import UUID

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, Min, Q, Value
from django.utils import timezone

from selvedge.api import sql
from selvedge.changes.bulk import copy_values
from selvedge.changes.models import OutboxItem
from selvedge.changes.scopes import PLATFORM, ScopeKind
from selvedge.fleet.background import announce
from selvedge.fleet.models import Entry, Publication
from selvedge.fleet.receipts import PUBLISHED_CHANNEL, RECEIPTS_CHANNEL
from selvedge_workers import lookups
from selvedge_workers.certificates.noticing import notice
from selvedge_workers.compile import compile_scope
from selvedge_workers.compile.entries import (
    FIREWALL_KEY,
    PLATFORM_KEY,
    QUICK_LIMIT,
    Compilation,
    Compiled,
    CompileError,
    TooSlow,
    require_fit,
)
from selvedge_workers.compile.roster import ROSTER_KEY
from selvedge_workers.digest import EMPTY, adjusted, entry_hash

__all__ = ["NeedsLookups", "TooSlow", "forget_removed_entries", "lacks_roster", "overdue_scopes", "publish"]

logger = logging.getLogger(__name__)
OVERDUE_AFTER = timedelta(seconds=1)
RETRY_FAILED_AFTER = timedelta(seconds=30)
KEEP_REMOVED_FOR = timedelta(days=1)
KEEP_REMOVED_VERSIONS = 1000


class NeedsLookups(TooSlow):
    def __init__(self, names: set[str]) -> None:
        self.names = names


def publish(scope_id: UUID, *, quick: bool) -> None:
    """Publishes all that is waiting. With `quick`, raises TooSlow rather than take long."""
    while True:
        with _sole_publisher(scope_id) as is_ours:
            if not is_ours:
                return
            try:
                tried = _publish_once(scope_id, quick)
            except NeedsLookups as needed:
                if quick:
                    raise
                lookups.create(scope_id, needed.names)
                continue
        # Whoever found the lock taken has left their change to us.
        if not sql.run(
            "SELECT 1 FROM changes_outboxitem WHERE scope_id = %s AND version > %s LIMIT 1", scope_id, tried
        ):
            return


@contextmanager
def _sole_publisher(scope_id: UUID) -> Iterator[bool]:
    """A session's lock rather than a transaction's, because it must be held before the snapshot is taken."""
    key = int.from_bytes(scope_id.bytes[:8], signed=True)
    is_ours = sql.run("SELECT pg_try_advisory_lock(%s)", key)[0][0]
    try:
        yield is_ours
    finally:
        if is_ours:
            sql.run("SELECT pg_advisory_unlock(%s)", key)


class _Work(NamedTuple):
    scope_id: UUID
    kind: str
    version: int
    # None if there are too many for the quick queue.
    topics: list[str] | None
    # What is published now.
    digest: bytes
    size: int


_TAKE_WORK = """
    WITH item AS (DELETE FROM changes_outboxitem WHERE scope_id = %s RETURNING *)
    SELECT scope.id, scope.kind, (SELECT max(version) FROM item),
           CASE WHEN NOT %s OR (SELECT max(size) FROM item) <= %s
                THEN ARRAY(SELECT DISTINCT unnest(topics) FROM item) END,
           coalesce(publication.digest, %s), coalesce(publication.size, 0)
    FROM changes_scope scope LEFT JOIN fleet_publication publication ON publication.scope_id = scope.id
    WHERE scope.id = (SELECT scope_id FROM item LIMIT 1)
"""

_SAVE_PUBLICATION = """
    INSERT INTO fleet_publication AS known
        (scope_id, version, digest, size, requires, requires_version, has_firewall, audience, published_on,
         failed_version, failure)
    VALUES (%s, %s, %s, %s, %s, coalesce(%s, 0), coalesce(%s, false), %s::uuid[], statement_timestamp(), 0, '')
    ON CONFLICT (scope_id) DO UPDATE
    SET version = excluded.version, digest = excluded.digest, size = excluded.size, requires = excluded.requires,
        requires_version = coalesce(%s, known.requires_version), has_firewall = coalesce(%s, known.has_firewall),
        audience = excluded.audience, published_on = excluded.published_on,
        failed_version = 0, failed_on = NULL, failure = ''
"""


def _publish_once(scope_id: UUID, quick: bool) -> int:
    """Returns the newest version that it dealt with, whether or not that compiled."""
    work = None
    try:
        with transaction.atomic():
            # A crash may lose this commit, but then the outbox is still there too.
            sql.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET LOCAL synchronous_commit = off")
            if not (taken := sql.run(_TAKE_WORK, scope_id, quick, QUICK_LIMIT, EMPTY)):
                return 0
            work = _Work(*taken[0])
            _compile_and_store(work, quick)
    except Exception as error:
        if work is None or isinstance(error, TooSlow | OperationalError | InterfaceError):
            raise
        _mark_failed(scope_id, work.version, error)
    else:
        announce(PUBLISHED_CHANNEL, scope_id.bytes)
    return work.version


def _compile_and_store(work: _Work, quick: bool) -> None:
    if work.topics is None:
        raise TooSlow
    compilation = compile_scope(ScopeKind(work.kind), work.scope_id, work.version, set(work.topics), quick=quick)
    if compilation.missing_lookups:
        raise NeedsLookups(compilation.missing_lookups)
    removed, added = _store_entries(work, compilation)
    size = work.size + _size(added) - _size(removed)
    require_fit(size)
    digest = adjusted(
        work.digest, added=starmap(entry_hash, added.items()), removed=starmap(entry_hash, removed.items())
    )
    # Each of these is None if it stays as it was.
    requires_version = compilation.requires_version or 0 if compilation.is_complete else compilation.requires_version
    has_firewall = FIREWALL_KEY in added if FIREWALL_KEY in added or FIREWALL_KEY in removed else None
    news = requires_version, has_firewall
    columns = work.scope_id, work.version, digest, size, compilation.requires, *news, compilation.audience
    sql.run(_SAVE_PUBLICATION, *columns, *news)
    if work.kind == ScopeKind.ZONE:
        notice(work.scope_id, work.topics, removed, added)


def _store_entries(work: _Work, compilation: Compilation) -> tuple[dict[bytes, bytes], dict[bytes, bytes]]:
    """Writes the entries that differ. Returns their old values and their new ones."""
    stored = _stored_entries(work.scope_id, compilation)
    wanted = {**{key: Compiled(None, old.topic) for key, old in stored.items()}, **compilation.entries}
    changed = {key: new for key, new in wanted.items() if new != stored.get(key, Compiled(None, new.topic))}
    replaced = [key for key in changed if key in stored]
    sql.run("DELETE FROM fleet_entry WHERE scope_id = %s AND key = ANY(%s)", work.scope_id, replaced)
    copy_values(
        Entry,
        ["scope_id", "key", "version", *Compiled._fields],
        ((work.scope_id, key, work.version, *entry) for key, entry in changed.items()),
    )
    return (
        {key: value for key in replaced if (value := stored[key].value) is not None},
        {key: new.value for key, new in changed.items() if new.value is not None},
    )


def _stored_entries(scope_id: UUID, compilation: Compilation) -> dict[bytes, Compiled]:
    """Those that it replaces or removes."""
    query = "SELECT key, value, topic, depends_on FROM fleet_entry WHERE scope_id = %s"
    keys, spared = list(compilation.entries), compilation.spared_kind
    if not compilation.is_complete:
        rows = sql.run(f"{query} AND key = ANY(%s)", scope_id, keys)
    elif spared is None:
        rows = sql.run(query, scope_id)
    else:
        others = scope_id, bytes([spared]), scope_id, bytes([spared + 1])
        parts = f"{query} AND key < %s UNION ALL {query} AND key >= %s UNION ALL {query} AND key = ANY(%s)"
        rows = sql.run(parts, *others, scope_id, [key for key in keys if key[0] == spared])
    return {key: Compiled(*entry) for key, *entry in rows}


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
    # The pause doubles, since it is as long as the change had waited when it last failed.
    failed_on = F("scope__publication__failed_on")
    failed_lately = Q(scope__publication__failed_version__gte=F("version")) & (
        Q(scope__publication__failed_on__gt=now - RETRY_FAILED_AFTER)
        | Q(created_on__lt=failed_on - (Value(now) - failed_on))
    )
    overdue = OutboxItem.objects.filter(created_on__lt=now - OVERDUE_AFTER).exclude(failed_lately)
    oldest_first = overdue.values("scope_id").annotate(since=Min("created_on")).order_by("since")
    return [row["scope_id"] for row in oldest_first[:limit]]


def lacks_roster() -> bool:
    """Whether an older release published the platform's scope, and no waiting change will have it compiled again."""
    published = Entry.objects.filter(scope_id=PLATFORM.id, value__isnull=False)
    return (
        not published.filter(key=ROSTER_KEY).exists()
        and published.filter(key=PLATFORM_KEY).exists()
        and not OutboxItem.objects.filter(scope_id=PLATFORM.id).exists()
    )


def forget_removed_entries() -> None:
    """An edge that still needed one gets a delta that misses its digest, and then the whole scope."""
    sql.run(
        "DELETE FROM fleet_entry entry USING fleet_publication publication"
        " WHERE entry.value IS NULL AND publication.scope_id = entry.scope_id"
        " AND (publication.published_on < %s OR entry.version < publication.version - %s)",
        *(timezone.now() - KEEP_REMOVED_FOR, KEEP_REMOVED_VERSIONS),
    )
