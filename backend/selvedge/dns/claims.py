"""Names that a feature answers for, though they need no record: a load balancer's, or a Spectrum application's.

A claim hides the A, AAAA and CNAME records at its name, and leaves the others. It is read with the zone's records, so
aliases, wildcards, signatures and certificates all follow it. Its kind must touch `name_topic` of its name.
"""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Claimant:
    # Stands in `Record.type`, so it must be no DNS type's name.
    type: str
    # For messages: "a load balancer".
    noun: str
    # Selects the claims in force as (zone_id uuid, name text, id uuid, ttl integer, proxied boolean, settings jsonb).
    # A proxied one answers with the edges, and the settings `ipv4_only` and `ipv6_only` narrow that as a record's do.
    select: str
    # Whether it takes the name's HTTP requests. One that does not leaves proxied records to serve those, and leads to
    # the edges even while its zone is paused or moving, since it has no other address to give.
    serves_http: bool


_claimants: dict[str, Claimant] = {}


def register_claimant(claimant: Claimant) -> None:
    """Call it from the app's `kinds` module."""
    _claimants[claimant.type] = claimant


def claimants() -> Mapping[str, Claimant]:
    return _claimants


def name_topic(name: str) -> str:
    return f"name:{name}"


def served_rows() -> str:
    """A table, for FROM, of all records and claims: (zone_id, name, type, rdata, ttl, proxied, settings)."""
    claims = (
        f" UNION ALL SELECT zone_id, name COLLATE \"C\", '{each.type}', uuid_send(id), ttl, proxied, settings"
        f" FROM ({each.select}) AS claim (zone_id, name, id, ttl, proxied, settings)"
        for each in _claimants.values()
    )
    return f"(SELECT zone_id, name, type, rdata, ttl, proxied, settings FROM dns_dnsrecord{''.join(claims)}) AS served"
