from base64 import b64encode

from django.apps import apps
from django.db import models

from selvedge.accounts.actions.passwords import issue_reset_link
from selvedge.accounts.authentication.browsers import SIGN_IN_COOKIE
from selvedge.accounts.tests.support import Browser, SoftKey
from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Edit
from selvedge.history.tests.test_audit import EVERY_ZONE, events, exported, lines
from selvedge.sso.actions.connections import ConnectionDraft, save_connection
from tests.support.api import policy


def secrets_of_every_kind(owner):
    yield owner.password
    Browser().try_password(owner.user.email, "a mistyped password")
    yield "a mistyped password"
    browser = Browser().sign_in(owner)
    yield browser.client.cookies[SIGN_IN_COOKIE].value
    app, recovery_codes = browser.add_totp()
    yield from (app.secret, *recovery_codes)
    browser.add_key(SoftKey())
    for tokens in ("/user/tokens", f"{owner.account}/tokens"):
        token = owner.call("POST", tokens, {"name": "t", "policies": [policy(["Zone Read"], EVERY_ZONE)]})
        yield from (token["value"], owner.call("PUT", f"{tokens}/{token['id']}/value"))
        owner.call("DELETE", f"{tokens}/{token['id']}")
    yield from (browser.call("PUT", "/user/api_key") for _ in range(2))
    yield owner.invite("guest@example.test", "DNS", send_mail=False)["invitation_link"].partition("#")[2]
    yield issue_reset_link(owner.user, actor=SYSTEM).partition("#")[2]
    for secret in ("the first client secret", "the second client secret"):
        save_connection(
            owner.organization, ConnectionDraft("o", "https://id.test", "id", None, secret), {}, actor=SYSTEM
        )
        yield secret
    owner.user.refresh_from_db()
    yield owner.user.password_hash


def stored_bytes():
    """Every hash and ciphertext, in the forms in which one could slip into JSON."""
    for model in apps.get_models():
        for field in model._meta.concrete_fields:
            if isinstance(field, models.BinaryField):
                for value in filter(None, model.objects.values_list(field.attname, flat=True)):
                    yield from (bytes(value).hex(), b64encode(value).decode())


def test_no_secret_of_any_kind_is_stored_or_shown(owner):
    secrets = list(secrets_of_every_kind(owner))
    stored = str(list(Edit.objects.values_list("before", "after")))
    assert [secret for secret in secrets if secret in stored] == []

    paths = (f"{owner.account}/audit_logs", "/user/audit_logs")
    shown = str([events(owner), *(owner.get(path) for path in paths), *(exported(owner, path) for path in paths)])
    assert [secret for secret in (*secrets, *stored_bytes()) if secret in shown] == []
    [rolled] = lines(
        owner, owner.account, hide_user_logs="true", **{"resource.type": "api_token", "action.type": "update"}
    )
    assert (rolled["oldValueJson"]["secret_id"], rolled["newValueJson"]["secret_id"]) == (
        "[masked]",
        "[masked, changed]",
    )


def test_a_deleted_user_does_not_show_one_organization_their_identity_at_another(owner, stranger, member):
    leaver = member("leaver")
    leaver.call("DELETE", leaver.account)
    owner.admit(leaver, "DNS")
    leaver.user.sso_identities.create(
        organization=stranger.organization, issuer="i", subject="1", email="me@rival.test"
    )
    leaver.browser().call("DELETE", "/user")
    shown = str(lines(owner, owner.account))
    assert "Deleted the user leaver@example.test" in shown
    assert "rival" not in shown
