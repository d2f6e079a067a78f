"""A purge leaves marks, with which the edges compare an object when it is next asked for."""

import time
from collections.abc import Collection, Mapping, Sequence

from selvedge.api import sql
from selvedge.caching.reading import read_subjects
from selvedge.caching.subjects import ZONE_SUBJECT
from selvedge.caching.topics import PURGE
from selvedge.changes.actors import Actor
from selvedge.changes.recording import OpenChange, changing
from selvedge.zones.models import Zone

MAX_MARKS = 20_000
# How many more marks than it adds a purge may drop. Dropping all at once would delay a purge of everything.
_TIDIED = 100
_NOUNS = {
    "files": ("URL", "URLs"),
    "prefixes": ("prefix", "prefixes"),
    "hosts": ("host", "hosts"),
    "tags": ("tag", "tags"),
}

_READ_ZONE_MARK = "SELECT stamp, floor FROM caching_purgemark WHERE zone_id = %s AND subject = %s"
_FIRST_SURPLUS = "SELECT stamp FROM caching_purgemark WHERE zone_id = %s ORDER BY stamp DESC OFFSET %s LIMIT 1"
_SAVE = """
    INSERT INTO caching_purgemark (zone_id, subject, stamp, floor) SELECT %s, unnest(%s::bytea[]), %s, %s
    ON CONFLICT (zone_id, subject) DO UPDATE SET stamp = excluded.stamp, floor = excluded.floor
"""
_DROP_COVERED = """
    DELETE FROM caching_purgemark WHERE id = ANY(ARRAY(
        SELECT id FROM caching_purgemark WHERE zone_id = %s AND stamp <= %s AND subject <> %s ORDER BY stamp LIMIT %s
    )) RETURNING subject
"""


def purge_everything(zone: Zone, *, actor: Actor) -> None:
    with changing(zone, actor=actor) as change:
        _leave_marks(change, None)
        change.happened("purge", zone, "Purged everything from the cache", purge_everything=True)


def purge(zone: Zone, named: Mapping[str, Sequence[str]], *, actor: Actor) -> None:
    """`named` has the lists of the API's body."""
    subjects = read_subjects(named, zone.name)
    with changing(zone, actor=actor) as change:
        _leave_marks(change, subjects)
        things = " and ".join(_describe(field, items) for field, items in named.items())
        change.happened("purge", zone, f"Purged {things} from the cache", **named)


def _describe(field: str, items: Sequence[str]) -> str:
    one, many = _NOUNS[field]
    if len(items) > 1:
        return f"{len(items)} {many}"
    return f"the {one} {items[0] if len(items[0]) <= 200 else items[0][:199] + '…'}"


def _microseconds() -> int:
    return time.time_ns() // 1000


def _leave_marks(change: OpenChange, subjects: Collection[bytes] | None) -> None:
    """None stands for everything."""
    zone_id, marked = change.scope.id, list(subjects or ())
    previous, floor = next(iter(sql.run(_READ_ZONE_MARK, zone_id, ZONE_SUBJECT)), (0, 0))
    stamp = max(previous + 1, _microseconds())
    if subjects is None:
        floor = stamp
    else:
        sql.run(_SAVE, zone_id, marked, stamp, 0)
        for (surplus,) in sql.run(_FIRST_SURPLUS, zone_id, MAX_MARKS):
            floor = max(floor, surplus)
    sql.run(_SAVE, zone_id, [ZONE_SUBJECT], stamp, floor)
    dropped = sql.run(_DROP_COVERED, zone_id, floor, ZONE_SUBJECT, len(marked) + _TIDIED) if floor else []
    change.touch(*(PURGE + subject.hex() for subject in (ZONE_SUBJECT, *marked, *(row[0] for row in dropped))))
