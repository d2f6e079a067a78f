"""How often the API may be called. Counted in Redis, in one round trip, and not at all while Redis is down."""

import logging
import time
from functools import cache
from ipaddress import ip_network

from django.conf import settings
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from selvedge.accounts.authentication.callers import Caller
from selvedge.api.errors import TooManyRequests

logger = logging.getLogger(__name__)

WINDOW_SECONDS = 60
MAX_FAILURES = 300
_TIMEOUT_SECONDS = 0.25
# After a fault, so that a Redis that hangs does not delay every request.
_REST_SECONDS = 5


class _Counters:
    def __init__(self, url: str) -> None:
        self._redis = Redis.from_url(
            url, socket_timeout=_TIMEOUT_SECONDS, socket_connect_timeout=_TIMEOUT_SECONDS, retry=Retry(NoBackoff(), 0)
        )
        self._rests_until = 0.0

    def count(self, name: str, limit: int, refusal: str) -> None:
        """A window opens with its first request."""
        if time.monotonic() < self._rests_until:
            return
        key = f"rate:{name}"
        try:
            commands = self._redis.pipeline()
            commands.set(key, 0, nx=True, ex=WINDOW_SECONDS)
            commands.incr(key)
            commands.ttl(key)
            _, number, seconds_left = commands.execute()
        except (RedisError, OSError) as error:
            self._rests_until = time.monotonic() + _REST_SECONDS
            logger.warning("Rate limits are off until Redis answers: %s", error)
            return
        if number > limit:
            raise TooManyRequests(refusal, retry_after=seconds_left + 1)


_counters = cache(_Counters)


def count_request(caller: Caller) -> None:
    """A user's browsers are counted apart from their tokens, so that a runaway script can still be revoked."""
    if not (limit := settings.API_RATE_LIMIT) or (caller.token and caller.token.is_unmetered):
        return
    actor = caller.actor
    name = f"{'browser' if caller.sign_in else 'api'}:{actor.user_id or actor.token_id}"
    _counters(settings.REDIS_URL).count(name, limit, f"The limit is {limit:,} requests a minute.")


def count_failure(ip: str | None) -> None:
    """Only bad credentials come here, so callers with good ones at the same address are never refused."""
    place = ip_network(f"{ip}/64", strict=False) if ip and ":" in ip else ip
    refusal = "Too many requests from this address had a bad API token or key."
    _counters(settings.REDIS_URL).count(f"failed:{place}", MAX_FAILURES, refusal)
