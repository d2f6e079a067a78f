"""The level `under_attack`. Only its end is stored, beside the ordinary level, so nothing has to run for it to end."""

import re
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone
from rest_framework import serializers

from selvedge.api.fields import Input
from selvedge.zones.settings import Setting, Values

LEVEL, TERMS, END = "security_level", "under_attack", "under_attack_end"
# An end is one of these, or a time in ISO format.
OFF, OPEN_ENDED = "off", "open"
MAX_DURATION = 30 * 24 * 3600
MAX_EXEMPT_PATHS = 50

# Only what normalizing leaves as it is: any other prefix would never match.
_PATH = re.compile(r"/(?:[A-Za-z0-9._~!$&'()+,;=:@/-]|%[0-9A-F]{2})*")
_REWRITTEN = re.compile(r"//|/\.\.?/|%(?:2[DE]|3[0-9]|[46][1-9A-F]|[57][0-9A]|5F|7E)")


class ExemptPathField(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        path = super().to_internal_value(data)
        if not _PATH.fullmatch(path) or _REWRITTEN.search(path):
            raise serializers.ValidationError(
                "This must be the start of a normalized path, such as /api/ or /caf%C3%A9, with no wildcard or query."
            )
        return path


class UnderAttackSerializer(Input):
    """What is left out stays as it is."""

    duration = serializers.IntegerField(
        min_value=0, max_value=MAX_DURATION, required=False, help_text="In seconds. With 0 it lasts until turned off."
    )
    exempt_paths = serializers.ListField(
        child=ExemptPathField(max_length=200),
        max_length=MAX_EXEMPT_PATHS,
        required=False,
        help_text="No security level challenges a path that starts with one of these.",
    )
    ends_on = serializers.DateTimeField(read_only=True, allow_null=True, help_text="Set while it is on for a time.")
    returns_to = serializers.CharField(read_only=True, help_text="The security level that holds while it is off.")


def _say_terms(terms: Values) -> str:
    length = f"for {terms['duration']:,} seconds" if terms["duration"] else "until turned off"
    count = len(terms["exempt_paths"])
    return f"let Under Attack mode last {length} with {count} exempt path{'' if count == 1 else 's'}"


def _say_end(end: str) -> str:
    if end == OFF:
        return "turned Under Attack mode off"
    return "turned Under Attack mode on" + ("" if end == OPEN_ENDED else f" until {end}")


SETTINGS = (
    Setting(
        TERMS,
        default={"duration": 0, "exempt_paths": []},
        say=_say_terms,
        field=UnderAttackSerializer(),
        merge=lambda present, sent: present | sent,
    ),
    Setting(END, default=OFF, say=_say_end),
)


def end_for_edges(stored: Values) -> int:
    if (end := stored[END]) == OFF:
        return 0
    return 2**64 - 1 if end == OPEN_ENDED else int(datetime.fromisoformat(end).timestamp())


def _is_on(stored: Values) -> bool:
    return end_for_edges(stored) > timezone.now().timestamp()


def without_a_past_end(stored: Values) -> Values:
    return stored if _is_on(stored) else {**stored, END: OFF}


def as_shown(stored: Values) -> Values:
    is_on = _is_on(stored)
    ends_on = stored[END] if is_on and stored[END] != OPEN_ENDED else None
    return {
        **stored,
        LEVEL: "under_attack" if is_on else stored[LEVEL],
        TERMS: stored[TERMS] | {"ends_on": ends_on, "returns_to": stored[LEVEL]},
    }


def as_stored(stored: Values, wanted: Values) -> Values:
    """Asking for it again changes nothing, but a new duration counts from now."""
    if wanted.get(LEVEL, "under_attack") != "under_attack":
        return {**wanted, END: OFF} if _is_on(stored) else wanted
    duration = wanted.get(TERMS, stored[TERMS])["duration"]
    begins = duration != stored[TERMS]["duration"] if _is_on(stored) else LEVEL in wanted
    end = f"{timezone.now() + timedelta(seconds=duration):%Y-%m-%dT%H:%M:%SZ}" if duration else OPEN_ENDED
    return {**wanted, LEVEL: stored[LEVEL], END: end if begins else stored[END]}
