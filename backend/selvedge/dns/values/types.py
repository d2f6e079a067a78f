"""Which record types a zone may hold."""

from functools import lru_cache

import dns.exception
import dns.rdatatype

from selvedge.dns.faults import Code, Invalid, shown

ADDRESSES = frozenset({"A", "AAAA"})
PROXIABLE = ADDRESSES | {"CNAME"}
WITH_PRIORITY = frozenset({"MX", "SRV", "URI"})
SIGNING = frozenset({"RRSIG", "NSEC", "NSEC3", "NSEC3PARAM", "SIG", "NXT", "ZONEMD"})
_OBSOLETE = frozenset({"A6", "MB", "MD", "MF", "MG", "MINFO", "MR", "NULL", "UNSPEC"})


@lru_cache(maxsize=512)
def type_named(text: str) -> str | None:
    """The one spelling of a type, so that TYPE1 is A. None if there is no such type."""
    if not text.isascii() or len(text) > 20:
        return None
    try:
        return dns.rdatatype.to_text(dns.rdatatype.from_text(text))
    except (dns.exception.DNSException, ValueError):
        return None


@lru_cache(maxsize=512)
def storable_type(text: str) -> str:
    name = type_named(text)
    if name is None:
        raise Invalid(Code.TYPE, f"{shown(text)} is not a record type.", "type")
    if reason := _reason_against(name):
        raise Invalid(Code.TYPE, f"{name} records cannot be added: {reason}.", "type")
    return name


def _reason_against(name: str) -> str | None:
    number = dns.rdatatype.from_text(name)
    if name == "SOA":
        return "Selvedge keeps the zone's SOA"
    if name == "DNAME":
        return "the edges do not follow them; use CNAME records"
    if name in SIGNING:
        return "they are made by whoever signs the zone"
    if name in _OBSOLETE:
        return "the type is obsolete"
    if number in (0, 65535) or dns.rdatatype.is_metatype(number):
        return "the type is not for zone data"
    return None
