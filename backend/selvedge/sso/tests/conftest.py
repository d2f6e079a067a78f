import pytest

from selvedge.changes.actors import SYSTEM
from selvedge.operators.actions.platform import set_sign_up
from selvedge.sso.tests.support import Provider, Visitor
from tests.support.web import serving


@pytest.fixture
def provider(owner):
    """The owner's, under the name `mill`."""
    scripted = Provider(owner.organization.id.hex)
    with serving(scripted.answer) as port:
        scripted.issuer = f"http://127.0.0.1:{port}"
        owner.call("PUT", f"{owner.account}/sso", scripted.settings(default_role=owner.role("DNS")))
        yield scripted


@pytest.fixture
def visitor(provider):
    return Visitor(provider)


@pytest.fixture
def open_sign_up(db):
    set_sign_up("open", actor=SYSTEM)


@pytest.fixture
def linked(provider, owner, stranger):
    """The stranger, now a DNS member whose own account is linked to the subject `stranger`."""
    owner.admit(stranger, "DNS")
    browser = Visitor(provider, stranger.browser().client)
    assert browser.go("/user/sso", "stranger", account_id=provider.account_id).status_code == 200
    return stranger
