"""Who a provider's word can make someone, and how far that reaches."""

import re
from datetime import timedelta

import pyotp
import pytest
from django.utils import timezone

from selvedge.accounts.actions.tokens import TokenDraft, create_token, delete_token
from selvedge.accounts.models import AuthenticatorApp, Factor, SignIn, User
from selvedge.accounts.permissions import ANY_CREDENTIAL, ANYONE, BROWSER, GROUPS, Level
from selvedge.accounts.policies import everything
from selvedge.changes.actors import SYSTEM
from selvedge.changes.encryption import decrypt
from selvedge.changes.models import Change, Secret
from selvedge.mail.models import OutgoingMail
from selvedge.operators.actions.operators import promote
from selvedge.operators.actions.platform import set_sign_up
from selvedge.sso.provider import redeem
from selvedge.sso.tests.support import Visitor
from tests.api.routes import operations
from tests.support.api import Api, policy


def roles(caller):
    return {organization["name"]: organization["roles"] for organization in caller.get("/user")["organizations"]}


def reset_by_mail(browser, email):
    browser.call("POST", "/password_reset/link", {"email": email})
    token = re.search(r"#(\S+)", decrypt(bytes(OutgoingMail.objects.latest("created_on").body)))[1]
    browser.call("POST", "/password_reset", {"token": token, "password": "chosen by the mailbox's owner"})


def add_totp(email):
    user, seed = User.objects.get(email=email), pyotp.random_base32()
    AuthenticatorApp.objects.create(user=user, seed=Secret.keep(seed))
    User.objects.filter(id=user.id).update(strongest_factor=Factor.CODE)
    return pyotp.TOTP(seed)


@pytest.mark.parametrize(
    ("mode", "is_invited", "outcome"),
    [
        ("open", False, ["DNS"]),
        ("open", True, ["Firewall"]),
        ("invitation", True, ["Firewall"]),
        ("invitation", False, None),
        ("closed", True, None),
    ],
)
def test_newcomers_get_in_as_the_sign_up_mode_allows(owner, visitor, mode, is_invited, outcome):
    set_sign_up(mode, actor=SYSTEM)
    if is_invited:
        owner.invite("new@example.test", "Firewall")
    if outcome:
        visitor.sign_in("new")
        assert (roles(visitor), visitor.get("/user")["email_verified"]) == ({"Owner": outcome}, False)
    else:
        assert "ask Owner for an invitation" in visitor.turned_away("new")
        assert not User.objects.filter(email="new@example.test").exists()


def test_an_invitation_needs_an_address_that_the_provider_has_confirmed(provider, owner, visitor):
    owner.invite("new@example.test", "Administrator")
    provider.claims = {"email_verified": None}
    assert "Use the link in your invitation" in visitor.turned_away("new")


def test_an_address_alone_opens_no_existing_account(owner, stranger, visitor, open_sign_up):
    owner.invite(stranger.user.email, "DNS")
    for subject in ("owner", "stranger"):
        assert "link it under Security" in visitor.turned_away(subject)


def test_an_identity_is_its_subject_at_its_issuer(provider, owner, linked, visitor):
    provider.claims = {"email": owner.user.email}
    visitor.sign_in("stranger")
    assert visitor.get("/user")["email"] == linked.user.email

    provider.issuer += "/another"
    owner.call("PUT", f"{owner.account}/sso", provider.settings())
    assert "No account is linked" in visitor.turned_away("stranger")


def test_linking_needs_fresh_proof_membership_and_the_same_sign_in(provider, owner, stranger):
    body = {"account_id": provider.account_id}
    stranger.browser().refusal("POST", "/user/sso", body, status=404)
    assert owner.browser(proved_on=None).refusal("POST", "/user/sso", body, status=403)["code"] == 9120

    browser = Visitor(provider, owner.browser().client)
    callback = browser.depart("owner", "/user/sso", **body)
    browser.client.cookies.update(stranger.browser().client.cookies)
    assert "signed in anew" in browser.come_back(callback).json()["errors"][0]["message"]


def test_an_identity_belongs_to_one_user(provider, owner, linked):
    response = Visitor(provider, owner.browser().client).go("/user/sso", "stranger", account_id=provider.account_id)
    assert "linked to another user" in response.json()["errors"][0]["message"]


def test_a_sign_in_reaches_only_the_providers_organization(owner, linked, visitor):
    zone = linked.add_zone("own.test")
    visitor.sign_in("stranger")
    assert (roles(visitor), visitor.get("/zones")) == ({"Owner": ["DNS"]}, [])
    assert [membership["account"]["name"] for membership in visitor.get("/memberships")] == ["Owner"]
    for path in (zone, linked.account):
        visitor.refusal("GET", path, status=404)


def test_a_sign_in_reaches_neither_credentials_nor_the_operator_role(linked, visitor):
    promote(linked.user, actor=SYSTEM)
    visitor.sign_in("stranger")
    answering = set()
    for operation in operations():
        needs = operation.route.needs
        if needs == BROWSER or (needs not in (ANYONE, ANY_CREDENTIAL) and GROUPS[needs].level == Level.USER):
            response = visitor.send(operation.method, operation.path(), {})
            if response.status_code != 403 or response.json()["errors"][0]["code"] != 9123:
                answering.add(str(operation))
    proofs = {"POST /session/proof", "POST /session/proof/challenge", "POST /session/sso/proof"}
    assert answering == {"GET /user", "GET /memberships", *proofs}


def test_the_second_factor_is_still_asked_for_and_widens_nothing(linked, visitor):
    totp = add_totp(linked.user.email)
    visitor.sign_in("stranger")
    visitor.refusal("GET", "/user", status=401)
    visitor.call("POST", "/session/second_factor", {"method": "totp", "code": totp.now()})
    assert roles(visitor) == {"Owner": ["DNS"]}


def test_the_provider_confirms_only_its_own_sign_ins_freshly_and_for_the_same_person(provider, linked, visitor):
    linked.browser().refusal("POST", "/session/sso/proof", {})
    visitor.sign_in("stranger")
    sign_in = SignIn.objects.exclude(confined_to=None)
    sign_in.update(proved_on=None)

    assert visitor.go("/session/sso/proof", "someone else").status_code == 403
    provider.claims = {"auth_time": 1}
    assert visitor.go("/session/sso/proof", "stranger").status_code == 400
    assert sign_in.get().proved_on is None
    provider.claims = {}
    assert visitor.go("/session/sso/proof", "stranger").status_code == 200
    assert sign_in.get().proved_on is not None


def test_a_removed_member_needs_a_new_invitation(owner, visitor, open_sign_up):
    visitor.sign_in("new")
    [member] = owner.get(f"{owner.account}/members", search="new@")
    owner.call("DELETE", f"{owner.account}/members/{member['id']}")
    visitor.call("DELETE", "/session")
    assert "no longer a member" in visitor.turned_away("new")
    owner.invite("new@example.test", "Firewall")
    visitor.sign_in("new")
    assert roles(visitor) == {"Owner": ["Firewall"]}


def test_an_account_that_a_provider_made_joins_nothing_else_until_its_owner_takes_it(stranger, visitor, open_sign_up):
    visitor.sign_in("new")
    draft = {"name": "planted", "policies": [policy(["Zone Read"], {"com.cloudflare.api.account.zone.*": "*"})]}
    planted = Api.with_token(visitor.call("POST", "/user/tokens", draft)["value"])
    token = {"token": stranger.invite("new@example.test", "DNS", send_mail=False)["invitation_link"].partition("#")[2]}
    assert "Make it your own" in visitor.refusal("POST", "/invitations/accept", token, status=403)["message"]

    reset_by_mail(visitor, "new@example.test")
    planted.refusal("GET", "/zones", status=403)
    assert "No account is linked" in visitor.turned_away("new")
    visitor.call("POST", "/session", {"email": "new@example.test", "password": "chosen by the mailbox's owner"})
    visitor.call("POST", "/invitations/accept", token)
    assert set(roles(visitor)) == {"Stranger"}


def test_the_mailbox_alone_undoes_no_second_factor_of_a_verified_account(visitor, open_sign_up):
    visitor.sign_in("new")
    User.objects.update(email_verified=True)
    visitor.refusal("POST", "/accounts", {"name": "Own"}, status=403)
    add_totp("new@example.test")
    reset_by_mail(visitor, "new@example.test")
    user = User.objects.get(email="new@example.test")
    assert (user.strongest_factor, user.managed_by is None) == (Factor.CODE, False)


def test_unlinking_or_removing_the_provider_ends_its_sign_ins(owner, linked, visitor, open_sign_up):
    visitor.sign_in("stranger")
    browser = linked.browser()
    browser.call("DELETE", f"/user/sso/{browser.get('/user/sso')[0]['identity']['id']}")
    visitor.refusal("GET", "/user", status=401)

    visitor.sign_in("new")
    owner.call("DELETE", f"{owner.account}/sso")
    visitor.refusal("GET", "/user", status=401)
    visitor.refusal("POST", "/session/sso", {"name": "mill"}, status=404)


def test_only_a_lasting_super_administrator_chooses_the_provider(provider, owner, stranger, visitor, open_sign_up):
    path, settings = f"{owner.account}/sso", provider.settings(default_role=owner.role("DNS"))
    role = owner.call("POST", f"{owner.account}/roles", {"name": "Settings", "permission_keys": ["organization:edit"]})
    member, whole = owner.admit(stranger, {"id": role["id"]}), [owner.role("Super Administrator")]
    stranger.refusal("PUT", path, settings, status=403)
    owner.call("PUT", member, {"roles": whole, "ends_on": (timezone.now() + timedelta(days=1)).isoformat()})
    stranger.refusal("PUT", path, settings, status=403)
    owner.call("PUT", member, {"ends_on": None})
    assert "only by invitation" in stranger.refusal("PUT", path, settings | {"default_role": whole[0]})["message"]
    stranger.call("PUT", path, settings)

    owner.call("DELETE", member)
    assert "saves single sign-on again" in visitor.turned_away("new")


def test_a_name_is_one_organizations(provider, stranger):
    assert stranger.refusal("PUT", f"{stranger.account}/sso", provider.settings())["source"]["pointer"] == "/name"


def test_deleting_a_user_or_an_organization_takes_its_identities_along(owner, linked, visitor, open_sign_up):
    visitor.sign_in("new")
    visitor.call("DELETE", "/user")
    owner.call("DELETE", owner.account)
    assert not linked.user.sso_identities.exists()


@pytest.mark.parametrize(("auth_time", "status"), [(None, 403), (1, 403), (-1, 403), (10**400, 200)], ids=range(4))
def test_a_sign_in_is_only_as_fresh_as_the_providers_own(provider, visitor, open_sign_up, auth_time, status):
    provider.claims = {"auth_time": auth_time}
    visitor.sign_in("new")
    assert visitor.send("POST", "/user/totp/seed").status_code == status
    assert not SignIn.objects.filter(proved_on__gt=timezone.now()).exists()


def test_a_provider_that_is_removed_while_it_answers_signs_nobody_in(owner, linked, visitor, monkeypatch):
    def overtaken(*arguments):
        vouched = redeem(*arguments)
        owner.call("DELETE", f"{owner.account}/sso")
        return vouched

    monkeypatch.setattr("selvedge.sso.provider.redeem", overtaken)
    assert "has just been changed" in visitor.turned_away("stranger")
    failure = Change.objects.get(succeeded=False)
    assert (failure.actor_email, failure.summary) == (linked.user.email, "Failed to sign in with single sign-on")


def test_removing_the_provider_ends_half_finished_sign_ins_too(owner, linked, visitor):
    totp = add_totp(linked.user.email)
    visitor.sign_in("stranger")
    owner.call("DELETE", f"{owner.account}/sso")
    visitor.refusal("POST", "/session/second_factor", {"method": "totp", "code": totp.now()}, status=401)


def test_settings_from_a_revoked_token_let_nobody_in(provider, owner, visitor, open_sign_up):
    token, secret = create_token(owner.organization, TokenDraft("automation", everything()), actor=SYSTEM)
    Api.with_token(secret).call("PUT", f"{owner.account}/sso", provider.settings(default_role=owner.role("DNS")))
    delete_token(token, actor=SYSTEM)
    assert "saves single sign-on again" in visitor.turned_away("new")
