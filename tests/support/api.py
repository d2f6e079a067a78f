"""The API in this process, on the test database, as named users."""

import json
from dataclasses import dataclass
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone


def policy(groups, resources, effect="allow"):
    """A token policy, from the names of permission groups."""
    from selvedge.accounts.permissions import GROUPS

    ids = {group.name: group.id for group in GROUPS.values()}
    return {"effect": effect, "permission_groups": [{"id": ids[name]} for name in groups], "resources": resources}


def in_days(days):
    return (timezone.now() + timedelta(days=days)).isoformat()


@dataclass
class Api:
    """Paths are relative to /client/v4."""

    client: Client

    @classmethod
    def with_token(cls, secret):
        return cls(Client(headers={"Authorization": f"Bearer {secret}", "Host": "localhost"}, enforce_csrf_checks=True))

    def send(self, method, path, body=None, **options):
        """The response, whatever it is. Options are Django's: `headers`, `query_params`."""
        data = "" if body is None else body if isinstance(body, bytes) else json.dumps(body)
        return self.client.generic(method, f"/client/v4{path}", data, "application/json", **options)

    def call(self, method, path, body=None, **options):
        """The result of a call that must succeed."""
        response = self.send(method, path, body, **options)
        assert response.status_code == 200, response.content
        return response.json()["result"]

    def get(self, path, **query):
        return self.call("GET", path, query_params=query)

    def refusal(self, method, path, body=None, *, status=400, **options):
        """The first error of a call that must fail."""
        response = self.send(method, path, body, **options)
        assert response.status_code == status, response.content
        assert response.json()["success"] is False
        return response.json()["errors"][0]


class Member(Api):
    """A user with a token of every permission, and an organization of their own."""

    password = "correct horse battery"

    def __init__(self, name):
        # This module is loaded before Django is set up.
        from selvedge.accounts import actors, policies
        from selvedge.accounts.actions import tokens, users
        from selvedge.changes.actors import SYSTEM
        from selvedge.organizations.actions import create_organization

        self.user = users.create_user(f"{name}@example.test", self.password, actor=SYSTEM)
        self.actor = actors.actor_for(self.user)
        self.organization = create_organization(name.title(), owner=self.user, actor=self.actor)
        self.account = f"/accounts/{self.organization.id.hex}"
        draft = tokens.TokenDraft("everything", policies.everything())
        self.client = Api.with_token(tokens.create_token(self.user, draft, actor=self.actor)[1]).client

    def browser(self, **sign_in):
        """Signed in just now, with the user's strongest factor. Arguments are columns of the SignIn."""
        from selvedge.accounts.authentication.browsers import SIGN_IN_COOKIE
        from selvedge.accounts.secrets import digest, new_secret

        self.user.refresh_from_db()
        secret, columns = new_secret(), {"factor": self.user.strongest_factor, **sign_in}
        self.user.sign_ins.create(digest=digest(secret), expires_on=timezone.now() + timedelta(days=1), **columns)
        client = Client()
        client.cookies[SIGN_IN_COOKIE] = secret
        return Api(client)

    def role(self, name):
        """Its id."""
        return next(role["id"] for role in self.get(f"{self.account}/roles") if role["name"] == name)

    def invite(self, email, *roles, **terms):
        """Roles are names, or objects as the API takes them."""
        chosen = [self.role(role) if isinstance(role, str) else role for role in roles]
        return self.call("POST", f"{self.account}/members", {"email": email, "roles": chosen, **terms})

    def admit(self, other, *roles, **terms):
        """Invites `other`, who accepts. Returns the member's path."""
        invitation = self.invite(other.user.email, *roles, send_mail=False, **terms)
        other.call("PUT", f"/memberships/{invitation['id']}", {"status": "accepted"})
        return f"{self.account}/members/{invitation['id']}"

    def token(self, *policies):
        return Api.with_token(self.call("POST", "/user/tokens", {"name": "narrow", "policies": policies})["value"])

    def add_zone(self, name):
        """Returns the zone's path."""
        zone = self.call("POST", "/zones", {"name": name, "account": {"id": self.organization.id.hex}})
        return f"/zones/{zone['id']}"


@pytest.fixture
def member(db, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # Argon2 is slow on purpose
    return Member


@pytest.fixture
def owner(member):
    return member("owner")


@pytest.fixture
def stranger(member):
    return member("stranger")
