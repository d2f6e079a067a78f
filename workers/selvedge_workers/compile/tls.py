"""A zone's TLS entries. An edge knows a certificate by the id of its key, so a replaced one is a new entry."""

from collections.abc import Mapping, Set
from typing import Any
from uuid import UUID

from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from django.db.models import QuerySet
from google.protobuf.message import Message

from selvedge.contract import edge_pb2
from selvedge.dns.names import to_wire
from selvedge.tls.keys import reveal_key
from selvedge.tls.models import (
    ClientCertificate,
    CustomCertificate,
    IssuedPullCertificate,
    KeyedCertificate,
    ManagedCertificate,
    OriginCertificate,
    UploadedPullCertificate,
)
from selvedge.tls.topics import CERTIFICATE, CERTIFIED_NAME, ISSUED, POLICY
from selvedge.zones.models import Zone
from selvedge_workers.compile.entries import QUICK_LIMIT, Compilation, Compiled, TooSlow
from selvedge_workers.compile.sealing import seal
from selvedge_workers.compile.tls_names import certified_names
from selvedge_workers.compile.tls_policy import compile_policy

POLICY_KEY = bytes([edge_pb2.ZONE_TLS])
# Opening and sealing a key costs as much as dozens of records do.
QUICK_CERTIFICATES = 50

# What follows the topic's prefix, or None for all that the zone has.
Wanted = Set[str] | None


def compile_tls(zone: Zone, topics: Set[str], compilation: Compilation, *, quick: bool) -> None:
    if compilation.is_complete or POLICY in topics:
        compilation.entries[POLICY_KEY] = Compiled(compile_policy(zone).SerializeToString() or None, POLICY)
    for prefix, kind, encode, compile_some in (
        (CERTIFICATE, edge_pb2.CERTIFICATE, bytes.fromhex, _certificates),
        (CERTIFIED_NAME, edge_pb2.CERTIFIED_NAME, to_wire, _names),
        (ISSUED, edge_pb2.ISSUED, bytes.fromhex, _issued),
    ):
        touched = {topic.removeprefix(prefix) for topic in topics if topic.startswith(prefix)}
        if touched or compilation.is_complete:
            found = compile_some(zone, None if compilation.is_complete else touched, quick)
            for name in touched | found.keys():
                value = found[name].SerializeToString() if name in found else None
                compilation.entries[bytes([kind]) + encode(name)] = Compiled(value, prefix + name)


def _certificates(zone: Zone, key_ids: Wanted, quick: bool) -> Mapping[str, Message]:
    sources: list[QuerySet[Any]] = [
        CustomCertificate.objects.all(),
        ManagedCertificate.objects.filter(pack__isnull=False),
        IssuedPullCertificate.objects.all(),
        UploadedPullCertificate.objects.all(),
    ]
    found: dict[str, Message] = {}
    for source in sources:
        rows = source.filter(zone=zone).select_related("key")
        if key_ids is not None:
            if not (missing := key_ids - found.keys()):
                break
            rows = rows.filter(key__in=list(map(UUID, missing)))
        found |= {row.key_id.hex: _certificate(row) for row in _read(rows, QUICK_CERTIFICATES, quick)}
    return found


def _certificate(row: KeyedCertificate) -> edge_pb2.Certificate:
    key = reveal_key(row.key).private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption())
    chain = [certificate.public_bytes(Encoding.DER) for certificate in row.certificates]
    return edge_pb2.Certificate(chain=chain, private_key=seal(row.zone_id, key))


def _names(zone: Zone, hosts: Wanted, quick: bool) -> Mapping[str, Message]:
    return certified_names(zone, hosts)


def _issued(zone: Zone, fingerprints: Wanted, quick: bool) -> Mapping[str, Message]:
    found: dict[str, Message] = {}
    for model, purpose in ((OriginCertificate, edge_pb2.Issued.ORIGIN), (ClientCertificate, edge_pb2.Issued.CLIENT)):
        rows = model.objects.filter(zone=zone, revoked_on=None).values_list("fingerprint", flat=True)
        if fingerprints is not None:
            rows = rows.filter(fingerprint__in=fingerprints)
        found |= dict.fromkeys(_read(rows, QUICK_LIMIT, quick), edge_pb2.Issued(purpose=purpose))
    return found


def _read(rows: QuerySet[Any, Any], quick_limit: int, quick: bool) -> list[Any]:
    found = list(rows[: quick_limit + 1] if quick else rows)
    if quick and len(found) > quick_limit:
        raise TooSlow
    return found
