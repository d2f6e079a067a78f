"""`rotate_keys`, ticket seeds and sealing, with this process standing in for the workers."""

from datetime import timedelta
from uuid import uuid4

import psycopg
import pytest
from cryptography.exceptions import InvalidTag
from cryptography.fernet import InvalidToken
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.models import F

from selvedge.accounts.actions.factors import begin_totp
from selvedge.accounts.models import Ticket
from selvedge.changes.encryption import KeyFile, cipher_of, decrypt, wrapping_keys
from selvedge.changes.models import Secret
from selvedge.changes.scopes import PLATFORM
from selvedge.contract import edge_pb2
from selvedge.fleet.models import Entry
from selvedge.mail.actions import queue_mail
from selvedge.mail.models import OutgoingMail
from selvedge.tls.actions import sealing, ticket_seeds, wrapping
from selvedge.tls.management.commands import rotate_keys
from selvedge.tls.models import TicketSeed
from selvedge_workers import tasks
from selvedge_workers.compile import platform
from selvedge_workers.compile.sealing import seal
from selvedge_workers.publishing import publish

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def _workers(monkeypatch, settings, tmp_path):
    settings.WRAPPING_KEY_FILE = tmp_path / "wrapping.key"
    monkeypatch.setattr(rotate_keys, "wake_on_commit", lambda _, secret_id, queue: tasks.try_wrapping_key(secret_id))
    monkeypatch.setattr(rotate_keys, "sleep", lambda _: publish(PLATFORM.id, quick=False))
    ticket_seeds.rotate_ticket_seeds()
    publish(PLATFORM.id, quick=False)


def unseal(scope_id, sealed):
    keys = {key_id.bytes: secret for key_id, secret in sealing.sealing_keys().items()}
    return AESGCM(keys[sealed.key_id]).decrypt(sealed.nonce, sealed.ciphertext, scope_id.bytes)


def published_seeds():
    publish(PLATFORM.id, quick=False)
    entry = edge_pb2.PlatformTls.FromString(Entry.objects.get(key=platform.PLATFORM_TLS_KEY).value)
    return [unseal(PLATFORM.id, seed.secret) for seed in entry.ticket_seeds]


def all_ciphertext():
    return [
        *Secret.objects.values_list("ciphertext", flat=True),
        *OutgoingMail.objects.values_list("body", flat=True),
        *(ticket.details["seed"].encode() for ticket in Ticket.objects.filter(details__has_key="seed")),
    ]


def opened_by(key):
    def opens(ciphertext):
        try:
            return bool(cipher_of(key).decrypt(ciphertext))
        except InvalidToken:
            return False

    return sum(map(opens, all_ciphertext()))


def test_after_a_rotation_all_reads_as_before_and_the_old_keys_open_nothing(owner, monkeypatch):
    monkeypatch.setattr(wrapping, "BATCH", 2)
    secret, enrolment, seeds = Secret.keep("a seed"), begin_totp(owner.user), published_seeds()
    queue_mail("guest@example.test", "Hello", "a link")
    for _ in range(2):  # from SELVEDGE_SECRET_KEY to the file, and within the file
        old_key, old_sealing_keys = wrapping_keys()[0], sealing.sealing_keys()
        assert opened_by(old_key) == len(all_ciphertext())
        call_command("rotate_keys")
        assert (opened_by(old_key), KeyFile.read().others) == (0, [])
        assert not set(old_sealing_keys.values()) & set(sealing.sealing_keys().values())
        assert {"a link", enrolment.seed} <= set(map(decrypt, all_ciphertext()))
        assert (secret.reveal(), published_seeds()) == ("a seed", seeds)


@pytest.mark.parametrize(
    ("module", "step"),
    [(wrapping, "adopt_key"), (wrapping, "encrypt"), (sealing, "reseal"), (wrapping, "forget_other_keys")],
    ids=lambda value: value if isinstance(value, str) else "before",
)
def test_an_interrupted_rotation_loses_nothing_and_the_next_completes_it(monkeypatch, module, step):
    def interrupt(*_):
        raise KeyboardInterrupt

    call_command("rotate_keys")
    old_key, seeds = wrapping_keys()[0], published_seeds()
    with monkeypatch.context() as patch:
        patch.setattr(module, step, interrupt)
        with pytest.raises(KeyboardInterrupt):
            call_command("rotate_keys")
    assert published_seeds() == seeds
    assert all(map(decrypt, all_ciphertext()))
    call_command("rotate_keys")
    assert (opened_by(old_key), KeyFile.read().others, len(sealing.sealing_keys())) == (0, [], 1)
    assert published_seeds() == seeds


def test_a_secret_that_is_committed_late_is_not_left_under_the_old_key():
    call_command("rotate_keys")
    late = Secret(ciphertext=cipher_of(wrapping_keys()[0]).encrypt(b"late"))
    with psycopg.connect(connection.connection.info.dsn) as writer:
        writer.execute("INSERT INTO changes_secret (id, ciphertext) VALUES (%s, %s)", (late.id, late.ciphertext))
        with pytest.raises(CommandError, match=f"process {writer.info.backend_pid} keeps a transaction open"):
            call_command("rotate_keys", "--patience=0")
    call_command("rotate_keys")
    assert Secret.objects.get(id=late.id).reveal() == "late"


def test_a_key_that_no_worker_has_encrypts_nothing(monkeypatch):
    monkeypatch.setattr(rotate_keys, "wake_on_commit", lambda *_, queue: None)
    old_key = wrapping_keys()[0]
    with pytest.raises(CommandError, match="No worker has the new key"):
        call_command("rotate_keys", "--patience=0")
    assert (wrapping_keys()[0], opened_by(old_key)) == (old_key, len(all_ciphertext()))


def test_a_key_file_that_the_workers_could_not_read_is_never_put_in_their_way(monkeypatch, tmp_path):
    found = []
    monkeypatch.setattr(rotate_keys, "wake_on_commit", lambda *_, queue: found.append(KeyFile.read()))
    with pytest.raises(CommandError, match="No worker has the new key"):
        call_command("rotate_keys", "--patience=0")
    assert (found[0], list(tmp_path.iterdir())) == (KeyFile(), [])


def test_a_rotation_that_lacks_the_present_key_changes_nothing(settings):
    call_command("rotate_keys")
    before = all_ciphertext()
    settings.WRAPPING_KEY_FILE.unlink()
    with pytest.raises(CommandError, match="opens the database's secrets"):
        call_command("rotate_keys", "--patience=0")
    assert (all_ciphertext(), settings.WRAPPING_KEY_FILE.exists()) == (before, False)


def test_a_restored_backup_moves_to_a_new_key_with_the_help_of_its_own(settings):
    call_command("rotate_keys")
    of_the_backup, seeds = KeyFile.read().present, published_seeds()
    settings.WRAPPING_KEY_FILE.write_text('{"present": "a later key"}')
    settings.SECRET_KEY_FALLBACKS = [of_the_backup]
    call_command("rotate_keys")
    settings.SECRET_KEY_FALLBACKS = []
    assert published_seeds() == seeds


def test_without_a_key_file_the_secrets_move_to_a_new_secret_key(settings, capsys):
    old_key, seeds = settings.SECRET_KEY, published_seeds()
    settings.WRAPPING_KEY_FILE, settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = None, "a new one", [old_key]
    call_command("rotate_keys")
    assert "SELVEDGE_OLD_SECRET_KEYS" in capsys.readouterr().out
    settings.SECRET_KEY_FALLBACKS = []
    assert (opened_by(old_key), published_seeds()) == (0, seeds)


def test_an_empty_key_file_counts_as_none_and_a_damaged_one_is_named(settings):
    settings.WRAPPING_KEY_FILE.write_text("\n")
    assert wrapping_keys() == [settings.SECRET_KEY]
    settings.WRAPPING_KEY_FILE.write_text("a bare key")
    with pytest.raises(ImproperlyConfigured, match="SELVEDGE_WRAPPING_KEY_FILE"):
        call_command("rotate_keys")
    assert settings.WRAPPING_KEY_FILE.read_text() == "a bare key"


def test_a_secret_that_no_key_opens_is_reported_and_left_alone(capsys):
    lost = Secret.objects.create(ciphertext=cipher_of("a lost key").encrypt(b"lost"))
    call_command("rotate_keys")
    assert "no known key opens" in capsys.readouterr().err
    assert Secret.objects.get(id=lost.id).ciphertext == lost.ciphertext


def test_a_scope_that_does_not_compile_keeps_its_sealing_key_and_is_named(monkeypatch):
    old_key, seeds = wrapping_keys()[0], published_seeds()
    with monkeypatch.context() as broken:
        broken.setattr("selvedge.fleet.roster.every_address", lambda: ["no address"])
        with pytest.raises(CommandError, match=PLATFORM.id.hex):
            call_command("rotate_keys")
        assert (opened_by(old_key), len(sealing.sealing_keys()), published_seeds()) == (0, 2, seeds)
    assert published_seeds() == seeds
    tasks.reseal()
    assert len(sealing.sealing_keys()) == 1


def test_a_sealed_value_opens_only_in_its_own_scope():
    scope_id = uuid4()
    sealed = seal(scope_id, b"a key")
    assert unseal(scope_id, sealed) == b"a key"
    assert len({sealed.nonce, seal(scope_id, b"another").nonce, seal(uuid4(), b"a key").nonce}) == 3
    with pytest.raises(InvalidTag):
        unseal(uuid4(), sealed)


def test_each_day_brings_a_ticket_seed_ahead_of_time_and_erases_an_old_one():
    def a_day_later():
        TicketSeed.objects.update(not_before=F("not_before") - timedelta(days=1))
        assert ticket_seeds.ticket_seeds_are_due()
        for _ in range(2):
            tasks.rotate_ticket_seeds()
        return published_seeds()

    first, second, third = published_seeds(), a_day_later(), a_day_later()
    assert (second[:2], third[:2], len(third)) == (first, second[1:], 3)
    assert first[0].hex() not in map(decrypt, all_ciphertext())
    ticket_seeds.replace_ticket_seeds()
    assert not set(published_seeds()) & set(third)
