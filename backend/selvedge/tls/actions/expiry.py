"""Warning a zone's members, by mail, of certificates that are running out. Each stage is mailed once."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from selvedge.accounts.permissions import Permission
from selvedge.api import sql
from selvedge.changes.kinds import kind_of
from selvedge.mail.actions import queue_mail
from selvedge.organizations.models import Membership
from selvedge.organizations.roles import Assignment, roles_of
from selvedge.tls.coverage import covers
from selvedge.tls.describing import subject_of
from selvedge.tls.models import (
    CustomCertificate,
    ManagedCertificate,
    OriginCertificate,
    Setback,
    UploadedPullCertificate,
)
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


def warn_of_expiries() -> None:
    now = timezone.now()
    soon = (now - STALE, now + STAGES[0][0])
    failing = ManagedCertificate.objects.filter(expires_on__range=soon, pack__setbacks__isnull=False)
    for zone in Zone.objects.filter(id__in=failing.values("zone_id")):
        warn_of_failing_renewals(zone)
    for model, advice in _ADVICE.items():
        for row in model._default_manager.filter(expires_on__range=soon, zone__is_served=True).select_related("zone"):
            if not (isinstance(row, OriginCertificate) and row.revoked_on):
                leaf = row.certificate if isinstance(row, OriginCertificate) else row.certificates[0]
                what = f"the {kind_of(model).nouns[0]} for {row.hosts[0] if row.hosts else subject_of(leaf)}"
                _warn(row.zone, row.id, leaf.not_valid_before_utc, row.expires_on, what, advice)


def warn_of_failing_renewals(zone: Zone) -> None:
    """One mail speaks for all of a zone's managed certificates."""
    if not (at_risk := list(_at_risk(zone))):
        return
    setback, first = min(at_risk, key=lambda pair: pair[1].expires_on)
    problems = sorted({setback.problem for setback, _ in at_risk})[:MAX_LISTED]
    advice = "\n\n".join(["We keep trying to renew it, but so far in vain:", *problems])
    _warn(zone, zone.id, first.valid_from, first.expires_on, f"the certificate for {setback.host}", advice)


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
def _warn(zone: Zone, subject_id: UUID, start: datetime, end: datetime, what: str, advice: str) -> None:
    left = end - timezone.now()
    stage = sum(left <= min(time, (end - start) * part) for time, part in STAGES)
    if not stage or left < -STALE or not sql.run(_CLAIM, subject_id, end, stage):
        return
    verb = "expired" if stage == len(STAGES) else "expires"
    news = f"In the zone {zone.name}, {what} {verb} on {end:%Y-%m-%d at %H:%M} UTC."
    body = MAIL.format(news=news, advice=advice, url=settings.PUBLIC_URL)
    for recipient in _recipients(zone):
        queue_mail(recipient, f"A certificate of {zone.name} {verb} on {end:%Y-%m-%d}", body)


def _recipients(zone: Zone) -> Iterator[str]:
    """The members who can do something about it."""
    roles = roles_of(zone.organization_id)
    able = {role.id for role in roles.values() if Permission.TLS_WRITE in role.permissions}
    members = Membership.objects.filter(organization_id=zone.organization_id, is_operator_visit=False)
    for member in members.select_related("user"):
        held = map(Assignment.from_json, member.assignments)
        is_able = any(role_id in able and (zone_ids is None or zone.id in zone_ids) for role_id, zone_ids in held)
        if member.user and is_able and not member.has_ended:
            yield member.user.email
