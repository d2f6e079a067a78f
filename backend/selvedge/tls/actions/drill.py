"""Replacing every key that the edges have held. Once a drill has begun, the workers distrust whatever is older."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from selvedge.api.errors import NotFound
from selvedge.tls.actions.edges import reissue_fleet_certificates
from selvedge.tls.actions.origin_pulls import renew_pull_certificate
from selvedge.tls.actions.sealing import new_sealing_key
from selvedge.tls.actions.ticket_seeds import replace_ticket_seeds
from selvedge.tls.models import (
    AcmeAccount,
    AcmeOrder,
    CertificatePack,
    CoverageReview,
    Drill,
    IssuedPullCertificate,
    ManagedCertificate,
    RetiredCertificate,
    Setback,
)

# A pack whose next step is further off than this is waiting after a failure.
SOON = timedelta(seconds=5)

_replacements: list[Callable[[], None]] = []


@dataclass(frozen=True)
class Progress:
    to_reissue: int
    to_revoke: int
    # Whether any of that is under way, rather than waiting after a failure.
    is_moving: bool


def include_in_drills(replace: Callable[[], None]) -> None:
    """For another feature's keys. Call it from that app's `kinds` module."""
    _replacements.append(replace)


def trusted_since() -> datetime:
    latest = Drill.objects.order_by("-started_on").values_list("started_on", flat=True).first()
    return latest or datetime.min.replace(tzinfo=UTC)


def to_reissue() -> QuerySet[ManagedCertificate]:
    return ManagedCertificate.objects.filter(ordered_on__lt=trusted_since(), expires_on__gt=timezone.now())


def to_revoke() -> QuerySet[RetiredCertificate]:
    """A certificate is retired only once the edges have its successor, or no longer need one."""
    return RetiredCertificate.objects.filter(ordered_on__lt=trusted_since(), expires_on__gt=timezone.now())


def unfinished_drill() -> Drill | None:
    latest = Drill.objects.order_by("started_on").last()
    return None if latest is None or latest.finished_on else latest


@transaction.atomic
def begin_drill() -> Drill:
    new_sealing_key()  # first, so that no new key is sealed under one that the edges held
    replace_ticket_seeds()
    for replace in _replacements:
        replace()
    reissue_fleet_certificates()
    drill = Drill.objects.create()
    wake_distrusted_zones()
    return drill


def wake_distrusted_zones() -> None:
    """Also has them try again what has failed."""
    zone_ids = to_reissue().values_list("zone_id", flat=True).distinct()
    reviews = (CoverageReview(zone_id=zone_id, retries=True) for zone_id in zone_ids)
    CoverageReview.objects.bulk_create(reviews, batch_size=1000)


def replace_pull_certificates(drill: Drill) -> int:
    """Returns how many there were."""
    older = list(IssuedPullCertificate.objects.filter(modified_on__lt=drill.started_on).select_related("zone"))
    for certificate in older:
        with suppress(NotFound):
            renew_pull_certificate(certificate.zone, force=True)
    return len(older)


def progress(drill: Drill) -> Progress:
    """Reads in the order in which things move on, so that none is missed between two of the counts."""
    now = timezone.now()
    ordered = AcmeOrder.objects.filter(created_on__lt=drill.started_on, key__isnull=False).count()
    old = to_reissue()
    is_asked = CoverageReview.objects.filter(zone_id__in=old.values("zone_id")).exists()
    is_paused = Exists(Setback.objects.filter(pack=OuterRef("id"), retry_on__gt=now))
    stuck = CertificatePack.objects.filter(is_paused, due_on__gt=now + SOON)
    left, is_reissuing = old.count(), old.exclude(pack__in=stuck).exists()
    retired = to_revoke()
    is_revoking = retired.filter(Q(problem="") | Q(retry_on__lte=now)).exists()
    is_held = AcmeAccount.objects.filter(held_until__gt=now).exists()
    return Progress(ordered + left, retired.count(), is_asked or is_reissuing or is_revoking or is_held)


def finish_drill(drill: Drill) -> None:
    drill.finished_on = timezone.now()
    drill.save(update_fields=["finished_on"])
