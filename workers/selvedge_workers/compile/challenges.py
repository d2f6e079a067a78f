"""Our answers to a certificate authority's challenges."""

from collections import defaultdict
from collections.abc import Iterable, Set

from selvedge.api import sql
from selvedge.contract import edge_pb2
from selvedge.dns.names import to_wire
from selvedge.tls.dcv import challenge_name
from selvedge.tls.models import Challenge, ValidationMethod
from selvedge.tls.topics import CHALLENGES
from selvedge.zones.models import Zone
from selvedge_workers.compile.entries import Compilation, Compiled

_OF_ZONE = """
    SELECT host, method, token, answer FROM tls_challenge
    JOIN tls_acmeorder ON tls_acmeorder.id = order_id WHERE zone_id = %s
"""
_STORED = "SELECT key FROM fleet_entry WHERE scope_id = %s AND key > %s AND key < %s AND value IS NOT NULL"


def compile_challenges(zone: Zone, topics: Set[str], compilation: Compilation) -> None:
    if not compilation.is_complete:
        if CHALLENGES not in topics:
            return
        stored = sql.run(_STORED, zone.id, bytes([edge_pb2.DNS_CHALLENGE]), bytes([edge_pb2.HTTP_CHALLENGE + 1]))
        compilation.entries.update((key, Compiled(None, CHALLENGES)) for (key,) in stored)
    texts = []
    for host, method, token, answer in sql.run(_OF_ZONE, zone.id):
        if method == ValidationMethod.TXT:
            texts.append((challenge_name(host), answer))
        else:
            value = edge_pb2.HttpChallenge(key_authorization=answer).SerializeToString()
            compilation.entries[bytes([edge_pb2.HTTP_CHALLENGE]) + token.encode()] = Compiled(value, CHALLENGES)
    for key, entry in _dns_challenges(texts).items():
        compilation.entries[key] = Compiled(entry.SerializeToString(), CHALLENGES)


def delegated_challenges() -> dict[bytes, edge_pb2.DnsChallenge]:
    """For the platform zone."""
    return _dns_challenges(Challenge.objects.exclude(delegated_to="").values_list("delegated_to", "answer"))


def _dns_challenges(texts: Iterable[tuple[str, str]]) -> dict[bytes, edge_pb2.DnsChallenge]:
    """A name and the wildcard below it are validated at one name, and each needs its own value there."""
    by_name = defaultdict(set)
    for name, text in texts:
        by_name[name].add(text)
    return {
        bytes([edge_pb2.DNS_CHALLENGE]) + to_wire(name): edge_pb2.DnsChallenge(values=sorted(values))
        for name, values in by_name.items()
    }
