import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from selvedge.accounts.models import SecurityKey
from selvedge.accounts.tests.support import Browser, SoftKey, let_proof_lapse, mails_to, next_code, trail
from selvedge.changes.models import Edit, Secret

STEP = "/session/second_factor"


def needs_proof(browser, method="POST", path="/user/totp/seed"):
    response = browser.send(method, path)
    return response.status_code == 403 and response.json()["errors"][0]["code"] == 9120


def recovery(code):
    return {"method": "recovery_code", "code": code}


def test_an_app_counts_only_once_it_has_given_a_code(owner, stranger):
    browser = Browser().sign_in(owner)
    begun = browser.call("POST", "/user/totp/seed")
    wrong = {"token": begun["token"], "code": "größe"}
    assert browser.refusal("POST", "/user/totp", wrong)["source"] == {"pointer": "/code"}
    assert stranger.browser().refusal("POST", "/user/totp", wrong)["source"] == {"pointer": "/token"}
    assert Browser().sign_in(owner).has_access


def test_a_code_works_once_and_only_near_its_time(owner):
    app, _ = Browser().sign_in(owner).add_totp()
    browser, code = Browser().sign_in(owner), next_code(app)
    for steps_ahead in (-3, 3):
        browser.refusal("POST", STEP, {"method": "totp", "code": app.at(timezone.now(), counter_offset=steps_ahead)})
    assert browser.call("POST", STEP, code)["factor"] == "code"
    assert "has been used" in Browser().sign_in(owner).refusal("POST", STEP, code)["message"]


def test_neither_the_seed_nor_the_recovery_codes_are_stored_readably(owner):
    app, codes = Browser().sign_in(owner).add_totp()
    stored = str([*Edit.objects.values(), *Secret.objects.values(), *owner.user.recovery_codes.values()])
    assert not any(secret in stored for secret in (app.secret, codes[0], codes[0].replace("-", "")))


def test_a_recovery_code_works_once_however_it_is_typed_until_new_ones_are_made(owner):
    first = Browser().sign_in(owner)
    _, codes = first.add_totp()
    Browser().sign_in(owner).call("POST", STEP, recovery(codes[0].upper().replace("-", " ").replace("0", "O")))
    Browser().sign_in(owner).refusal("POST", STEP, recovery(codes[0]))
    renewed = first.call("POST", "/user/recovery_codes")["recovery_codes"]
    Browser().sign_in(owner).refusal("POST", STEP, recovery(codes[1]))
    Browser().sign_in(owner).call("POST", STEP, recovery(renewed[0]))


def test_a_password_is_proof_only_for_a_user_without_a_second_factor(owner):
    browser, password = Browser().sign_in(owner), {"method": "password", "password": owner.password}
    let_proof_lapse()
    browser.refusal("POST", "/session/proof", {**password, "password": "wrong"})
    assert needs_proof(browser)
    browser.call("POST", "/session/proof", password)
    assert [succeeded for _, succeeded in trail(owner.user, 2)] == [False, True]

    app, _ = browser.add_totp()
    let_proof_lapse()
    assert browser.get("/session")["proofs"] == ["totp", "recovery_code"]
    browser.refusal("POST", "/session/proof", password)
    browser.call("POST", "/session/proof", next_code(app))
    assert not needs_proof(browser)


@pytest.fixture
def guarded(owner):
    """The owner's key, app and recovery codes, in an organization that requires a key."""
    browser, key = Browser().sign_in(owner), SoftKey()
    app, codes = browser.add_totp()
    browser.add_key(key)
    browser.call("PUT", owner.account, {"name": "Owner", "settings": {"enforce_security_key": True}})
    return key, app, codes


def test_a_code_changes_no_factor_of_a_user_with_a_key_until_they_step_up(owner, guarded):
    key, app, _ = guarded
    browser = Browser().sign_in(owner)
    assert browser.call("POST", STEP, next_code(app))["proofs"] == ["security_key", "recovery_code"]
    assert browser.refusal("GET", f"{owner.account}/members", status=403)["code"] == 9121
    assert "security key" in browser.refusal("POST", "/session/proof", next_code(app))["message"]
    for method, path in [
        ("POST", "/user/security_keys/challenge"),
        ("POST", "/user/security_keys"),
        ("DELETE", f"/user/security_keys/{SecurityKey.objects.get().id.hex}"),
        ("POST", "/user/recovery_codes"),
        ("DELETE", "/user/totp"),
        ("PUT", "/user/password"),
    ]:
        assert needs_proof(browser, method, path), path
    assert browser.show(key, "proof")["factor"] == "security_key"
    assert browser.get(f"{owner.account}/members")


def test_a_recovery_code_is_the_way_back_from_a_lost_key(owner, guarded):
    browser = Browser().sign_in(owner)
    browser.call("POST", STEP, recovery(guarded[2][0]))
    browser.call("DELETE", f"/user/security_keys/{SecurityKey.objects.get().id.hex}")
    browser.refusal("GET", f"{owner.account}/members", status=403)
    browser.add_key(SoftKey())
    assert browser.get(f"{owner.account}/members")


def test_what_other_browsers_showed_before_does_not_count_against_a_new_factor(owner):
    browser, by_password = Browser().sign_in(owner), Browser().sign_in(owner)
    app, _ = browser.add_totp()
    assert not by_password.has_access
    by_code = Browser().sign_in(owner)
    by_code.call("POST", STEP, next_code(app))
    assert not needs_proof(by_code)
    browser.add_key(SoftKey())
    assert needs_proof(by_code)


def test_a_changed_factor_is_audited_and_mailed_to_its_user(owner):
    browser = Browser().sign_in(owner)
    browser.add_totp()
    assert browser.call("DELETE", "/user/totp")["totp_added_on"] is None
    assert trail(owner.user, 2) == [("Added an authenticator app", True), ("Removed the authenticator app", True)]
    assert "Removed the authenticator app, from the address 127.0.0.1" in mails_to(owner.user.email)[-1]


def test_the_operator_resets_a_users_factors(owner, guarded):
    browser = Browser()
    browser.show(guarded[0], "passkey")
    call_command("reset_factors", owner.user.email.upper())
    assert trail(owner.user, 1) == [("Removed all second factors of owner@example.test", True)]
    assert not browser.has_access
    factors = Browser().sign_in(owner).get("/user/factors")
    assert factors == {"has_password": True, "security_keys": [], "totp_added_on": None, "recovery_codes_left": 0}
    with pytest.raises(CommandError, match="There is no user"):
        call_command("reset_factors", "nobody@example.test")


def test_a_user_with_factors_can_be_deleted(owner):
    browser = Browser().sign_in(owner)
    browser.add_totp()
    browser.add_key(SoftKey())
    browser.call("DELETE", owner.account)
    assert {"security_key", "authenticator_app"} <= {loss["kind"] for loss in browser.get("/user/deletion")["losses"]}
    browser.call("DELETE", "/user")
    assert not browser.has_access
