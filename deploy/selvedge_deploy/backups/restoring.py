"""Putting a backup in the database's place, and making it fit to be sent to edges that have moved on since."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from django.conf import settings
from django.core.management import call_command
from django.db.migrations.loader import MigrationLoader
from django.db.models import Q
from django.utils import timezone

from selvedge.changes.actors import SYSTEM
from selvedge.changes.recording import changing
from selvedge.changes.scopes import EVERYTHING
from selvedge.dnssec.models import Signing
from selvedge.dnssec.timing import REFRESH_AFTER
from selvedge.fleet.actions import find_edge
from selvedge.joining.actions.revoking import revoke
from selvedge.tls.actions.wrapping import rewrap
from selvedge.tls.models import ManagedCertificate
from selvedge_deploy.backups.archive import NEWER, Backup
from selvedge_deploy.backups.database import Database
from selvedge_deploy.backups.saving import can_open
from selvedge_deploy.errors import StackError
from selvedge_workers.dnssec.refresh import begin_round
from selvedge_workers.publishing import publish


@dataclass
class Restore:
    """Making one refuses what can be foreseen, and changes nothing."""

    backup: Backup
    revoked_edges: Collection[str]
    may_replace: bool

    def __post_init__(self) -> None:
        name, manifest = self.backup.name, self.backup.manifest
        if not set(manifest.migrations) <= set(map(".".join, MigrationLoader(None).disk_migrations)):
            raise StackError(f"{name} {NEWER}")
        if manifest.platform_zone != settings.PLATFORM_ZONE:
            raise StackError(
                f"{name} is of the platform zone {manifest.platform_zone}, on which its delegations depend. "
                f"Here it is {settings.PLATFORM_ZONE}."
            )
        if unknown := sorted(set(self.revoked_edges) - set(manifest.edges)):
            raise StackError(f"{name} has no edge called {unknown[0]}.")
        settings.SECRET_KEY_FALLBACKS = [*settings.SECRET_KEY_FALLBACKS, *self.backup.keys.wrapping_keys]
        if not can_open(manifest.samples):
            raise StackError(
                f"No key here opens the secrets in {name}. "
                "Run this again with the wrapping key of its time in SELVEDGE_OLD_SECRET_KEYS."
            )
        self._database = Database()
        if self._database.tables and not self._database.is_ours:
            raise StackError("The database holds another program's tables. Name an empty one.")
        if self._database.tables and not self.may_replace:
            raise StackError("The database is not empty. `selvedge restore --replace` discards what it holds.")

    def load(self) -> None:
        """If it fails, the database is as it was."""
        self._database.refuse_if_in_use()
        with self.backup.dump() as dump:
            self._database.replace_with(dump)

    def settle(self) -> list[str]:
        """Must end before any worker starts. Returns what the operator should know."""
        call_command("migrate", verbosity=0)
        _, unreadable = rewrap()
        for name in set(self.revoked_edges):
            revoke(find_edge(name), actor=SYSTEM)
        _sign_afresh()
        return list(_warnings(unreadable))


def _sign_afresh() -> None:
    """Or the edges would swap good signatures for ones that have expired in the backup."""
    now = timezone.now()
    due = Signing.objects.filter(Q(round_began_on__lte=now - REFRESH_AFTER) | Q(round_cursor__isnull=False))
    for signing in due.select_related("zone"):
        with changing(signing.zone, actor=SYSTEM) as change:
            begin_round(signing)
            signing.due_on = now
            signing.save()
            change.touch(EVERYTHING)
        publish(signing.zone_id, quick=False)


def _warnings(unreadable: int) -> Iterator[str]:
    if unreadable:
        yield f"Secrets that no key opens: {unreadable:,}. Restore again with their key in SELVEDGE_OLD_SECRET_KEYS."
    if expired := ManagedCertificate.objects.filter(pack__isnull=False, expires_on__lte=timezone.now()).count():
        yield f"Certificates that have expired: {expired:,}. Visitors see those until the workers have new ones."
