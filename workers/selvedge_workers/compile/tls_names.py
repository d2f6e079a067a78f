"""CertifiedName entries: for each host, the certificates that name it, best first."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime
from itertools import groupby
from typing import NamedTuple
from uuid import UUID

from selvedge.contract import edge_pb2
from selvedge.tls.models import CustomCertificate, ManagedCertificate, PackType
from selvedge.tls.models.custom import MAX_PRIORITY
from selvedge.zones.models import Zone

# Ranks are compared across entries, a host's with its wildcard's. Custom certificates have those below these.
PACK_RANKS = {PackType.ADVANCED.value: MAX_PRIORITY + 1, PackType.UNIVERSAL.value: MAX_PRIORITY + 2}
# With one more, for three sources and two types of key, this stays within the 32 that an edge takes.
BEST_OF_A_SORT = 4


class _Offer(NamedTuple):
    key_id: UUID
    hosts: list[str]
    is_rsa: bool
    expires_on: datetime
    created_on: datetime
    rank: int

    @property
    def sort(self) -> tuple[int, bool]:
        return max(self.rank, MAX_PRIORITY), self.is_rsa

    @property
    def order(self) -> tuple[int, bool, float, UUID]:
        return self.rank, self.is_rsa, -self.created_on.timestamp(), self.key_id


def certified_names(zone: Zone, hosts: Collection[str] | None) -> dict[str, edge_pb2.CertifiedName]:
    """Those of `hosts` that have a certificate, or all."""
    by_host = defaultdict(list)
    for offer in sorted(_offers(zone, hosts), key=lambda offer: offer.order):
        for host in offer.hosts:
            if hosts is None or host in hosts:
                by_host[host].append(offer)
    return {host: edge_pb2.CertifiedName(candidates=map(_candidate, _few(each))) for host, each in by_host.items()}


def _offers(zone: Zone, hosts: Collection[str] | None) -> Iterator[_Offer]:
    wanted = {"zone": zone} if hosts is None else {"zone": zone, "hosts__overlap": list(hosts)}
    columns = _Offer._fields[:-1]
    for *facts, priority in CustomCertificate.objects.filter(**wanted).values_list(*columns, "priority"):
        yield _Offer._make((*facts, MAX_PRIORITY - priority))
    managed = ManagedCertificate.objects.filter(**wanted, pack__isnull=False)
    for *facts, pack_type in managed.values_list(*columns, "pack__type"):
        yield _Offer._make((*facts, PACK_RANKS[pack_type]))


def _few(offers: list[_Offer]) -> list[_Offer]:
    """Of each sort the best, and the one that lasts longest, so that no number of others leaves a client without."""
    kept = {}
    for _, group in groupby(sorted(offers, key=lambda offer: offer.sort), key=lambda offer: offer.sort):
        alike = list(group)
        for offer in (*alike[:BEST_OF_A_SORT], max(alike, key=lambda offer: offer.expires_on)):
            kept[offer.key_id] = offer
    return sorted(kept.values(), key=lambda offer: offer.order)


def _candidate(offer: _Offer) -> edge_pb2.Candidate:
    not_after = int(offer.expires_on.timestamp())
    return edge_pb2.Candidate(
        certificate_id=offer.key_id.bytes, rank=offer.rank, is_rsa=offer.is_rsa, not_after=not_after
    )
