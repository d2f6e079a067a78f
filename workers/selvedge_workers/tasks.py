"""The tasks, under the names by which the backend wakes them."""

from datetime import timedelta
from uuid import UUID

from celery import signals
from django.utils import timezone

from selvedge.accounts.actions.sign_ins import forget_expired_sign_ins
from selvedge.alerts import rounds
from selvedge.alerts.incidents import forget_old_alerts
from selvedge.analytics import top_lists
from selvedge.analytics.retention import forget_old_counts
from selvedge.analytics.scrubbing import scrub_due
from selvedge.api.tasks import CERTIFICATE_QUEUE, SLOW_QUEUE
from selvedge.approvals.actions.proposals import close_expired_proposals
from selvedge.firewall.actions import challenge_keys
from selvedge.fleet.actions import refresh_platform
from selvedge.fleet.background import unclaimed_messages
from selvedge.fleet.models import Lookup
from selvedge.marketplace.installs import withdrawal
from selvedge.organizations.actions.members import remove_ended_memberships
from selvedge.packets.retention import forget_old_reports
from selvedge.rollouts.actions import stages
from selvedge.tls.actions import sealing, ticket_seeds, wrapping
from selvedge.tls.actions.expiry import warn_of_expiries
from selvedge.tls.actions.issued import forget_expired_certificates
from selvedge.tls.actions.origin_pulls import renew_due_pull_certificates
from selvedge.tls.actions.tidying import erase_orphaned_authorities
from selvedge.tls.models import SealingKey
from selvedge.vitals.notices import mail_crashes
from selvedge.vitals.retention import forget_old_vitals
from selvedge.zones.models import Zone
from selvedge_workers import lookups, mailing, moves, proof, publishing
from selvedge_workers.alerts.due import organizations_with_due_alerts
from selvedge_workers.alerts.mails import mail_due_alerts
from selvedge_workers.alerts.webhooks import post_due_alerts
from selvedge_workers.celery import SWEEP_SECONDS, app
from selvedge_workers.certificates import leftovers, schedule
from selvedge_workers.collect import pruning
from selvedge_workers.compile.marketplace import forget_retired_files
from selvedge_workers.dnssec import upkeep
from selvedge_workers.managed import refreshing

# The next sweep sends another message, so an old one that is still queued can go.
EXPIRY_SECONDS = 10
MAX_SWEPT = 500
MAX_UNCLAIMED = 1000
CHECKS_PER_SWEEP = 4
CERTIFIED_PER_SWEEP = 10
MAILS_PER_SWEEP = 20
MOVES_PER_SWEEP = 20
SIGNED_ZONES_PER_SWEEP = 10
WITHDRAWALS_PER_SWEEP = 200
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


@app.task(name="withdraw_apps")
def withdraw_apps() -> None:
    for zone_id in withdrawal.zones_to_clear(WITHDRAWALS_PER_SWEEP):
        withdraw_from_zone.apply_async((zone_id.hex,), expires=SWEEP_SECONDS)


@app.task(name="withdraw_from_zone")
def withdraw_from_zone(zone_id: str) -> None:
    withdrawal.clear_zone(UUID(zone_id))


@app.task(name="check_zone")
def check_zone(zone_id: str) -> None:
    # Moving the due time claims the check, and has it repeated if this worker dies.
    now = timezone.now()
    if Zone.objects.filter(id=zone_id, check_due_on__lte=now).update(check_due_on=now + CHECK_TIME):
        proof.check(UUID(zone_id))


@app.task(name="advance_move")
def advance_move(zone_id: str) -> None:
    moves.advance(UUID(zone_id))


@app.task(name="tend_signing")
def tend_signing(zone_id: str) -> None:
    upkeep.tend(UUID(zone_id))


@app.task(name="refresh_lookups")
def refresh_lookups() -> None:
    lookups.refresh_due()


@app.task(name="send_mail")
def send_mail(mail_id: str) -> None:
    mailing.deliver(UUID(mail_id))


@app.task(name="watch")
def watch() -> None:
    rounds.make_round(rounds.URGENT)
    for organization_id in organizations_with_due_alerts():
        send_alerts.apply_async((organization_id.hex,), expires=EXPIRY_SECONDS)
    mail_crashes()


@app.task(name="watch_unhurriedly")
def watch_unhurriedly() -> None:
    rounds.make_round(rounds.UNHURRIED)


@app.task(name="send_alerts")
def send_alerts(organization_id: str) -> None:
    mail_due_alerts(UUID(organization_id))
    post_due_alerts(UUID(organization_id))


@app.task(name="rotate_ticket_seeds")
def rotate_ticket_seeds() -> None:
    ticket_seeds.rotate_ticket_seeds()


@app.task(name="rotate_challenge_keys")
def rotate_challenge_keys() -> None:
    challenge_keys.rotate_challenge_keys()


@app.task(name="refresh_managed_sets")
def refresh_managed_sets() -> None:
    refreshing.refresh_managed_sets()


@app.task(name="advance_rollouts")
def advance_rollouts() -> None:
    stages.advance_rollouts()


@app.task(name="prune_logbooks")
def prune_logbooks() -> None:
    pruning.prune_due()


@app.task(name="tend_analytics")
def tend_analytics() -> None:
    top_lists.fold_fresh()
    scrub_due()


@app.task(name="reseal")
def reseal() -> None:
    sealing.reseal()


@app.task(name="try_wrapping_key")
def try_wrapping_key(secret_id: str) -> None:
    wrapping.pass_trial(UUID(secret_id))


@app.task(name="certify")
def certify(zone_id: str) -> None:
    if (due_on := schedule.certify(UUID(zone_id))) and due_on < timezone.now() + timedelta(seconds=SWEEP_SECONDS):
        certify.apply_async((zone_id,), eta=due_on, expires=EXPIRY_SECONDS)


@app.task(name="clear_orphans")
def clear_orphans() -> None:
    leftovers.clear_orphans()


@app.task(name="revoke_certificates")
def revoke_certificates() -> None:
    leftovers.revoke_due()


@app.task(name="audit_certificates")
def audit_certificates() -> None:
    schedule.catch_up()
    warn_of_expiries()
    leftovers.forget_old_records()


@signals.worker_ready.connect
def _catch_up_on_start(**_: object) -> None:
    """An upgrade or a new setting comes with a restart, and should not wait for the hour."""
    if CERTIFICATE_QUEUE in app.amqp.queues.consume_from:
        audit_certificates.apply_async()
    if SLOW_QUEUE in app.amqp.queues.consume_from:
        refresh_managed_sets.apply_async()


@app.task(name="sweep")
def sweep() -> None:
    """Finds what is due, whether by the clock or because a message was lost."""
    now = timezone.now()
    for scope_id in publishing.overdue_scopes(MAX_SWEPT):
        publish.apply_async((scope_id.hex,), expires=EXPIRY_SECONDS)
    if publishing.lacks_roster():
        refresh_platform()
    withdraw_apps()
    due_zones = Zone.objects.filter(check_due_on__lte=now).order_by("check_due_on")
    for zone_id in due_zones.values_list("id", flat=True)[:CHECKS_PER_SWEEP]:
        check_zone.apply_async((zone_id.hex,), expires=EXPIRY_SECONDS)
    for zone_id in moves.with_news(MOVES_PER_SWEEP):
        advance_move.apply_async((zone_id.hex,), expires=EXPIRY_SECONDS)
    for zone_id in upkeep.due_zones(SIGNED_ZONES_PER_SWEEP):
        tend_signing.apply_async((zone_id.hex,), expires=EXPIRY_SECONDS)
    if Lookup.objects.filter(due_on__lte=now).exists():
        refresh_lookups.apply_async(expires=EXPIRY_SECONDS)
    if stages.has_open_rollouts():
        advance_rollouts.apply_async(expires=SWEEP_SECONDS)
    if ticket_seeds.ticket_seeds_are_due():
        rotate_ticket_seeds.apply_async(expires=EXPIRY_SECONDS)
    if challenge_keys.challenge_keys_are_due():
        rotate_challenge_keys.apply_async(expires=EXPIRY_SECONDS)
    if SealingKey.objects.filter(due_on__lte=now).exists():
        reseal.apply_async(expires=EXPIRY_SECONDS)
    if pruning.due_logbooks().exists():
        prune_logbooks.apply_async(expires=EXPIRY_SECONDS)
    for mail_id in mailing.due_mail(MAILS_PER_SWEEP):
        send_mail.apply_async((mail_id.hex,), expires=EXPIRY_SECONDS)
    # Only a worker discards expired messages, and after an upgrade this queue may long be without one.
    if unclaimed_messages(CERTIFICATE_QUEUE) < MAX_UNCLAIMED:
        _sweep_certificates()


def _sweep_certificates() -> None:
    for zone_id in schedule.due_zones(CERTIFIED_PER_SWEEP):
        certify.apply_async((zone_id.hex,), expires=EXPIRY_SECONDS)
    if leftovers.has_orphans():
        clear_orphans.apply_async(expires=EXPIRY_SECONDS)
    if leftovers.due_revocations().exists():
        revoke_certificates.apply_async(expires=EXPIRY_SECONDS)


@app.task(name="tidy")
def tidy() -> None:
    publishing.forget_removed_entries()
    forget_retired_files()
    forget_old_alerts()
    mailing.forget_old_mail()
    forget_old_reports()
    forget_old_vitals()
    forget_old_counts()
    forget_expired_sign_ins()
    remove_ended_memberships()
    close_expired_proposals()
    renew_due_pull_certificates()
    forget_expired_certificates()
    erase_orphaned_authorities()
