import json
from base64 import urlsafe_b64encode

import pytest
from joserfc import jwt
from joserfc.jwk import ECKey, OctKey

from selvedge.changes.models import Edit
from selvedge.sso.tests.support import CLIENT_SECRET, Visitor

pytestmark = pytest.mark.usefixtures("open_sign_up")


@pytest.mark.parametrize(
    ("claims", "complaint"),
    [
        ({"nonce": "another"}, "nonce"),
        ({"nonce": None}, "nonce"),
        ({"iss": "https://id.example.test"}, "iss"),
        ({"aud": "another client"}, "aud"),
        ({"aud": ["selvedge", "another client"], "azp": "another client"}, "azp"),
        ({"exp": 1}, "expired"),
        ({"exp": "never"}, "exp"),
        ({"at_hash": "wrong"}, "at_hash"),
        ({"sub": "a\0"}, "subject"),
        ({"sub": 7}, "sub"),
        ({"email": ["a@example.test"]}, "no confirmed e-mail address"),
        ({"email": "nobody"}, "not an e-mail address"),
        ({"email_verified": "false"}, "no confirmed e-mail address"),
    ],
    ids=str,
)
def test_a_token_with_a_wrong_claim_signs_nobody_in(provider, visitor, claims, complaint):
    provider.claims = claims
    assert complaint in visitor.turned_away("new")


def unsigned(claims):
    return (
        ".".join(urlsafe_b64encode(json.dumps(part).encode()).decode().strip("=") for part in ({"alg": "none"}, claims))
        + "."
    )


@pytest.mark.parametrize(
    "sign",
    [
        unsigned,
        lambda claims: jwt.encode({"alg": "ES256"}, claims, ECKey.generate_key()),
        lambda claims: jwt.encode({"alg": "HS256"}, claims, OctKey.import_key(CLIENT_SECRET)),
        lambda claims: "not a token",
        lambda claims: None,
    ],
)
def test_a_token_that_the_provider_did_not_sign_signs_nobody_in(provider, visitor, sign):
    provider.sign = sign
    assert "ID token" in visitor.turned_away("new")


@pytest.mark.parametrize("keys", [None, [], "keys", [7], [{"kty": "EC"}], [{"kty": "RSA", "n": "", "e": ""}]], ids=str)
def test_broken_keys_are_the_providers_fault(provider, visitor, keys):
    provider.documents["keys"] = {"keys": keys}
    assert "ID token" in visitor.turned_away("new")


def test_the_state_works_once_and_only_in_its_own_browser(provider, visitor, stranger):
    callback, other = visitor.depart("new"), Visitor(provider)
    other.depart("other")
    assert "not started in this browser" in other.turned_away("new", callback)
    for forged in ({"state": "another"}, {"account_id": stranger.organization.id.hex}):
        assert "not started in this browser" in visitor.turned_away("new", callback | forged)

    other.client.cookies["selvedge_sso"] = visitor.client.cookies["selvedge_sso"].value
    assert visitor.come_back(callback).status_code == 200
    assert "has expired" in other.turned_away("new", callback)


def test_a_code_from_another_sign_in_is_useless(provider, visitor):
    stolen = Visitor(provider).depart("victim")["code"]
    assert "invalid_grant" in visitor.turned_away("new", visitor.depart("new") | {"code": stolen})


def test_an_answer_that_names_another_issuer_is_refused(visitor):
    callback = visitor.depart("new") | {"iss": "https://id.example.test"}
    assert "not from this organization's provider" in visitor.turned_away("new", callback)


def test_user_information_counts_only_for_the_same_subject(provider, visitor):
    provider.claims, provider.documents["me"] = {"email": None}, {"sub": "other", "email": "New@example.test"}
    assert "about someone else" in visitor.turned_away("new")
    visitor.sign_in("other")
    assert visitor.get("/user")["email"] == "new@example.test"


@pytest.mark.parametrize("path", ["//example.test", "/\\example.test", "https://example.test", "/\t/example.test"])
def test_the_way_back_leads_only_into_the_dashboard(visitor, path):
    assert visitor.refusal("POST", "/session/sso", {"name": "mill", "next": path})["source"]["pointer"] == "/next"


@pytest.mark.parametrize(
    ("metadata", "complaint"),
    [
        ({"issuer": "https://id.example.test"}, "must match exactly"),
        ({"authorization_endpoint": "javascript:alert(1)"}, "authorization_endpoint is refused"),
        ({"token_endpoint": "http://id.example.test/token"}, "does not begin with https://"),
        ({"jwks_uri": None}, "names no jwks_uri"),
    ],
    ids=str,
)
def test_a_provider_is_checked_before_it_is_saved(provider, owner, metadata, complaint):
    provider.documents["openid-configuration"] = metadata
    refusal = owner.refusal("PUT", f"{owner.account}/sso", provider.settings())
    assert (complaint in refusal["message"], refusal["source"]["pointer"]) == (True, "/issuer")


def test_the_client_secret_is_never_shown_nor_sent_to_another_issuer(provider, owner, visitor):
    path, kept = f"{owner.account}/sso", {"client_secret": None, "default_role": owner.role("DNS")}
    assert CLIENT_SECRET not in str([owner.call("PUT", path, provider.settings(**kept)), list(Edit.objects.values())])
    visitor.sign_in("new")
    provider.issuer += "/another"
    assert owner.refusal("PUT", path, provider.settings(**kept))["source"]["pointer"] == "/client_secret"
