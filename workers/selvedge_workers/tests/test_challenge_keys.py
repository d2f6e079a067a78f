from datetime import timedelta
from uuid import UUID

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.db.models import F

from selvedge.changes.models import Secret
from selvedge.changes.scopes import PLATFORM
from selvedge.contract import edge_pb2
from selvedge.firewall.actions import challenge_keys
from selvedge.firewall.models import ChallengeKey
from selvedge.fleet.models import Entry
from selvedge.tls.actions import drill, sealing
from selvedge.tls.keys import new_key
from selvedge_workers import tasks
from selvedge_workers.compile.challenge_keys import CHALLENGE_KEYS_KEY
from selvedge_workers.publishing import publish

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def _first_keys(monkeypatch):
    key = new_key(is_rsa=True)
    monkeypatch.setattr(challenge_keys, "new_key", lambda is_rsa: key)  # RSA keys are slow to make
    tasks.rotate_challenge_keys()


def published():
    publish(PLATFORM.id, quick=False)
    return edge_pb2.ChallengeKeys.FromString(Entry.objects.get(key=CHALLENGE_KEYS_KEY).value).keys


def published_seeds():
    sealed = [key.seed for key in published()]
    keys = sealing.sealing_keys()
    return [AESGCM(keys[UUID(bytes=one.key_id)]).decrypt(one.nonce, one.ciphertext, bytes(16)) for one in sealed]


def let_pass(days):
    ChallengeKey.objects.update(not_before=F("not_before") - timedelta(days=days))
    tasks.rotate_challenge_keys()


def test_a_key_comes_before_it_begins_and_stays_until_its_last_clearance_has_ended():
    first, second = published_seeds()
    secrets = Secret.objects.count()
    let_pass(29)
    assert published_seeds() == [first, second]
    let_pass(1)
    for _ in range(12):
        let_pass(30)
    assert (published_seeds()[0], len(published())) == (first, 15)
    let_pass(30)
    assert (published_seeds()[0], len(published())) == (second, 15)
    assert Secret.objects.count() == secrets + 2 * 13


def test_a_drill_replaces_them_all():
    before = published_seeds()
    drill.begin_drill()
    assert len(set(published_seeds()) - set(before)) == len(published()) == 2


def test_a_sealing_key_stays_until_they_are_sealed_under_its_successor():
    before = published_seeds()
    sealing.new_sealing_key()
    assert sealing.reseal() == [PLATFORM.id]
    published()
    assert (sealing.reseal(), len(sealing.sealing_keys())) == ([], 1)
    assert published_seeds() == before
