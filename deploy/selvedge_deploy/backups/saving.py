"""Making a backup, beside a running control plane."""

from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from zipfile import ZipFile

from cryptography.fernet import InvalidToken
from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from selvedge.api import sql
from selvedge.changes.encryption import decrypt, wrapping_keys
from selvedge.changes.scopes import PLATFORM
from selvedge.tls.actions.wrapping import no_rotation
from selvedge_deploy.backups import archive
from selvedge_deploy.backups.database import Database
from selvedge_deploy.errors import StackError

# Plain SQL here, so that a database can be saved before it is migrated.
_SAMPLES = """
    SELECT convert_from(ciphertext, 'UTF8') FROM changes_secret
    WHERE id IN (SELECT secret_id FROM tls_sealingkey UNION SELECT key_id FROM tls_authority WHERE owner_id = %s)
"""


def save(into: ZipFile, files: dict[str, str], *, with_keys: bool) -> archive.Manifest:
    database = Database()
    if not database.is_ours:
        raise StackError("The database holds nothing of Selvedge's.")
    with no_rotation(), transaction.atomic():
        sql.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET LOCAL idle_in_transaction_session_timeout = 0")
        [(snapshot,)] = sql.run("SELECT pg_export_snapshot()")
        manifest = _manifest(with_keys)
        if with_keys and not can_open(manifest.samples):
            raise StackError(
                "The keys that this command has do not open the database's secrets. "
                "Give it the workers' SELVEDGE_SECRET_KEY and SELVEDGE_WRAPPING_KEY_FILE."
            )
        archive.write_parts(into, manifest, archive.Keys(wrapping_keys(), files), partial(database.dump, snapshot))
    return manifest


def can_open(samples: Sequence[str]) -> bool:
    try:
        for sample in samples:
            decrypt(sample.encode())
    except InvalidToken:
        return False
    return True


def _manifest(has_keys: bool) -> archive.Manifest:
    return archive.Manifest(
        format=archive.FORMAT,
        version=version("selvedge"),
        made_on=f"{timezone.now():%Y-%m-%d %H:%M:%S} UTC",
        platform_zone=settings.PLATFORM_ZONE,
        preview_domain=settings.PREVIEW_DOMAIN.name if settings.PREVIEW_DOMAIN else "",
        has_keys=has_keys,
        zones=sql.run("SELECT count(*) FROM zones_zone")[0][0],
        edges=[name for (name,) in sql.run("SELECT name FROM fleet_edge ORDER BY name")],
        migrations=sorted(map(".".join, MigrationRecorder(connection).applied_migrations())),
        samples=[sample for (sample,) in sql.run(_SAMPLES, PLATFORM.id)],
    )
