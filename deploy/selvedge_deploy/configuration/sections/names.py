"""Host names. A file has them relative to the zone, so that it fits another."""

from selvedge.dns.faults import RecordFault
from selvedge.dns.names import is_within, owner_from_api


def relative(name: str, zone: str) -> str:
    """Any spelling of one name gives the same. One that is no name stays as it is, for the API to refuse."""
    try:
        full = owner_from_api(name, zone)
    except RecordFault:
        return name
    short = full.removesuffix(f".{zone}")
    # A label that is itself `@`, or a name that has the zone's twice, would be read back as another.
    return "@" if full == zone else full if short == "@" or is_within(short, zone) else short
