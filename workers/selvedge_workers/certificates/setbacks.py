"""Noting why a host has no certificate, and when to try again."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone

from selvedge.tls.actions.expiry import warn_of_failing_renewals, worth_a_warning
from selvedge.tls.actions.packs import request_review
from selvedge.tls.coverage import is_wildcard
from selvedge.tls.models import CertificatePack, Setback
from selvedge_workers.certificates.store import changing_pack

# Tripled each time, which stays within the five failed validations an hour that Let's Encrypt allows.
FIRST_PAUSE, LONGEST_PAUSE = timedelta(minutes=1), timedelta(hours=6)
FIRST_LOOK, RAREST_LOOK = timedelta(seconds=10), timedelta(hours=1)


class Problem(NamedTuple):
    words: str
    # Whether to validate by HTTP next. None leaves that as it was.
    falls_back_to_http: bool | None = None


def note_obstacles(pack: CertificatePack, problems: Mapping[str, Problem], until: datetime | None = None) -> None:
    """We saw these ourselves. The pause grows even if `until` is near, or all who wait for it would wake each time."""
    now = timezone.now()
    setbacks = _updated(pack, problems)
    for setback in setbacks:
        setback.retry_on = max(now + min(max((now - setback.since) / 10, FIRST_LOOK), RAREST_LOOK), until or now)
    _save(pack, setbacks)


def note_failures(pack: CertificatePack, problems: Mapping[str, Problem], until: datetime | None = None) -> datetime:
    """`until` is the CA's Retry-After. Returns when the last of them is tried again."""
    now = timezone.now()
    setbacks = _updated(pack, problems)
    for setback in setbacks:
        pause = min(FIRST_PAUSE * 3 ** min(setback.failures, 10), LONGEST_PAUSE)
        if not setback.failures and setback.falls_back_to_http and not is_wildcard(setback.host):
            pause = timedelta()
        setback.failures += 1
        setback.retry_on = max(now + pause, until or now)
    _save(pack, setbacks, held_until=until)
    return max((setback.retry_on for setback in setbacks), default=now + FIRST_PAUSE)


def _updated(pack: CertificatePack, problems: Mapping[str, Problem]) -> list[Setback]:
    known = {setback.host: setback for setback in pack.setbacks.all()}
    setbacks = [known.get(host) or Setback(pack=pack, host=host, since=timezone.now()) for host in problems]
    for setback, problem in zip(setbacks, problems.values(), strict=True):
        setback.problem, setback.directory = problem.words, settings.ACME_DIRECTORY
        if problem.falls_back_to_http is not None:
            setback.falls_back_to_http = problem.falls_back_to_http
    return setbacks


def _save(pack: CertificatePack, setbacks: list[Setback], held_until: datetime | None = None) -> None:
    with changing_pack(pack):
        for setback in setbacks:
            setback.save()
        if held_until:
            pack.held_until = held_until
            pack.save(update_fields=["held_until"])
        if any(setback.falls_back_to_http and is_wildcard(setback.host) for setback in setbacks):
            request_review(pack.zone_id, [])
        if pack.certificates.filter(expires_on__range=worth_a_warning()).exists():
            warn_of_failing_renewals(pack.zone)
