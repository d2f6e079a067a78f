"""A provider that can be made to misbehave. The browser tests use a real one."""

import json
import secrets
import time
from base64 import b64encode
from urllib.parse import parse_qsl, urlsplit

from authlib.oauth2.rfc7636 import create_s256_code_challenge
from django.test import Client
from joserfc import jwt
from joserfc.jwk import ECKey

from tests.support.api import Api

CLIENT_ID, CLIENT_SECRET = "selvedge", "a-secret-of-the-client-that-is-long-enough"


class Provider:
    def __init__(self, account_id):
        self.account_id = account_id
        self.issuer = None
        self.key = ECKey.generate_key(auto_kid=True)
        self.sign = lambda claims: jwt.encode({"alg": "ES256", "kid": self.key.kid}, claims, self.key)
        # These override what it would say.
        self.claims, self.documents = {}, {}
        self._grants = {}

    def settings(self, **changes):
        return {
            "name": "mill",
            "issuer": self.issuer,
            "client_id": CLIENT_ID,
            "client_secret": CLIENT_SECRET,
            **changes,
        }

    def authorize(self, url, subject):
        """What the browser brings back."""
        asked, code, now = dict(parse_qsl(urlsplit(url).query)), secrets.token_hex(), int(time.time())
        assert asked["redirect_uri"].endswith(self.account_id)
        claims = {"iss": self.issuer, "sub": subject, "aud": CLIENT_ID, "nonce": asked["nonce"]}
        claims |= {"iat": now, "auth_time": now, "exp": now + 600}
        claims |= {"email": f"{subject}@example.test", "email_verified": True, **self.claims}
        self._grants[code] = (
            asked["code_challenge"],
            {name: value for name, value in claims.items() if value is not None},
        )
        return {"account_id": self.account_id, "state": asked["state"], "code": code}

    def answer(self, request):
        name = request.path.rpartition("/")[2]
        if name == "token":
            status, document = self._redeem(request)
        elif name == "openid-configuration":
            paths = {"authorization_endpoint": "auth", "token_endpoint": "token", "jwks_uri": "keys"}
            urls = {key: f"{self.issuer}/{path}" for key, path in (paths | {"userinfo_endpoint": "me"}).items()}
            status, document = 200, {"issuer": self.issuer, **urls}
        else:
            status, document = 200, {"keys": [self.key.as_dict(private=False)]}
        return status, {}, json.dumps(document | self.documents.get(name, {})).encode()

    def _redeem(self, request):
        form = dict(parse_qsl(request.body.decode()))
        if request.headers["Authorization"] != f"Basic {b64encode(f'{CLIENT_ID}:{CLIENT_SECRET}'.encode()).decode()}":
            return 401, {"error": "invalid_client"}
        challenge, claims = self._grants.pop(form["code"], (None, None))
        if challenge != create_s256_code_challenge(form["code_verifier"]):
            return 400, {"error": "invalid_grant"}
        return 200, {"id_token": self.sign(claims), "access_token": "access", "token_type": "Bearer"}


class Visitor(Api):
    """A browser."""

    def __init__(self, provider, client=None):
        super().__init__(client or Client())
        self.provider = provider

    def depart(self, subject, path="/session/sso", **body):
        return self.provider.authorize(self.call("POST", path, {"name": "mill", **body})["url"], subject)

    def come_back(self, callback):
        return self.send("POST", "/session/sso/callback", callback)

    def go(self, path, subject, **body):
        return self.come_back(self.depart(subject, path, **body))

    def sign_in(self, subject):
        response = self.go("/session/sso", subject)
        assert response.status_code == 200, response.content

    def turned_away(self, subject, callback=None):
        """Why."""
        response = self.come_back(callback or self.depart(subject))
        assert response.status_code in (400, 403), response.content
        assert self.get("/session")["user"] is None
        return response.json()["errors"][0]["message"]
