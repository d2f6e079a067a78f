"""Warning a zone's members, by mail, of certificates that are running out. Each stage is mailed once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID, uuid5

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from selvedge.accounts.models import User
from selvedge.accounts.permissions import Permission
from selvedge.api import sql
from selvedge.changes.kinds import kind_of
from selvedge.mail.actions import queue_mail
from selvedge.organizations.models import OWN_HOSTS_ID
from selvedge.organizations.recipients import emails_of_members_who_may
from selvedge.tls.coverage import covers
from selvedge.tls.describing import subject_of
from selvedge.tls.models import (
    CustomCertificate,
    ManagedCertificate,
    OriginCertificate,
    Setback,
    UploadedPullCertificate,
)
from selvedge.tls.reliance import is_relied_on
from selvedge.zones.models import Zone

# A stage begins with this much time left or, for a short-lived certificate, with this part of its life.
STAGES = ((timedelta(days=30), 1 / 4), (timedelta(days=7), 1 / 8), (timedelta(days=1), 1 / 24), (timedelta(), 0))
# What expired longer ago is no news.
STALE = timedelta(days=7)
MAX_LISTED = 10

MAIL = """{news}

{advice}

{url}
"""
_ADVICE: dict[type[CustomCertificate | UploadedPullCertificate | OriginCertificate], str] = {
    CustomCertificate: "Upload its successor, or delete it. Once it has expired, visitors get another that covers their"
    " host, if there is one.",
    UploadedPullCertificate: "Upload its successor, or delete it. An origin that checks it will refuse the edges.",
    OriginCertificate: "Install a new one on the origin, and revoke this one. In the SSL mode strict, visitors get an"
    " error from an origin whose certificate has expired.",
}
_CLAIM = """
    INSERT INTO tls_expirywarning AS last (subject_id, expires_on, stage) VALUES (%s, %s, %s)
    ON CONFLICT (subject_id) DO UPDATE SET expires_on = excluded.expires_on, stage = excluded.stage
    WHERE last.stage < excluded.stage OR excluded.expires_on > last.expires_on + interval '1 day' RETURNING 1
"""


class Ending(NamedTuple):
    subject_id: UUID
    start: datetime
    end: datetime
    what: str
    advice: str
    is_for_visitors: bool = True

    @property
    def stage(self) -> int:
        left = self.end - timezone.now()
        return sum(left <= min(time, (self.end - self.start) * part) for time, part in STAGES)

    @property
    def verb(self) -> str:
        return "expired" if self.end <= timezone.now() else "expires"

    def news(self, zone: Zone) -> str:
        return f"In the zone {zone.name}, {self.what} {self.verb} on {self.end:%Y-%m-%d at %H:%M} UTC."


def worth_a_warning() -> tuple[datetime, datetime]:
    """The earliest and the latest expiry."""
    now = timezone.now()
    return now - STALE, now + STAGES[0][0]


def warn_of_expiries() -> None:
    failing = ManagedCertificate.objects.filter(expires_on__range=worth_a_warning(), pack__setbacks__isnull=False)
    for zone in Zone.objects.filter(id__in=failing.values("zone_id")):
        warn_of_failing_renewals(zone)
    by_zone = defaultdict(list)
    for zone, ending in _renewed_by_members(Q(expires_on__range=worth_a_warning())):
        by_zone[zone].append(ending)
    for zone, endings in by_zone.items():
        _warn(zone, endings)


def warn_of_failing_renewals(zone: Zone) -> None:
    _warn(zone, _failing_renewals(zone))


def warned_by_mail(zone: Zone) -> Iterator[str]:
    if zone.organization_id == OWN_HOSTS_ID:
        return iter(User.objects.filter(is_operator=True).values_list("email", flat=True))
    return emails_of_members_who_may(Permission.TLS_WRITE, zone.organization_id, zone.id)


def endings_in(zones: QuerySet[Zone]) -> Iterator[tuple[Zone, Ending]]:
    """All that are near or past. One speaks for a zone's managed certificates, under the zone's id."""
    near = Q(zone__in=zones, expires_on__lte=worth_a_warning()[1])
    yield from _renewed_by_members(near)
    failing = ManagedCertificate.objects.filter(near, pack__setbacks__isnull=False)
    for zone in Zone.objects.filter(id__in=failing.values("zone_id")):
        for ending in _failing_renewals(zone)[:1]:
            yield zone, ending._replace(subject_id=zone.id)


def _renewed_by_members(condition: Q) -> Iterator[tuple[Zone, Ending]]:
    for model, advice in _ADVICE.items():
        for row in model._default_manager.filter(condition, zone__is_served=True).select_related("zone").iterator():
            if is_relied_on(row):
                leaf = row.certificate if isinstance(row, OriginCertificate) else row.certificates[0]
                what = f"the {kind_of(model).nouns[0]} for {row.hosts[0] if row.hosts else subject_of(leaf)}"
                span = leaf.not_valid_before_utc, row.expires_on
                yield row.zone, Ending(row.id, *span, what, advice, is_for_visitors=model is CustomCertificate)


def _failing_renewals(zone: Zone) -> list[Ending]:
    """Two speak for all of a zone's managed certificates: the last that has expired, and the next to."""
    now, at_risk = timezone.now(), sorted(_at_risk(zone), key=lambda pair: pair[1].expires_on)
    problems = sorted({setback.problem for setback, _ in at_risk})[:MAX_LISTED]
    advice = "\n\n".join(["We keep trying to renew it, but so far in vain:", *problems])
    expired = sum(certificate.expires_on <= now for _, certificate in at_risk)
    return [
        Ending(uuid5(zone.id, role), each.valid_from, each.expires_on, f"the certificate for {setback.host}", advice)
        for role, pairs in (("last", at_risk[:expired][-1:]), ("next", at_risk[expired:][:1]))
        for setback, each in pairs
    ]


def _at_risk(zone: Zone) -> Iterator[tuple[Setback, ManagedCertificate]]:
    """Each failing host, with the certificate on whose end some of its visitors are left without."""
    for pack in zone.packs.filter(setbacks__isnull=False).distinct().prefetch_related("setbacks", "certificates"):
        for setback in pack.setbacks.all():
            for is_rsa in (False, True):
                held = (one for one in pack.certificates.all() if one.is_rsa == is_rsa)
                covering = [one for one in held if covers(one.hosts, setback.host)]
                if covering:
                    yield setback, max(covering, key=lambda certificate: certificate.expires_on)


@transaction.atomic
def _warn(zone: Zone, endings: Iterable[Ending]) -> None:
    """In one mail, however many they are."""
    if not (due := sorted(filter(_claim, endings), key=lambda ending: ending.end)):
        return
    news = [each.news(zone) for each in due]
    if due[MAX_LISTED:]:
        news[MAX_LISTED:] = [f"It is the same with {len(due) - MAX_LISTED:,} more."]
    advice = "\n\n".join(dict.fromkeys(ending.advice for ending in due))
    body = MAIL.format(news="\n".join(news), advice=advice, url=settings.PUBLIC_URL)
    for recipient in warned_by_mail(zone):
        queue_mail(recipient, f"A certificate of {zone.name} {due[0].verb} on {due[0].end:%Y-%m-%d}", body)


def _claim(ending: Ending) -> bool:
    """Whether it has reached a stage that nobody has mailed."""
    stage, is_news = ending.stage, ending.end >= timezone.now() - STALE
    return bool(stage and is_news and sql.run(_CLAIM, ending.subject_id, ending.end, stage))
