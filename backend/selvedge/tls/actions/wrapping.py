"""The steps of replacing the wrapping key. After any of them, every process can read every secret."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

from cryptography.fernet import InvalidToken, MultiFernet
from django.conf import settings

from selvedge.accounts.models import Ticket
from selvedge.api import sql
from selvedge.api.errors import Invalid
from selvedge.changes.encryption import KeyFile, cipher_of, decrypt, encrypt, wrapping_keys
from selvedge.changes.models import Secret
from selvedge.mail.models import OutgoingMail
from selvedge.tls.files import write_private

BATCH = 500
_LOCK = int.from_bytes(b"wrapping", signed=True)


class _Column(NamedTuple):
    """Where ciphertext is stored, in SQL."""

    table: str
    key: str
    value: str
    assignment: str


_COLUMNS = (
    _Column(Secret._meta.db_table, "id", "ciphertext", "ciphertext = %s"),
    _Column(OutgoingMail._meta.db_table, "id", "body", "body = %s"),
    _Column(
        Ticket._meta.db_table,
        "digest",
        "convert_to(details ->> 'seed', 'UTF8')",
        "details = details || jsonb_build_object('seed', convert_from(%s, 'UTF8'))",
    ),
)

_OPEN_TRANSACTIONS = """
    SELECT virtualtransaction, pid FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'virtualxid' AND granted AND pid <> pg_backend_pid()
      AND datname = current_database() AND usename IS NOT NULL
"""


@contextmanager
def sole_rotation() -> Iterator[None]:
    if not sql.run("SELECT pg_try_advisory_lock(%s)", _LOCK)[0][0]:
        raise Invalid("Another rotation is running, or a backup.")
    try:
        yield
    finally:
        sql.run("SELECT pg_advisory_unlock(%s)", _LOCK)


@contextmanager
def no_rotation() -> Iterator[None]:
    """Waits for one that is running."""
    sql.run("SELECT pg_advisory_lock_shared(%s)", _LOCK)
    try:
        yield
    finally:
        sql.run("SELECT pg_advisory_unlock_shared(%s)", _LOCK)


@contextmanager
def rehearsal(key_file: Path) -> Iterator[str]:
    """A key in a file like the key file. If the workers could not read that one, they could read no secret at all."""
    key = secrets.token_urlsafe(32)
    _write(_stand_in_for(key_file), key, key_file)
    try:
        yield key
    finally:
        _stand_in_for(key_file).unlink(missing_ok=True)


def propose_key() -> str:
    """A key that every process can read with, and none yet writes with. Without a key file, the operator chose it."""
    if not settings.WRAPPING_KEY_FILE:
        return wrapping_keys()[0]
    file, key = KeyFile.read(), secrets.token_urlsafe(32)
    _save(replace(file, others=[*file.others, key]))
    return key


def adopt_key(key: str) -> None:
    file = KeyFile.read()
    _save(KeyFile(key, [other for other in (file.present, *file.others) if other and other != key]))


def forget_other_keys() -> None:
    _save(KeyFile(KeyFile.read().present))


@contextmanager
def trial_of(key: str) -> Iterator[UUID]:
    """A secret that `pass_trial` deletes, in a process that has the key."""
    trial = Secret.objects.create(ciphertext=cipher_of(key).encrypt(b"trial"))
    try:
        yield trial.id
    finally:
        Secret.objects.filter(id=trial.id).delete()


def pass_trial(secret_id: UUID) -> None:
    keys = wrapping_keys()
    if settings.WRAPPING_KEY_FILE:
        with suppress(OSError):
            keys.append(_stand_in_for(settings.WRAPPING_KEY_FILE).read_text().strip())
    with suppress(InvalidToken, Secret.DoesNotExist):
        trial = Secret.objects.get(id=secret_id)
        if MultiFernet(map(cipher_of, keys)).decrypt(bytes(trial.ciphertext)) == b"trial":
            trial.delete()


def open_transactions() -> dict[str, int]:
    """With the id of each one's process. One may yet store, or still see, what an older key encrypted."""
    return dict(sql.run(_OPEN_TRANSACTIONS))


def rewrap() -> tuple[int, int]:
    """Encrypts under the present key what is not. Returns how many that were, and how many no key opens."""
    present, rewrapped, unreadable = cipher_of(wrapping_keys()[0]), 0, 0
    for column in _COLUMNS:
        for row_key, ciphertext in _rows_of(column):
            with suppress(InvalidToken):
                present.decrypt(ciphertext)
                continue
            try:
                renewed = encrypt(decrypt(ciphertext))
            except InvalidToken:
                unreadable += 1
                continue
            unchanged = f"{column.key} = %s AND {column.value} = %s"
            sql.run(f"UPDATE {column.table} SET {column.assignment} WHERE {unchanged}", renewed, row_key, ciphertext)
            rewrapped += 1
    return rewrapped, unreadable


def _rows_of(column: _Column) -> Iterator[tuple[object, bytes]]:
    query = f"SELECT {column.key}, {column.value} FROM {column.table} WHERE {column.value} <> ''"
    rows = sql.run(f"{query} ORDER BY 1 LIMIT %s", BATCH)
    while rows:
        yield from rows
        rows = sql.run(f"{query} AND {column.key} > %s ORDER BY 1 LIMIT %s", rows[-1][0], BATCH)


def _save(file: KeyFile) -> None:
    if path := settings.WRAPPING_KEY_FILE:
        _write(path, json.dumps(asdict(file)), path)


def _stand_in_for(key_file: Path) -> Path:
    return key_file.with_name(f"{key_file.name}.trial")


def _write(path: Path, line: str, key_file: Path) -> None:
    try:
        write_private(path, f"{line}\n".encode(), owned_like=key_file if key_file.exists() else key_file.parent)
    except OSError as error:
        raise Invalid(f"{key_file} cannot be replaced: {error.strerror}.") from None
