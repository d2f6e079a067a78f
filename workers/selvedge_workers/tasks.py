"""The tasks, under the names by which the backend wakes them."""

from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from selvedge.accounts.actions.sign_ins import forget_expired_sign_ins
from selvedge.fleet.models import Lookup
from selvedge.organizations.actions.members import remove_ended_memberships
from selvedge.zones.models import Zone
from selvedge_workers import lookups, mailing, proof, publishing
from selvedge_workers.celery import app

# The next sweep sends another message, so an old one that is still queued can go.
EXPIRY_SECONDS = 10
MAX_SWEPT = 500
CHECKS_PER_SWEEP = 4
MAILS_PER_SWEEP = 20
CHECK_TIME = timedelta(minutes=2)


@app.task(name="publish")
def publish(scope_id: str) -> None:
    try:
        publishing.publish(UUID(scope_id), quick=True)
    except publishing.NeedsLookups as needed:
        look_up_and_publish.apply_async((scope_id, sorted(needed.names)), expires=EXPIRY_SECONDS)
    except publishing.TooSlow:
        publish_slowly.apply_async((scope_id,), expires=EXPIRY_SECONDS)


@app.task(name="look_up_and_publish")
def look_up_and_publish(scope_id: str, names: list[str]) -> None:
    lookups.create(UUID(scope_id), names)
    publish.apply_async((scope_id,), expires=EXPIRY_SECONDS)


@app.task(name="publish_slowly")
def publish_slowly(scope_id: str) -> None:
    publishing.publish(UUID(scope_id), quick=False)


@app.task(name="check_zone")
def check_zone(zone_id: str) -> None:
    # Moving the due time claims the check, and has it repeated if this worker dies.
    now = timezone.now()
    if Zone.objects.filter(id=zone_id, check_due_on__lte=now).update(check_due_on=now + CHECK_TIME):
        proof.check(UUID(zone_id))


@app.task(name="refresh_lookups")
def refresh_lookups() -> None:
    lookups.refresh_due()


@app.task(name="send_mail")
def send_mail(mail_id: str) -> None:
    mailing.deliver(UUID(mail_id))


@app.task(name="sweep")
def sweep() -> None:
    """Finds what is due, whether by the clock or because a message was lost."""
    now = timezone.now()
    for scope_id in publishing.overdue_scopes(MAX_SWEPT):
        publish.apply_async((scope_id.hex,), expires=EXPIRY_SECONDS)
    due_zones = Zone.objects.filter(check_due_on__lte=now).order_by("check_due_on")
    for zone_id in due_zones.values_list("id", flat=True)[:CHECKS_PER_SWEEP]:
        check_zone.apply_async((zone_id.hex,), expires=EXPIRY_SECONDS)
    if Lookup.objects.filter(due_on__lte=now).exists():
        refresh_lookups.apply_async(expires=EXPIRY_SECONDS)
    for mail_id in mailing.due_mail(MAILS_PER_SWEEP):
        send_mail.apply_async((mail_id.hex,), expires=EXPIRY_SECONDS)


@app.task(name="tidy")
def tidy() -> None:
    publishing.forget_removed_entries()
    mailing.forget_old_mail()
    forget_expired_sign_ins()
    remove_ended_memberships()
