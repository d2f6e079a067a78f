from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from io import StringIO
from threading import Barrier

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client
from django.utils import timezone

from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Edit
from selvedge.fleet.models import Edge
from selvedge.joining.models import EdgeInvitation
from selvedge.operators.actions.operators import promote
from selvedge.tls.actions.edges import key_digest
from tests.support.api import Api
from tests.support.certificates import ec_key

INVITATIONS = "/operator/edge_invitations"


@pytest.fixture
def operator(owner):
    promote(owner.user, actor=SYSTEM)
    return owner


def machine(address="127.0.0.1"):
    return Api(Client(REMOTE_ADDR=address, enforce_csrf_checks=True))


def application(token, key, **more):
    request = x509.CertificateSigningRequestBuilder().subject_name(x509.Name([])).sign(key, hashes.SHA256())
    encoded = b64encode(request.public_bytes(Encoding.DER)).decode()
    return {"token": token, "request": encoded, "control_address": "0.0.0.0:8020", **more}


def invite(operator, name="ams-1", **more):
    return operator.call("POST", INVITATIONS, {"name": name, **more})["token"]


def test_a_token_makes_one_key_an_edge_which_may_then_correct_its_addresses(operator):
    group = operator.call("POST", "/operator/edge_groups", {"name": "europe", "public_addresses": ["198.51.100.1"]})
    token, key = invite(operator, group_id=group["id"]), ec_key()
    assert token not in str([*Edit.objects.values(), *EdgeInvitation.objects.values()])
    assert "No edge has joined" in machine().refusal("POST", "/joining/status", {"token": token})["message"]

    admitted = machine("::1").call("POST", "/joining", application(token, key))
    assert x509.load_pem_x509_certificate(admitted["certificate"].encode()).public_key() == key.public_key()
    assert (admitted["public_addresses"], admitted["group_addresses"]) == (["::1"], ["198.51.100.1"])
    assert Edge.objects.get().control_address == "[::1]:8020"
    assert operator.get(INVITATIONS) == []

    assert "spent" in machine().refusal("POST", "/joining", application(token, ec_key()), status=403)["message"]
    better = {"control_address": "ams-1.test:9000", "public_addresses": ["198.51.100.7"]}
    machine().call("POST", "/joining", application(token, key, **better))
    assert list(Edge.objects.values(*better, "key_digest")) == [better | {"key_digest": key_digest(key.public_key())}]

    def problem(**state):
        Edge.objects.update(**state)
        return machine().call("POST", "/joining/status", {"token": token})["problem"]

    assert "No push worker" in problem()
    said = problem(lease_ends_on=timezone.now() + timedelta(hours=1), link_problem="it did not answer in time")
    assert "it did not answer in time. Open TCP port 9000 of ams-1.test" in said
    assert problem(link_is_up=True) == ""


def test_a_refusal_names_its_cause_and_does_not_spend_the_token(operator, settings):
    token, key = invite(operator), ec_key()
    settings.LOCAL_STACK = False
    good = application(token, key, public_addresses=["198.51.100.7"])
    forged = good["request"][:-12] + good["request"][-8:-4] + good["request"][-12:-8] + good["request"][-4:]
    for changed, cause in [
        ({"public_addresses": []}, "sees this machine at 10.1.2.3"),
        ({"public_addresses": ["0.0.0.0"]}, "cannot reach 0.0.0.0"),
        ({"control_address": "nowhere"}, "HOST:PORT"),
        ({"request": "AAAA"}, "no certificate request"),
        ({"request": forged}, "not signed with its own key"),
        ({"request": application(token, ec.generate_private_key(ec.SECP256K1()))["request"]}, "neither ECDSA"),
    ]:
        assert cause in machine("10.1.2.3").refusal("POST", "/joining", good | changed)["message"]
    assert not Edge.objects.exists()
    machine().call("POST", "/joining", good)


def test_a_token_ends_when_it_expires_or_is_replaced_or_withdrawn(operator):
    replaced, withdrawn = invite(operator), invite(operator)
    operator.call("DELETE", f"{INVITATIONS}/{operator.get(INVITATIONS)[0]['id']}")
    call_command("invite_edge", "ams-2", stdout=(printed := StringIO()), stderr=StringIO())
    assert "No edge" in machine().refusal("POST", "/joining/status", {"token": printed.getvalue()})["message"]
    EdgeInvitation.objects.update(expires_on=timezone.now())
    for token in (replaced, withdrawn, printed.getvalue()):
        machine().refusal("POST", "/joining", application(token, ec_key()), status=403)


def test_a_name_and_a_key_join_once_and_a_revoked_key_never_again(operator):
    token, key = invite(operator), ec_key()
    machine().call("POST", "/joining", application(token, key))
    assert "revoke it first" in operator.refusal("POST", INVITATIONS, {"name": "ams-1"})["message"]
    second = application(invite(operator, "ams-2"), key)
    assert "belongs to the edge ams-1" in machine().refusal("POST", "/joining", second)["message"]

    call_command("revoke_edge", "ams-1", stdout=StringIO())
    assert [(gone["name"], gone["remedies"]) for gone in operator.get("/operator/edge_revocations")] == [("ams-1", [])]
    machine().refusal("POST", "/joining", application(token, key), status=403)
    assert "was revoked with ams-1" in machine().refusal("POST", "/joining", second)["message"]
    machine().call("POST", "/joining", application(invite(operator), ec_key()))


def test_a_revoked_key_cannot_come_back_by_hand(operator, tmp_path):
    def enrol(*more):
        call_command("add_edge", "ams-1", "--control", "127.0.0.1:1", "--public", "127.0.0.1", stdout=StringIO())
        call_command("certify_edge", "ams-1", "--out", tmp_path, *more, stdout=StringIO())
        return Edge.objects.get().key_digest

    revoked = enrol()
    call_command("revoke_edge", "ams-1", stdout=StringIO())
    with pytest.raises(CommandError, match="was revoked"):
        enrol("--public-key", tmp_path / "ams-1.pem")
    assert revoked != enrol() == enrol(), "the folder's key is replaced, once"


@pytest.mark.django_db(transaction=True)
def test_of_several_machines_with_one_token_one_joins(operator):
    token, barrier = invite(operator), Barrier(4)

    def join(body):
        barrier.wait()
        try:
            return machine().send("POST", "/joining", body).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        assert sorted(threads.map(join, [application(token, ec_key()) for _ in range(4)])) == [200, 403, 403, 403]
