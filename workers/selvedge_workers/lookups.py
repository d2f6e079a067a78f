"""Keeps the addresses of flattened CNAMEs' outside targets fresh."""

import asyncio
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from ipaddress import ip_address
from typing import NamedTuple
from uuid import UUID

from django.db import OperationalError, transaction
from django.utils import timezone

from selvedge.api import sql
from selvedge.changes.actors import SYSTEM
from selvedge.changes.recording import changing
from selvedge.changes.scopes import ScopeKind, ScopeRef
from selvedge.dns.aliases import MAX_CHAIN, follow_name
from selvedge.dns.reading import ZoneRecords
from selvedge.fleet.models import Entry, Lookup
from selvedge.fleet.roster import answered_addresses
from selvedge.outbound.resolver import Answer, NoAnswer, resolve
from selvedge.zones.models import Status, Zone
from selvedge_workers.compile.dns import lookup_topic

MIN_TTL, MAX_TTL = 10, 3600
HOSTED_TTL = 30
MAX_ADDRESSES_OF_A_FAMILY = 32
BATCH = 200
CLAIM_TIME = timedelta(seconds=30)


class Addresses(NamedTuple):
    addresses: list[str]
    ttl: int
    # The IP version for which the resolver had no answer, if it had one for the other.
    unknown_version: int | None = None


def create(scope_id: UUID, names: Collection[str]) -> None:
    """Resolves the first batch now, so that a receipt means an answer. Any more are left to `refresh_due`."""
    now = timezone.now()
    found = _resolve_all(sorted(names)[:BATCH])
    rows = [Lookup(scope_id=scope_id, name=name, due_on=now) for name in names]
    for row in rows:
        if outcome := found.get(row.name):
            row.addresses, row.ttl = outcome.addresses, outcome.ttl
            row.due_on = now + timedelta(seconds=outcome.ttl)
    Lookup.objects.bulk_create(rows, ignore_conflicts=True, batch_size=1000)


def refresh_due() -> None:
    with transaction.atomic():
        now = timezone.now()
        due = list(
            Lookup.objects.filter(due_on__lte=now).order_by("due_on").select_for_update(skip_locked=True)[:BATCH]
        )
        Lookup.objects.filter(id__in=[lookup.id for lookup in due]).update(due_on=now + CLAIM_TIME)
    needed = [lookup for lookup in due if _keep_if_needed(lookup)]
    found = _resolve_all({lookup.name for lookup in needed})
    for lookup in needed:
        _store(lookup, found.get(lookup.name))


@contextmanager
def unless_busy() -> Iterator[None]:
    """Gives up on a zone that is locked for long, as by an import. The claim ends, and it is tried again."""
    with suppress(OperationalError), transaction.atomic():
        sql.run("SET LOCAL lock_timeout = '200ms'")
        yield


def _keep_if_needed(lookup: Lookup) -> bool:
    topic = lookup_topic(lookup.name)
    if Entry.objects.filter(scope_id=lookup.scope_id, depends_on__overlap=[topic]).exists():
        return True
    with unless_busy(), changing(ScopeRef(ScopeKind.ZONE, lookup.scope_id), actor=SYSTEM) as change:
        lookup.delete()
        change.touch(topic)  # in case a publication that uses it is under way
    return False


def _store(lookup: Lookup, outcome: Addresses | None) -> None:
    """Without an answer the last addresses stay, as they are likelier to work than none."""
    row = Lookup.objects.filter(id=lookup.id)
    if outcome and outcome.unknown_version:
        kept = [text for text in lookup.addresses or () if ip_address(text).version == outcome.unknown_version]
        outcome = outcome._replace(addresses=sorted(outcome.addresses + kept))
    due_on = timezone.now() + timedelta(seconds=outcome.ttl if outcome else MIN_TTL)
    # A caching resolver counts the TTL down, so only a longer one is news.
    if outcome is None or (outcome.addresses == lookup.addresses and outcome.ttl <= lookup.ttl):
        row.update(due_on=due_on)
        return
    with unless_busy(), changing(ScopeRef(ScopeKind.ZONE, lookup.scope_id), actor=SYSTEM) as change:
        row.update(addresses=outcome.addresses, ttl=outcome.ttl, due_on=due_on)
        change.touch(lookup_topic(lookup.name))


def _resolve_all(names: Collection[str]) -> dict[str, Addresses]:
    """Leaves out the names that got no answer."""
    ends = {name: _follow_through_our_zones(name) for name in names}
    found = {name: end for name, end in ends.items() if isinstance(end, Addresses)}

    async def ask(name: str, target: str) -> None:
        with suppress(NoAnswer):
            found[name] = await _ask_resolver(target)

    async def ask_all() -> None:
        await asyncio.gather(*(ask(name, end) for name, end in ends.items() if isinstance(end, str)))

    asyncio.run(ask_all())
    return found


def _follow_through_our_zones(name: str) -> Addresses | str:
    """The addresses, or the name at which the chain leaves the platform. A resolver may not know our zones yet."""
    for _ in range(MAX_CHAIN):
        zone = Zone.objects.filter(status=Status.ACTIVE).nearest_at_or_above(name)
        if zone is None or zone.has_dns_elsewhere:
            return name
        chain = follow_name(ZoneRecords(zone), name)
        if chain.proxied and not (zone.paused and all(claim.serves_http for claim in chain.claims)):
            return Addresses(answered_addresses(), HOSTED_TTL)
        if chain.claims:
            return name  # only the edges know its answer
        if chain.outside is None:
            return Addresses(sorted(str(ip_address(record.rdata)) for record in chain.addresses), HOSTED_TTL)
        if chain.outside == name:
            return name  # delegated away
        name = chain.outside
    return Addresses([], HOSTED_TTL)


async def _ask_resolver(name: str) -> Addresses:
    """Some name servers fail on AAAA, which must not cost a name its A records."""
    answers: dict[int, Answer] = {}

    async def ask(version: int, record_type: str) -> None:
        with suppress(NoAnswer):
            answers[version] = await resolve(name, record_type)

    await asyncio.gather(ask(4, "A"), ask(6, "AAAA"))
    ttls = [answer.ttl for answer in answers.values() if answer.records]
    unknown = {4, 6} - answers.keys()
    if unknown and not ttls:
        raise NoAnswer(name)
    addresses = sorted(
        address
        for answer in answers.values()
        for address in sorted(record.to_text() for record in answer.records)[:MAX_ADDRESSES_OF_A_FAMILY]
    )
    ttl = min(ttls) if ttls else answers[4].ttl
    return Addresses(addresses, min(max(ttl, MIN_TTL), MAX_TTL), min(unknown, default=None))
