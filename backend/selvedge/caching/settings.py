"""A zone's cache settings. Development mode is stored as its end, so nothing has to run for it to end."""

import time

from rest_framework import serializers

from selvedge.api.fields import OfferedChoiceField
from selvedge.contract.cache_pb2 import CachePolicy
from selvedge.zones.settings import DEVELOPMENT_MODE, Setting, Values, seconds_until

LEVEL, BROWSER_TTL = "cache_level", "browser_cache_ttl"
LEVELS = {"basic": CachePolicy.NO_QUERY, "simplified": CachePolicy.IGNORE_QUERY, "aggressive": CachePolicy.STANDARD}
MAX_TTL = 365 * 24 * 3600
DEVELOPMENT_SECONDS = 3 * 3600


def _say_browser_ttl(seconds: int) -> str:
    if not seconds:
        return "left it to the origin how long browsers keep files"
    return f"let browsers keep files for at least {seconds:,} seconds"


SETTINGS = (
    Setting(
        LEVEL,
        default="aggressive",
        say=lambda level: f"set the caching level to {level}",
        field=OfferedChoiceField(list(LEVELS), lacking={}),
        was_fixed=True,
    ),
    Setting(
        BROWSER_TTL,
        default=0,
        say=_say_browser_ttl,
        field=serializers.IntegerField(min_value=0, max_value=MAX_TTL),
        was_fixed=True,
    ),
    Setting(
        DEVELOPMENT_MODE,
        default=0,
        say=lambda end: f"turned development mode {'on' if end else 'off'}",
        field=OfferedChoiceField(["on", "off"], lacking={}),
        was_fixed=True,
        is_timed=True,
    ),
)


def as_shown(stored: Values) -> Values:
    return {**stored, DEVELOPMENT_MODE: "on" if seconds_until(stored[DEVELOPMENT_MODE]) else "off"}


def as_stored(stored: Values, wanted: Values) -> Values:
    """Turning development mode on again starts its time afresh."""
    if DEVELOPMENT_MODE not in wanted:
        return wanted
    if wanted[DEVELOPMENT_MODE] == "on":
        return {**wanted, DEVELOPMENT_MODE: int(time.time()) + DEVELOPMENT_SECONDS}
    end = stored[DEVELOPMENT_MODE]
    return {**wanted, DEVELOPMENT_MODE: 0 if seconds_until(end) else end}
