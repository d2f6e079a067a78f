"""The records that a zone needs at the host that has its DNS."""

from dataclasses import dataclass
from enum import StrEnum

from selvedge.moving.hosts import by_prominence, hosts_to_certify, proxied_names
from selvedge.moving.progress import certified_hosts, held_names, served_version
from selvedge.tls.coverage import covers
from selvedge.tls.dcv import challenge_names, dcv_target
from selvedge.zones.models import Proof, Status, Zone
from selvedge.zones.names import cname_target

MAX_NAMES = 500


class Purpose(StrEnum):
    PROOF = "proof"
    CERTIFICATE = "certificate"
    TRAFFIC = "traffic"


@dataclass(frozen=True)
class OutsideRecord:
    purpose: Purpose
    type: str
    name: str
    content: str
    is_safe: bool = True


@dataclass(frozen=True)
class Instructions:
    records: list[OutsideRecord]
    proxied_count: int
    uncertified_count: int
    held_names: list[str]
    held_count: int


def instructions_for(zone: Zone) -> Instructions:
    proxied, held = proxied_names(zone), sorted(held_names(zone), key=by_prominence)
    names, records = proxied[:MAX_NAMES], []
    version = served_version(zone)
    certified = certified_hosts(zone, version)
    is_unproved = zone.status != Status.ACTIVE
    if is_unproved or (zone.has_dns_elsewhere and zone.proof != Proof.OPERATOR):
        records.append(OutsideRecord(Purpose.PROOF, "TXT", zone.verification_name, zone.verification_key))
    if is_unproved or zone.has_dns_elsewhere:
        challenges = challenge_names(hosts_to_certify(zone, [*names, *held[:MAX_NAMES]]))
        records += (OutsideRecord(Purpose.CERTIFICATE, "CNAME", name, dcv_target(zone)) for name in challenges)
    if zone.is_partial:
        # An edge that lacks the zone answers for the target with its own address.
        waiting = set(held_names(zone, version))
        records += (
            OutsideRecord(
                Purpose.TRAFFIC, "CNAME", name, cname_target(name), name in waiting or covers(certified, name)
            )
            for name in names
        )
    uncertified = {name for name in proxied if not covers(certified, name)}.union(held)
    return Instructions(records, len(proxied), len(uncertified), held[:MAX_NAMES], len(held))
