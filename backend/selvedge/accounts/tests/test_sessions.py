from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from selvedge.accounts.actions.users import create_user
from selvedge.accounts.authentication.browsers import SIGN_IN_COOKIE
from selvedge.accounts.models import SignIn
from selvedge.api.errors import Invalid
from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Edit
from tests.support.api import Api


@pytest.fixture
def browser(db):
    api = Api(Client(enforce_csrf_checks=True))
    assert api.get("/session")["user"] is None
    return api


def csrf(browser):
    return {"X-CSRFToken": browser.client.cookies["csrftoken"].value}


def sign_in(browser, member):
    credentials = {"email": member.user.email.upper(), "password": member.password}
    return browser.call("POST", "/session", credentials, headers=csrf(browser))


def test_a_user_signs_in_works_and_signs_out(browser, owner):
    browser.refusal("GET", "/user", status=401)
    assert sign_in(browser, owner)["user"]["email"] == "owner@example.test"
    cookie = browser.client.cookies[SIGN_IN_COOKIE]
    secret = cookie.value
    assert (cookie["httponly"], cookie["samesite"]) == (True, "Lax")
    assert browser.call("POST", "/zones", {"name": "shop.test"}, headers=csrf(browser))["account"]["name"] == "Owner"
    browser.call("DELETE", "/session", headers=csrf(browser))
    browser.client.cookies[SIGN_IN_COOKIE] = secret
    browser.refusal("GET", "/user", status=401)


def test_a_wrong_password_and_an_unknown_user_look_alike(browser, owner):
    errors = [
        browser.refusal("POST", "/session", {"email": email, "password": "wrong"}, headers=csrf(browser), status=401)
        for email in (owner.user.email, "nobody@example.test")
    ]
    assert errors[0] == errors[1]


def test_another_site_can_neither_sign_a_browser_in_nor_write_with_its_cookie(browser, owner):
    browser.refusal("POST", "/session", {"email": owner.user.email, "password": owner.password}, status=403)
    sign_in(browser, owner)
    browser.refusal("POST", "/zones", {"name": "shop.test"}, status=403)
    foreign = {**csrf(browser), "Origin": "http://www.demo.localhost:8080"}
    browser.refusal("POST", "/zones", {"name": "shop.test"}, headers=foreign, status=403)
    assert owner.get("/zones") == []


def test_a_sign_in_ends(browser, owner):
    sign_in(browser, owner)
    SignIn.objects.update(expires_on=timezone.now() - timedelta(seconds=1))
    browser.refusal("GET", "/user", status=401)


def test_a_password_is_hashed_with_argon2_and_kept_out_of_the_change_record(db):
    user = create_user("new@example.test", "a long enough password", actor=SYSTEM)
    assert user.password_hash.startswith("argon2$argon2id$")
    assert "argon2" not in str(Edit.objects.get(object_id=user.id).after)


@pytest.mark.parametrize(
    ("email", "password", "cause"),
    [
        ("no address", "a long enough password", "not an e-mail address"),
        ("new@example.test", "short", "at least 12"),
        ("OWNER@example.test", "a long enough password", "already"),
    ],
)
def test_a_bad_user_is_refused(owner, email, password, cause):
    with pytest.raises(Invalid, match=cause):
        create_user(email, password, actor=SYSTEM)
