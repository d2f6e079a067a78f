"""A zone's CachePolicy, and its purges' marks. Each mark is an entry, so that one more costs the same among many."""

from collections.abc import Set

from selvedge.api import sql
from selvedge.caching.lowering import CACHE_POLICY_KEY, lower_cache_policy
from selvedge.caching.topics import CACHE, PURGE
from selvedge.contract import cache_pb2, edge_pb2
from selvedge.zones.models import Zone
from selvedge_workers.compile.entries import QUICK_LIMIT, Compilation, Compiled, TooSlow

_MARKS = "SELECT subject, stamp, floor FROM caching_purgemark WHERE zone_id = %s"


def compile_caching(zone: Zone, topics: Set[str], compilation: Compilation, *, quick: bool) -> None:
    if compilation.is_complete or CACHE in topics:
        compilation.entries[CACHE_POLICY_KEY] = Compiled(lower_cache_policy(zone).SerializeToString() or None, CACHE)
    if compilation.is_complete:
        marks = sql.run(f"{_MARKS} LIMIT %s", zone.id, QUICK_LIMIT + 1 if quick else None)
        if quick and len(marks) > QUICK_LIMIT:
            raise TooSlow
    else:
        touched = [bytes.fromhex(topic.removeprefix(PURGE)) for topic in topics if topic.startswith(PURGE)]
        for subject in touched:
            _put(compilation, subject, None)
        marks = sql.run(f"{_MARKS} AND subject = ANY(%s)", zone.id, touched) if touched else []
    for subject, stamp, floor in marks:
        _put(compilation, subject, cache_pb2.PurgeMark(stamp=stamp, floor=floor).SerializeToString())


def _put(compilation: Compilation, subject: bytes, entry: bytes | None) -> None:
    compilation.entries[bytes([edge_pb2.PURGE_MARK]) + subject] = Compiled(entry, PURGE + subject.hex())
