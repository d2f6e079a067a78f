"""The live tail. A poll announces its watch to the workers, who put the edges' lines into Redis for the next polls.

Nothing here is a record: without polls, all of it is gone within seconds.
"""

import json
import logging
import time
from collections.abc import Mapping, Sequence
from ipaddress import ip_address
from typing import Any
from uuid import UUID

from django.utils.crypto import salted_hmac
from redis import RedisError

from selvedge.api.errors import Invalid, TooManyRequests, Unavailable
from selvedge.contract.analytics_pb2 import Watch
from selvedge.firewall.events.texts import to_bytes
from selvedge.fleet.background import shared_redis

logger = logging.getLogger(__name__)
CHANNEL = "selvedge:tail"
# A watch ends this long after its last poll.
WATCH_SECONDS = 10
# These two as in events.proto and analytics.proto.
MAX_WATCHES = 64
MAX_FILTER_BYTES = 256
MAX_WATCHES_OF_ORGANIZATION = 12
MAX_LINES = 500

Line = dict[str, Any]


def watch_for(organization_id: UUID, zone_id: UUID | None, query: Mapping[str, Any]) -> Watch:
    """Those who ask for the same share one."""
    texts = {
        "method": query.get("method", "").upper(),
        "host": query.get("host", "").lower(),
        "path_part": query.get("path__contains", ""),
        "country": query.get("country", "").upper(),
        "cache_status": query.get("cache_status", "").upper(),
    }
    filters: dict[str, Any] = {name: to_bytes(text) for name, text in texts.items()}
    if any(len(raw) > MAX_FILTER_BYTES for raw in filters.values()):
        raise Invalid(f"A filter may have at most {MAX_FILTER_BYTES} bytes.")
    if status := query.get("status"):
        filters |= {"lowest_status": int(status.replace("x", "0")), "highest_status": int(status.replace("x", "9"))}
    if address := query.get("client_ip"):
        filters["client_address"] = ip_address(address).packed
    watch = Watch(organization_id=organization_id.bytes, zone_id=zone_id.bytes if zone_id else b"", **filters)
    watch.only_threats = query.get("only_threats", False)
    # Keyed, or a stranger could search for filters that give the id of another's watch.
    watch.id = int.from_bytes(salted_hmac("tail", watch.SerializeToString(), algorithm="sha256").digest()[:8])
    return watch


def poll(watch: Watch, cursor: str) -> dict[str, Any]:
    """What has come since `cursor`. With that of another watch, or none, the tail starts now."""
    try:
        _keep_alive(watch)
        (lines_so_far, skipped_so_far), kept = _read(watch.id)
    except RedisError as error:
        raise Unavailable("The live tail needs Redis, which is not answering. Try again shortly.") from error
    name, end = f"{watch.id:016x}", (int(lines_so_far or 0), int(skipped_so_far or 0))
    asked, *position = cursor.split("-")
    start = tuple(map(int, position)) if asked == name else end
    if start[0] > end[0] or start[1] > end[1]:  # the watch has ended and begun again
        start = (0, 0)
    numbered = enumerate(kept, end[0] - len(kept))
    lines = [json.loads(line) | {"id": f"{name}-{number}"} for number, line in numbered if number >= start[0]]
    return {
        "cursor": f"{name}-{end[0]}-{end[1]}",
        "skipped": sum(end) - sum(start) - len(lines),
        "requests": sorted(lines, key=lambda line: line["occurred_at"]),
    }


def _keep_alive(watch: Watch) -> None:
    now = time.time()
    rooms = {
        f"tail:watches:{watch.organization_id.hex()}": (MAX_WATCHES_OF_ORGANIZATION, "An account"),
        "tail:watches": (MAX_WATCHES, "The platform"),
    }
    looking = shared_redis().pipeline()
    for key in rooms:
        looking.zrangebyscore(key, now - WATCH_SECONDS, "+inf")
    for (limit, whose), present in zip(rooms.values(), looking.execute(), strict=True):
        if len(present) >= limit and b"%d" % watch.id not in present:
            refusal = f"{whose} may have {limit} different live tails at once. Close one, or wait a moment."
            raise TooManyRequests(refusal, retry_after=WATCH_SECONDS)
    noting = shared_redis().pipeline()
    for key in rooms:
        noting.zremrangebyscore(key, 0, now - WATCH_SECONDS)
        noting.zadd(key, {str(watch.id): now})
    for key in (*rooms, *_keys(watch.id)):
        noting.expire(key, WATCH_SECONDS)
    noting.publish(CHANNEL, watch.SerializeToString())
    noting.execute()


def _keys(watch_id: int) -> tuple[str, str]:
    return f"tail:{watch_id}:totals", f"tail:{watch_id}:lines"


def _read(watch_id: int) -> list[Any]:
    totals, lines = _keys(watch_id)
    reading = shared_redis().pipeline()
    reading.hmget(totals, ["lines", "skipped"])
    reading.lrange(lines, 0, -1)
    return reading.execute()


def append(watch_id: int, news: Sequence[Line], skipped: int) -> None:
    """`skipped` is how many more requests fitted the watch."""
    totals, lines = _keys(watch_id)
    writing = shared_redis().pipeline()
    writing.hincrby(totals, "lines", len(news))
    writing.hincrby(totals, "skipped", skipped)
    writing.rpush(lines, *map(json.dumps, news[-MAX_LINES:]))
    writing.ltrim(lines, -MAX_LINES, -1)
    writing.expire(totals, WATCH_SECONDS)
    writing.expire(lines, WATCH_SECONDS)
    try:
        writing.execute()
    except RedisError as error:
        logger.debug("Could not add to a live tail: %s", error)
