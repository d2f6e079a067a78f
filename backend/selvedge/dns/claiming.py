"""What a feature checks before it claims a name."""

from collections.abc import Iterator, Set

from selvedge.api import sql
from selvedge.api.errors import Invalid
from selvedge.dns import names
from selvedge.dns.claims import claimants, served_rows
from selvedge.dns.faults import RecordFault
from selvedge.dns.reading import ADDRESS_TYPES, ZoneRecords
from selvedge.zones.models import Zone


def read_claimed_name(text: str, zone_name: str, *, pointer: str) -> str:
    """Reads it as a record's name is read. It must be a host's, or a wildcard."""
    try:
        name = names.owner_from_api(text, zone_name)
    except RecordFault as fault:
        raise Invalid(fault.message, pointer=pointer) from None
    if not names.is_host_name(name.removeprefix("*.")):
        raise Invalid(f"{name} is neither a host's name nor a wildcard.", pointer=pointer)
    return name


def require_claimable(zone: Zone, name: str, *, pointer: str = "") -> None:
    """Call it once the claim is saved, as from the kind's `settle`."""
    records = ZoneRecords(zone)
    for cut in [name, *names.ancestors(name, zone.name)][:-1]:
        if cut in records.nested_zones or any(record.type == "NS" for record in records.at(cut)):
            raise Invalid(f"{cut} is delegated, so {zone.name} does not answer for {name}.", pointer=pointer)
    claims = {record.proxied: claimants()[record.type].noun for record in records.at(name) if record.is_claim}
    if len(claims) > 1:
        message = f"{name} has {claims[False]} that is DNS-only, but {claims[True]} needs it to lead to the edges."
        raise Invalid(message, pointer=pointer)


def hidden_records(zone: Zone, name: str) -> list[str]:
    """A warning, if claims hide records at the name."""
    served = ZoneRecords(zone).at(name)
    claim = next((record for record in served if record.is_claim), None)
    if claim is None or any(record.type in ADDRESS_TYPES for record in served):
        return []
    held = zone.records.filter(name=name, type__in=ADDRESS_TYPES).values_list("type", flat=True)
    if not (types := " and ".join(sorted(set(held)))):
        return []
    return [f"The {types} records at {name} are not served while {claimants()[claim.type].noun} has that name."]


def hidden_among(zone: Zone, saved: Set[str]) -> Iterator[str]:
    """The warnings for names at which address records have just been saved."""
    for name in sorted(saved & ZoneRecords(zone).claimed_names) if saved else ():
        yield from hidden_records(zone, name)


def proxied_names(zone: Zone) -> set[str]:
    """Those with a proxied record or claim."""
    return {name for (name,) in sql.run(f"SELECT name FROM {served_rows()} WHERE zone_id = %s AND proxied", zone.id)}
