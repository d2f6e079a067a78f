from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from selvedge.accounts import throttling
from selvedge.accounts.actions.sign_ins import forget_expired_sign_ins
from selvedge.accounts.models import AttemptCount, Ticket
from selvedge.accounts.tests.support import Browser, mailed_token, next_code

NOBODY = "nobody@example.test"


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(throttling, "EVEN_SECONDS", 0)


def guess(email, times, address="127.0.0.1"):
    browser = Browser(address)
    return [browser.try_password(email, "wrong").status_code for _ in range(times)]


def let_windows_end():
    AttemptCount.objects.update(expires_on=timezone.now() - timedelta(seconds=1))


@pytest.mark.parametrize("email", ["owner@example.test", NOBODY])
def test_guessing_stops_alike_for_known_and_unknown_addresses(owner, email):
    assert guess(email, 11) == [401] * 10 + [429]
    refused = Browser().try_password(email.upper())
    assert refused.status_code == 429
    assert 0 < int(refused["Retry-After"]) <= 900
    let_windows_end()
    assert guess(email, 1) == [401]


def test_successes_use_nothing_up_and_leave_no_trace_in_retry_after(owner):
    for _ in range(12):
        Browser().sign_in(owner)
    AttemptCount.objects.update(expires_on=timezone.now() + timedelta(seconds=100))
    assert guess(owner.user.email, 10) == [401] * 10
    assert int(Browser().try_password(owner.user.email)["Retry-After"]) > 100


def test_one_stranger_locks_out_only_their_own_network(owner):
    guess(owner.user.email, 60, "2001:db8:0:1::1")
    assert Browser("2001:db8:0:1::2").try_password(owner.user.email).status_code == 429
    assert Browser("2001:db8:0:2::1").try_password(owner.user.email).status_code == 200


def test_many_strangers_stop_each_other_but_not_a_known_browser_or_a_reset(owner):
    known, new = Browser().sign_in(owner), Browser()
    for number in range(5):
        guess(owner.user.email, 10, f"127.0.1.{number}")
    assert new.try_password(owner.user.email).status_code == 429
    assert known.try_password(owner.user.email).status_code == 200
    new.call("POST", "/password_reset/link", {"email": owner.user.email})
    token = mailed_token(owner.user.email, "/reset-password")
    new.call("POST", "/password_reset", {"token": token, "password": owner.password})
    assert new.try_password(owner.user.email).status_code == 200
    assert known.try_password(owner.user.email).status_code == 429


def test_one_client_cannot_try_many_addresses_or_links(owner):
    browser = Browser()
    statuses = [browser.try_password(f"user{number}@example.test").status_code for number in range(101)]
    assert statuses == [401] * 100 + [429]
    for path in ("/password_reset", "/invitations/sign_up"):
        browser.refusal("POST", path, {"token": "guess", "password": owner.password}, status=429)


@pytest.mark.django_db(transaction=True)
def test_parallel_guesses_do_not_outrun_the_limit(owner):
    def three_guesses(_):
        try:
            return guess(owner.user.email, 3)
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        statuses = Counter(status for some in pool.map(three_guesses, range(8)) for status in some)
    assert statuses == {401: 10, 429: 14}


@pytest.mark.parametrize("step", ["second_factor", "proof"])
def test_guessing_codes_stops_from_any_address_and_leaves_the_recovery_codes(owner, step):
    signed_in = Browser().sign_in(owner)
    app, codes = signed_in.add_totp()

    def answer(body, address="127.0.0.1"):
        browser = signed_in if step == "proof" else Browser(address).sign_in(owner)
        return browser.send("POST", f"/session/{step}", body)

    for _ in range(3):
        statuses = [answer({"method": "totp", "code": "x"}, f"127.0.1.{n}").status_code for n in range(11)]
        assert statuses == [400] * 10 + [429]
        AttemptCount.objects.filter(expires_on__lt=timezone.now() + timedelta(hours=1)).delete()
    assert int(answer(next_code(app))["Retry-After"]) > 23 * 3600
    assert answer({"method": "recovery_code", "code": codes[0]}).status_code == 200


@pytest.mark.parametrize("email", ["owner@example.test", NOBODY])
def test_an_address_gets_only_a_few_reset_mails(owner, email):
    asked = [Browser(f"127.0.1.{n}").send("POST", "/password_reset/link", {"email": email}) for n in range(6)]
    assert [response.status_code for response in asked] == [200] * 5 + [429]


def test_what_has_run_out_is_tidied_away(owner):
    Browser().call("POST", "/session/passkey/challenge")
    forget_expired_sign_ins()
    assert (Ticket.objects.count(), AttemptCount.objects.count()) == (1, 1)
    let_windows_end()
    Ticket.objects.update(expires_on=timezone.now() - timedelta(seconds=1))
    forget_expired_sign_ins()
    assert (Ticket.objects.count(), AttemptCount.objects.count()) == (0, 0)
