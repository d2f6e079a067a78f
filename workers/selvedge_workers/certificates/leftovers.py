"""What outlives a pack: keys to erase, challenges to withdraw, and certificates to revoke."""

from datetime import timedelta

from cryptography import x509
from django.db.models import QuerySet
from django.utils import timezone

from selvedge.changes.actors import SYSTEM
from selvedge.changes.recording import changing
from selvedge.changes.scopes import ScopeKind, ScopeRef
from selvedge.tls.actions.drill import to_revoke
from selvedge.tls.models import AcmeOrder, ExpiryWarning, ManagedCertificate, PlacedOrder, RetiredCertificate
from selvedge.zones.models import Zone
from selvedge_workers.certificates import orders
from selvedge_workers.certificates.ca import Ca
from selvedge_workers.certificates.pacing import SHARE_PERIOD
from selvedge_workers.certificates.refusals import CaError
from selvedge_workers.certificates.store import retire

PER_STEP = 50
CLAIM = timedelta(minutes=1)
PAUSE_AFTER_FAILURE = timedelta(minutes=5)
KEEP_WARNINGS = timedelta(days=30)


def has_orphans() -> bool:
    return ManagedCertificate.objects.filter(pack=None).exists() or AcmeOrder.objects.filter(pack=None).exists()


def clear_orphans() -> None:
    certificates, placed = ManagedCertificate.objects.filter(pack=None), AcmeOrder.objects.filter(pack=None)
    owners = certificates.values_list("zone_id", flat=True).union(placed.values_list("zone_id", flat=True))
    for zone_id in owners[:PER_STEP]:
        with changing(ScopeRef(ScopeKind.ZONE, zone_id), actor=SYSTEM) as change:
            retire(change, list(certificates.filter(zone_id=zone_id)))
            for order in placed.filter(zone_id=zone_id):
                orders.drop(change, order)
            if not Zone.objects.filter(id=zone_id).exists():
                change.topics.clear()  # its entries went with it


def due_revocations() -> QuerySet[RetiredCertificate]:
    return to_revoke().filter(retry_on__lte=timezone.now())


def revoke_due() -> None:
    sessions: dict[str, Ca] = {}
    for retired in due_revocations().order_by("retry_on")[:PER_STEP]:
        row = RetiredCertificate.objects.filter(id=retired.id)
        # Moving the time claims it, and has it repeated if this worker dies.
        if not row.filter(retry_on=retired.retry_on).update(retry_on=timezone.now() + CLAIM):
            continue
        try:
            if retired.directory not in sessions:
                sessions[retired.directory] = Ca(retired.directory)
            sessions[retired.directory].revoke(x509.load_pem_x509_certificate(retired.pem.encode()))
        except CaError as error:
            # If the CA is down or wants us to wait, that goes for the others too.
            failed = row | due_revocations().filter(directory=retired.directory) if error.is_passing else row
            failed.update(problem=error.words, retry_on=error.retry_on or timezone.now() + PAUSE_AFTER_FAILURE)
        else:
            row.delete()


def forget_old_records() -> None:
    now = timezone.now()
    RetiredCertificate.objects.filter(expires_on__lt=now).delete()
    PlacedOrder.objects.filter(placed_on__lt=now - SHARE_PERIOD).delete()
    ExpiryWarning.objects.filter(expires_on__lt=now - KEEP_WARNINGS).delete()
