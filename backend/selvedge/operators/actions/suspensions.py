"""A suspended zone compiles to its SOA and NS alone. The columns are unrecorded, so no undo or restore reaches them."""

from collections.abc import Iterable
from contextlib import suppress
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet

from selvedge.accounts.permissions import Permission
from selvedge.api.errors import Invalid, NotFound
from selvedge.changes.actors import Actor
from selvedge.changes.kinds import find
from selvedge.changes.recording import OpenChange, changing
from selvedge.changes.scopes import EVERYTHING
from selvedge.mail.actions import queue_mail
from selvedge.operators.actions.recording import operating_on
from selvedge.organizations.models import OWN_HOSTS_ID, Organization
from selvedge.organizations.recipients import emails_of_members_who_may
from selvedge.tls.models import CoverageReview
from selvedge.zones.models import Zone

MAX_REASON = 500

SUSPENDED = """The operator of {url} has suspended {subject}, for this reason:

{reason}

Until that is lifted, the edges answer for none of its names and pass on none of its traffic. Nothing has been deleted,
and you can still read and edit its settings. Only the operator can lift a suspension.
"""
LIFTED = "The operator of {url} has lifted the suspension of {subject}.\n"
MOST_NAMED = 20


def hosted_zones() -> QuerySet[Zone]:
    return Zone.objects.exclude(organization=OWN_HOSTS_ID).select_related("organization")


def find_hosted_zone(zone_id: UUID) -> Zone:
    return find(hosted_zones(), zone_id)


def suspend(subject: Zone | Organization, reason: str, *, actor: Actor) -> None:
    if not 0 < len(reason := " ".join(reason.split())) <= MAX_REASON:
        raise Invalid(f"Give the members a reason, of at most {MAX_REASON} characters.", pointer="/reason")
    _set(subject, reason, actor)


def lift(subject: Zone | Organization, *, actor: Actor) -> None:
    """A zone's own suspension and its organization's are lifted apart."""
    _set(subject, "", actor)


def _set(subject: Zone | Organization, reason: str, actor: Actor) -> None:
    with operating_on(subject, actor=actor) as change:
        if subject.suspended_for == reason:
            return
        subject.suspended_for = reason
        if isinstance(subject, Zone):
            subject.save(update_fields=["suspended_for"])
            _republish(change, subject)
            readers = emails_of_members_who_may(Permission.ZONE_WRITE, subject.organization_id, subject.id)
        else:
            # Waits for zones that are being added, and lets no more in.
            Organization.objects.select_for_update().get(id=subject.id)
            subject.save(update_fields=["suspended_for"])
            _follow_organization(subject, actor)
            readers = emails_of_members_who_may(Permission.ORGANIZATION_WRITE, subject.id, subject.id)
        _record(change, subject, subject.name, reason)
        _mail(readers, subject)


def _follow_organization(organization: Organization, actor: Actor) -> None:
    """Each zone gets a change of its own, and so a receipt."""
    for zone in organization.zones.order_by("id"):
        with suppress(NotFound), changing(zone, actor=actor) as change:  # it may just have been deleted or moved
            _republish(change, zone)
            _record(change, zone, organization.name, organization.suspended_for)


def _republish(change: OpenChange, zone: Zone) -> None:
    change.touch(EVERYTHING)
    # Wakes the renewals, which rest during a suspension.
    CoverageReview.objects.create(zone_id=zone.id)


def _record(change: OpenChange, row: Zone | Organization, name: str, reason: str) -> None:
    change.overrule_gates()
    if reason:
        change.happened("suspend", row, f"Suspended {name}", name=row.name, reason=reason)
    else:
        change.happened("lift_suspension", row, f"Lifted the suspension of {name}", name=row.name)


def _mail(recipients: Iterable[str], subject: Zone | Organization) -> None:
    name = f"{'the zone' if isinstance(subject, Zone) else 'the organization'} {subject.name}"
    if reason := subject.suspended_for:
        heading, body = f"Suspended: {name}", SUSPENDED.format(url=settings.PUBLIC_URL, subject=name, reason=reason)
    else:
        heading = f"Suspension lifted: {name}"
        body = LIFTED.format(url=settings.PUBLIC_URL, subject=name) + _what_still_holds(subject)
    for recipient in recipients:
        queue_mail(recipient, heading, body)


def _what_still_holds(subject: Zone | Organization) -> str:
    if isinstance(subject, Zone):
        return "\nIts organization is still suspended, so it is not served yet.\n" if subject.suspension else ""
    held = list(subject.zones.exclude(suspended_for="").order_by("name").values_list("name", flat=True))
    names = ", ".join(held[:MOST_NAMED]) + (" and more" if len(held) > MOST_NAMED else "")
    return f"\nThese zones still have a suspension of their own: {names}.\n" if held else ""
