import copy
import random
from datetime import timedelta

import pytest
from django.utils import timezone
from webauthn.helpers import base64url_to_bytes, bytes_to_base64url

from selvedge.accounts.ceremonies import relying_party
from selvedge.accounts.models import SecurityKey, Ticket
from selvedge.accounts.tests.support import Browser, SoftKey, trail


@pytest.fixture
def key(owner):
    key = SoftKey()
    Browser().sign_in(owner).add_key(key)
    return key


def test_a_password_alone_gives_no_access_to_a_user_with_a_key(owner, key):
    browser = Browser().sign_in(owner)
    session = browser.get("/session")
    assert (session["user"], session["pending"]["methods"]) == (None, ["security_key", "recovery_code"])
    browser.client.cookies["selvedge_sign_in"] = browser.client.cookies["selvedge_half_sign_in"].value
    assert not browser.has_access
    browser.refusal("POST", "/session/second_factor", {"method": "password", "password": owner.password})
    assert browser.show(key, "second_factor")["factor"] == "security_key"
    assert browser.has_access
    assert trail(owner.user, 1) == [("Signed in with a password and a security key", True)]


def test_a_passkey_signs_in_alone_but_only_with_user_verification(owner, key):
    browser = Browser()
    key.has_pin = False
    refusal = browser.refusal("POST", "/session/passkey", browser.signed(key, "passkey"))
    assert "User verification is required" in refusal["message"]
    key.has_pin = True
    assert browser.show(key, "passkey")["user"]["email"] == owner.user.email


def test_giving_a_found_key_a_pin_does_not_make_it_a_passkey(owner):
    key, finder = SoftKey(has_pin=False), Browser()
    assert not Browser().sign_in(owner).add_key(key)["security_key"]["is_passkey"]
    key.has_pin = True
    assert (
        "only after your password"
        in finder.refusal("POST", "/session/passkey", finder.signed(key, "passkey"))["message"]
    )


def test_a_replayed_answer_is_refused_even_from_a_key_without_a_counter(owner):
    key, browser = SoftKey(counts=False), Browser()
    Browser().sign_in(owner).add_key(key)
    answer = browser.signed(key, "passkey")
    browser.call("POST", "/session/passkey", answer)
    assert "has been used" in Browser().refusal("POST", "/session/passkey", answer)["message"]
    assert Browser().show(key, "passkey")["user"]


def test_a_challenge_expires_and_serves_one_purpose(owner, key):
    browser = Browser().sign_in(owner)
    browser.refusal("POST", "/session/second_factor", browser.signed(key, "passkey"))
    late = browser.signed(key, "passkey")
    Ticket.objects.update(expires_on=timezone.now() - timedelta(seconds=1))
    assert "expired" in browser.refusal("POST", "/session/passkey", late)["message"]
    assert browser.refusal("POST", "/session/second_factor/challenge", status=401)["code"] == 9130


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"origin": "http://localhost:8001"}, "origin"),
        ({"origin": "http://www.demo.localhost:8000"}, "origin"),
        ({"rp_id": "other.test"}, "RP ID"),
    ],
)
def test_an_answer_made_for_another_site_is_refused_and_audited(owner, key, fault, cause):
    browser = Browser().sign_in(owner)
    answer = browser.signed(key, "second_factor", **fault)
    assert cause in browser.refusal("POST", "/session/second_factor", answer)["message"]
    assert trail(owner.user, 1) == [("Failed to sign in with a security key", False)]
    assert not browser.has_access


def test_a_key_is_not_enrolled_from_another_origin_or_twice(owner, stranger, key):
    browser = Browser().sign_in(stranger)
    for credential_key, origin, cause in [(SoftKey(), "https://other.test", "origin"), (key, None, "already")]:
        options = browser.call("POST", "/user/security_keys/challenge")["options"]
        body = {"name": "Mine", "credential": credential_key.create(options, origin)}
        assert cause in browser.refusal("POST", "/user/security_keys", body)["message"]
    assert browser.get("/user/factors")["security_keys"] == []


@pytest.mark.parametrize(("behind", "counts"), [(1, True), (2, True), (2, False)])
def test_a_counter_that_goes_back_is_refused_and_audited(owner, key, behind, counts):
    Browser().show(key, "passkey")
    copied, browser = copy.copy(key), Browser()
    copied.counter, copied.counts = key.counter - behind, counts
    assert "copied" in browser.refusal("POST", "/session/passkey", browser.signed(copied, "passkey"))["message"]
    assert trail(owner.user, 2)[0] == ("Refused the security key Keyring, which may have been copied", False)
    assert Browser().show(key, "passkey")["user"]


def test_a_wrong_signature_raises_no_alarm_about_a_copy(owner, key):
    forged, browser = SoftKey(), Browser()
    forged.id, forged.user_handle = key.id, key.user_handle
    assert "signature" in browser.refusal("POST", "/session/passkey", browser.signed(forged, "passkey"))["message"]
    assert not any("copied" in summary for summary, _ in trail(owner.user, 5))


def test_another_users_key_finishes_no_sign_in(owner, stranger, key):
    theirs = SoftKey()
    their_browser = Browser().sign_in(stranger)
    their_browser.add_key(theirs)
    browser = Browser().sign_in(owner)
    browser.refusal("POST", "/session/second_factor", browser.signed(theirs, "second_factor"))
    their_browser.refusal("DELETE", f"/user/security_keys/{owner.user.security_keys.get().id.hex}", status=404)


def test_keys_are_named_renamed_and_removed(owner):
    browser = Browser().sign_in(owner)
    first, second = browser.add_key(SoftKey(), "Desk"), browser.add_key(SoftKey(), "Spare")
    assert (len(first["recovery_codes"]), second["recovery_codes"]) == (10, None)
    paths = [f"/user/security_keys/{added['security_key']['id']}" for added in (first, second)]
    browser.call("PATCH", paths[1], {"name": "Safe"})
    browser.call("DELETE", paths[0])
    assert [key["name"] for key in browser.get("/user/factors")["security_keys"]] == ["Safe"]
    assert owner.get("/user")["has_security_key"]
    browser.call("DELETE", paths[1])
    assert not owner.get("/user")["two_factor_authentication_enabled"]
    assert browser.get("/user/factors")["recovery_codes_left"] == 0


def damaged(credential, chance):
    response = credential["response"]
    name = chance.choice(sorted(set(response) - {"userHandle"}))
    if chance.random() < 0.3:
        response[name] = chance.choice([None, 7, [], {}, "", "é", "A", "bnVsbA", "W10"])
    else:
        data = base64url_to_bytes(response[name])
        response[name] = bytes_to_base64url(data[: chance.randrange(len(data))])
    return credential


def test_damaged_answers_are_refused_as_bad_input(owner, key):
    browser, chance = Browser(), random.Random(3)
    browser.show(key, "passkey")
    for _ in range(30):
        options = browser.call("POST", "/user/security_keys/challenge")["options"]
        body = {"name": "Damaged", "credential": damaged(SoftKey().create(options), chance)}
        browser.refusal("POST", "/user/security_keys", body)
        answer = damaged(browser.signed(key, "passkey")["credential"], chance)
        browser.refusal("POST", "/session/passkey", {"credential": answer})
    assert SecurityKey.objects.count() == 1


@pytest.mark.parametrize(
    ("url", "party"),
    [
        ("https://Edge.Example.com:443", ("edge.example.com", "https://edge.example.com")),
        ("http://localhost:80", ("localhost", "http://localhost")),
        ("https://example.com:80", ("example.com", "https://example.com:80")),
    ],
)
def test_the_origin_is_written_as_browsers_write_it(settings, url, party):
    settings.PUBLIC_URL = url
    assert relying_party() == party
