"""Scopes as the workers would send them, written briefly."""

import ipaddress
import os
from collections import defaultdict
from dataclasses import dataclass, field

import dns.name
import dns.rdata
import dns.rdatatype

from selvedge.contract import edge_pb2 as pb
from selvedge_workers.digest import digest_of

PLATFORM_ID = bytes(16)
ORGANIZATION_ID = b"an organization."
SOA = "ns1.selvedge.test. hostmaster.selvedge.test. 1 7200 3600 1209600 120"
NAME_SERVERS = ("ns1.selvedge.test.", "ns2.selvedge.test.")


@dataclass
class Scope:
    entries: dict = field(default_factory=dict)
    id: bytes = field(default_factory=lambda: os.urandom(16))
    version: int = 1

    @property
    def digest(self):
        return digest_of(self.entries)

    def whole(self):
        puts = [pb.Entry(key=key, value=value) for key, value in self.entries.items()]
        return pb.Update(scope_id=self.id, version=self.version, digest=self.digest, puts=puts)

    def delta(self, changes):
        """Make the changes, in which None deletes, and return the update that does the same."""
        update = pb.Update(scope_id=self.id, version=self.version + 1, base_digest=self.digest)
        for key, value in changes.items():
            if value is None:
                self.entries.pop(key, None)
                update.deletes.append(key)
            else:
                self.entries[key] = value
                update.puts.add(key=key, value=value)
        self.version, update.digest = update.version, self.digest
        return update


def wire(name):
    return dns.name.from_text(name).to_wire()


def name_key(name):
    return bytes([pb.NAME]) + wire(name).lower()


def record_set(kind, *values, ttl=300, origin=dns.name.root):
    rdata = [dns.rdata.from_text("IN", kind, value, origin, relativize=False).to_wire() for value in values]
    return pb.RecordSet(type=dns.rdatatype.from_text(kind), ttl=ttl, rdata=rdata)


def name_entry(name, *sets, **fields):
    message = pb.Name(sets=sorted(sets, key=lambda records: records.type), **fields)
    return {name_key(name): message.SerializeToString()}


def origin(host, port):
    try:
        return pb.Origin(address=ipaddress.ip_address(host).packed, port=port, tls_port=443)
    except ValueError:
        return pb.Origin(hostname=host, port=port, tls_port=443)


def proxied(name, *origins):
    return name_entry(name, addresses=pb.Name.EDGES, origins=origins)


def zone_entry(apex, *, served=True, precedence=0, organization_id=ORGANIZATION_ID, soa=SOA):
    message = pb.Zone(
        name=wire(apex),
        served=served,
        precedence=precedence,
        organization_id=organization_id,
        soa=record_set("SOA", soa, ttl=3600),
        name_servers=record_set("NS", *NAME_SERVERS, ttl=86400),
    )
    return {bytes([pb.ZONE]): message.SerializeToString()}


def zone(apex, records="", entries=None, **settings):
    """`records` has an owner, a type and a value on each line, with names relative to the apex. Each lasts 300 s."""
    apex_name = dns.name.from_text(apex)
    owners = defaultdict(lambda: defaultdict(list))
    for line in records.strip().splitlines():
        owner, kind, value = line.split(maxsplit=2)
        owners[dns.name.from_text(owner, apex_name)][kind].append(value)
    scope = Scope(zone_entry(apex, **settings))
    for owner, kinds in owners.items():
        sets = [record_set(kind, *values, origin=apex_name) for kind, values in kinds.items()]
        scope.entries |= name_entry(owner.to_text(), *sets)
    scope.entries |= entries or {}
    return scope


def platform(edge_addresses=(), *, own_ranges=(), reserved_ports=(), allowed=()):
    message = pb.Platform(
        edge_addresses=[ipaddress.ip_address(address).packed for address in edge_addresses],
        own_ranges=_ranges(own_ranges),
        reserved_ports=reserved_ports,
        allowed_origin_ranges=_ranges(allowed),
    )
    return Scope({bytes([pb.PLATFORM]): message.SerializeToString()}, PLATFORM_ID)


def organization(allowed=(), organization_id=ORGANIZATION_ID):
    message = pb.Organization(allowed_origin_ranges=_ranges(allowed))
    return Scope({bytes([pb.ORGANIZATION]): message.SerializeToString()}, organization_id)


def _ranges(texts):
    networks = map(ipaddress.ip_network, texts)
    return [pb.AddressRange(address=net.network_address.packed, prefix_length=net.prefixlen) for net in networks]
