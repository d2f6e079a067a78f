"""Host names as members give them."""

import re

from selvedge.api.errors import Invalid
from selvedge.zones.models import Zone
from selvedge.zones.names import MAX_NAME_LENGTH, is_within, to_ascii

# With underscores, which public CAs refuse but a proxied name may have.
_LABEL = r"(?!-)[a-z0-9_-]{1,63}(?<!-)"
_HOST = re.compile(rf"(\*\.)?({_LABEL}\.)+{_LABEL}")


def is_host(name: str) -> bool:
    """Or `*.` and a host."""
    return len(name) <= MAX_NAME_LENGTH and _HOST.fullmatch(name) is not None


def clean_host(text: str, pointer: str) -> str:
    try:
        host = to_ascii(text).removesuffix(".")
    except ValueError as error:
        raise Invalid(f"This is not a host name: {error}.", pointer=pointer) from error
    if not is_host(host):
        raise Invalid(f"{text[:80]!r} is not a host name, nor `*.` and a host name.", pointer=pointer)
    return host


def clean_host_in(zone: Zone, text: str, pointer: str) -> str:
    if not is_within(host := clean_host(text, pointer), zone.name):
        raise Invalid(f"{host} is not in the zone {zone.name}.", pointer=pointer)
    return host
