"""Whose turn it is. A zone takes one short step and queues again, so that a large one holds up no other."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.db.models import Exists, Min, OuterRef, Q
from django.utils import timezone

from selvedge.api import sql
from selvedge.api.errors import NotFound
from selvedge.tls.models import AcmeOrder, CertificatePack, CoverageReview, ManagedCertificate, PackType, Setback
from selvedge.zones.models import Zone
from selvedge_workers.certificates import packs
from selvedge_workers.certificates.planning import review
from selvedge_workers.certificates.setbacks import Problem, note_failures
from selvedge_workers.certificates.store import changing_pack

logger = logging.getLogger(__name__)
_OUR_FAULT = Problem("Something went wrong on our side. The operator's log says what.")


def certify(zone_id: UUID) -> datetime | None:
    """Takes the zone's next step. Returns when to call it again, unless that is another caller's business."""
    has_worked = False
    with _sole_certifier(zone_id) as is_ours:
        if not is_ours:
            return None
        if zone := Zone.objects.filter(id=zone_id).first():
            with suppress(NotFound):  # a member has deleted the zone or the pack meanwhile
                has_worked = review(zone)
                if pack := _next_pack(zone):
                    has_worked = True
                    _advance(zone, pack)
        else:
            CoverageReview.objects.filter(zone_id=zone_id).delete()
    # Whoever found the lock taken has left their review to us.
    if CoverageReview.objects.filter(zone_id=zone_id).exists():
        return timezone.now()
    due_times = CertificatePack.objects.filter(zone_id=zone_id).aggregate(next=Min("due_on"))
    return due_times["next"] if has_worked else None


def due_zones(limit: int) -> list[UUID]:
    """Orders under way come first, or they would time out behind a backlog. While they are many, no more begin."""
    under_way = AcmeOrder.objects.filter(pack__due_on__lte=timezone.now()).order_by("due_on").values("zone_id")
    reviewed = CoverageReview.objects.values("zone_id").annotate(since=Min("id")).order_by("since")
    due = CertificatePack.objects.filter(due_on__lte=timezone.now())
    waiting = due.values("zone_id").annotate(since=Min("due_on")).order_by("since")
    rows = (*under_way[: 2 * limit], *reviewed[:limit], *waiting[:limit])
    return list(dict.fromkeys(row["zone_id"] for row in rows))[: 2 * limit]


def catch_up() -> None:
    """Finds what no change announces: zones from a version without certificates, and a new ACME directory."""
    universal = CertificatePack.objects.filter(zone=OuterRef("id"), type=PackType.UNIVERSAL)
    bare = Zone.objects.filter(~Exists(universal), is_served=True, records__proxied=True).values_list("id", flat=True)
    ours = Q(directory=settings.ACME_DIRECTORY)
    foreign = (
        ManagedCertificate.objects.exclude(ours)
        .values_list("zone_id", flat=True)
        .union(AcmeOrder.objects.exclude(ours).values("zone_id"), Setback.objects.exclude(ours).values("pack__zone_id"))
    )
    asked = set(CoverageReview.objects.filter(names=None).values_list("zone_id", flat=True))
    zone_ids = {*bare.distinct(), *foreign} - asked
    CoverageReview.objects.bulk_create((CoverageReview(zone_id=zone_id) for zone_id in zone_ids), batch_size=1000)


@contextmanager
def _sole_certifier(zone_id: UUID) -> Iterator[bool]:
    """A session's lock, which a crash lets go of. With two numbers for a key, it is never one of the publisher's."""
    key = [int.from_bytes(half, signed=True) for half in (zone_id.bytes[:4], zone_id.bytes[4:8])]
    is_ours = sql.run("SELECT pg_try_advisory_lock(%s::int, %s::int)", *key)[0][0]
    try:
        yield is_ours
    finally:
        if is_ours:
            sql.run("SELECT pg_advisory_unlock(%s::int, %s::int)", *key)


def _validating_pack(zone: Zone) -> CertificatePack | None:
    """A zone validates one order at a time, which bounds the values at one name and the failures in one go."""
    validating = AcmeOrder.objects.filter(zone_id=zone.id, key=None)
    return zone.packs.filter(id__in=validating.values("pack_id")).first()


def _next_pack(zone: Zone) -> CertificatePack | None:
    oldest = zone.packs.filter(due_on__lte=timezone.now()).order_by("due_on").first()
    return oldest and (_validating_pack(zone) or oldest)


def _advance(zone: Zone, pack: CertificatePack) -> None:
    try:
        due_on = packs.advance(pack)
    except (NotFound, OperationalError, InterfaceError):
        raise
    except Exception:
        logger.exception("The certificate pack %s of %s cannot go on", pack.id.hex, zone.name)
        due_on = note_failures(pack, dict.fromkeys(pack.hosts, _OUR_FAULT))
    zone.packs.filter(id=pack.id).update(due_on=due_on)
    if due_on and _validating_pack(zone):
        with changing_pack(pack):
            zone.packs.filter(due_on__lt=due_on).update(due_on=due_on)
