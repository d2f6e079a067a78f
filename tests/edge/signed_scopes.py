"""Signs a scope as dnssec.proto says, with dnspython alone, so that the edge is tested apart from the workers."""

import time
from base64 import b32hexdecode
from dataclasses import dataclass, field

import dns.dnssec
import dns.name
import dns.rdata
import dns.rrset
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from dns.rdatatype import AAAA, DNSKEY, DS, NS, NSEC3, NSEC3PARAM, RRSIG, SOA, TXT, A
from dns.rdtypes.ANY.NSEC3 import Bitmap

from selvedge.contract import dnssec_pb2
from selvedge.contract import edge_pb2 as pb
from tests.edge.scopes import Scope, name_key
from tests.edge.tls_scopes import new_key, seal

ZONE_KEY = bytes([pb.ZONE])
SIGNING_KEY = bytes([pb.SIGNING_KEY])
DENIAL_TTL = 120
FORMS = {
    pb.Name.EDGES: [{A, AAAA}, {A}, {AAAA}, set()],
    pb.Name.EDGES_IPV4_ONLY: [{A}, set()],
    pb.Name.EDGES_IPV6_ONLY: [{AAAA}, set()],
}


class Key:
    def __init__(self, flags=256):
        self.private = new_key()
        self.dnskey = dns.dnssec.make_dnskey(self.private.public_key(), dns.dnssec.ECDSAP256SHA256, flags)

    def entry(self, scope_id, **fields):
        pkcs8 = self.private.private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption())
        fields = {"private_key": seal(pkcs8, scope_id), "dnskey": self.dnskey.to_wire()} | fields
        return {SIGNING_KEY: dnssec_pb2.SigningKey(**fields).SerializeToString()}


def hash_of(name):
    return b32hexdecode(dns.dnssec.nsec3_hash(name, None, 0, "SHA1"))


def link_key(name):
    return bytes([pb.NSEC3_LINK]) + hash_of(name)


@dataclass
class SignedZone:
    """`chained` are names that only the chain has. `next_key` is published, and signs nothing."""

    scope: Scope
    chained: tuple = ()
    key: Key = field(default_factory=Key)
    next_key: Key = field(default_factory=Key)
    entry_key: Key = field(default_factory=lambda: Key(257))
    added: list = field(default_factory=list)  # The record sets that signing made.

    def __post_init__(self):
        entries = self.scope.entries
        zone = pb.Zone.FromString(entries[ZONE_KEY])
        self.apex = _name(zone.name)
        self.ds = dns.dnssec.make_ds(self.apex, self.entry_key.dnskey, "SHA256")
        self._sign_set(self.apex, zone.soa)
        self._sign_set(self.apex, zone.name_servers)
        entries |= {ZONE_KEY: zone.SerializeToString()} | self.key.entry(self.scope.id)

        nodes = {_name(key[1:]): pb.Name.FromString(value) for key, value in entries.items() if key[0] == pb.NAME}
        self._publish_keys(nodes.setdefault(self.apex, pb.Name()))
        cuts = {name for name, node in nodes.items() if any(records.type == NS for records in node.sets)}
        shown = {name: node for name, node in nodes.items() if cuts.isdisjoint(self._above(name))}
        for name, node in shown.items():
            for records in node.sets:
                if name not in cuts or records.type == DS:
                    self._sign_set(name, records)
            entries[name_key(name.to_text())] = node.SerializeToString()

        forms = {name: self._forms(name, node, name in cuts) for name, node in shown.items()}
        forms |= {dns.name.from_text(name, self.apex): [(set(), {TXT, RRSIG})] for name in self.chained}
        self._chain({parent: [(set(), set())] for name in forms for parent in self._above(name)} | forms)

    @property
    def anchor(self):
        return {self.apex.to_text(omit_final_dot=True): self.ds}

    def _above(self, name):
        return [name.split(depth)[1] for depth in range(len(self.apex), len(name))]

    def _publish_keys(self, node):
        keys = [key.dnskey.to_wire() for key in (self.entry_key, self.key, self.next_key)]
        added = [pb.RecordSet(type=DNSKEY, ttl=3600, rdata=keys), pb.RecordSet(type=NSEC3PARAM, rdata=[b"\1\0\0\0\0"])]
        self.added += [_rrset(self.apex, records) for records in added]
        node.sets.extend(added)
        node.sets.sort(key=lambda records: records.type)

    def _sign(self, rrset):
        key, now = self.entry_key if rrset.rdtype == DNSKEY else self.key, int(time.time())
        signature = dns.dnssec.sign(
            rrset, key.private, self.apex, key.dnskey, now - 3600, now + 30 * 86400, deterministic=False
        )
        self.added.append(dns.rrset.from_rdata(rrset.name, rrset.ttl, signature))
        return signature.to_wire()

    def _sign_set(self, name, records):
        records.signatures.append(self._sign(_rrset(name, records)))

    def _forms(self, name, node, is_cut):
        """Each is the families that it needs, and its types."""
        types = {records.type for records in node.sets} | ({SOA, NS} if name == self.apex else set())
        if is_cut:
            return [(set(), {NS, DS, RRSIG} if DS in types else {NS})]
        if node.addresses == pb.Name.UNRESOLVED:
            shapes = [(set(), {A, AAAA}), ({A}, {A}), ({AAAA}, {AAAA}), (set(), set())]
            return [(needs, types | shown | {RRSIG} if types | shown else set()) for needs, shown in shapes]
        choices = FORMS.get(node.addresses, [set()])
        return [(needs, types | needs | {RRSIG} if types | needs else set()) for needs in choices]

    def _chain(self, forms):
        ring = sorted((hash_of(name), name) for name in forms)
        for (own, name), (following, _) in zip(ring, [*ring[1:], ring[0]], strict=True):
            owner = dns.name.from_text(dns.dnssec.nsec3_hash(name, None, 0, "SHA1").lower(), self.apex)
            link = dnssec_pb2.Nsec3Link(next=following, ttl=DENIAL_TTL)
            for needs, types in forms[name]:
                maps = b"".join(bytes([at, len(bits)]) + bits for at, bits in Bitmap.from_rdtypes(types).windows)
                record = pb.RecordSet(type=NSEC3, ttl=DENIAL_TTL, rdata=[b"\1\0\0\0\0\x14" + following + maps])
                self.added.append(rrset := _rrset(owner, record))
                form = link.forms.add(needs_ipv4=A in needs, needs_ipv6=AAAA in needs, type_bit_maps=maps)
                form.signatures.append(self._sign(rrset))
            self.scope.entries[bytes([pb.NSEC3_LINK]) + own] = link.SerializeToString()


def _name(wire):
    return dns.name.from_wire(wire, 0)[0]


def _rrset(name, records):
    rdata = [dns.rdata.from_wire("IN", records.type, each, 0, len(each)) for each in records.rdata]
    return dns.rrset.from_rdata_list(name, records.ttl, rdata)
