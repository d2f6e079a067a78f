"""A browser that goes through the sign-in routes, and a security key in software."""

import hashlib
import json
import re
import secrets
from datetime import timedelta

import cbor2
import pyotp
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.conf import settings
from django.test import Client
from django.utils import timezone
from webauthn.helpers import bytes_to_base64url as encoded

from selvedge.accounts.models import SignIn
from selvedge.changes.encryption import decrypt
from selvedge.changes.models import Change
from selvedge.mail.models import OutgoingMail
from tests.support.api import Api, Member

PRESENT, VERIFIED, ATTESTED = 0x01, 0x04, 0x40


class Browser(Api):
    def __init__(self, address="127.0.0.1"):
        super().__init__(Client(enforce_csrf_checks=True, REMOTE_ADDR=address))
        self.get("/session")

    def send(self, method, path, body=None, **options):
        csrf = self.client.cookies.get("csrftoken")
        headers = {"X-CSRFToken": csrf.value if csrf else "", **options.pop("headers", {})}
        return super().send(method, path, body, headers=headers, **options)

    def try_password(self, email, password=Member.password):
        return self.send("POST", "/session", {"email": email, "password": password})

    def sign_in(self, member, password=Member.password):
        self.call("POST", "/session", {"email": member.user.email, "password": password})
        return self

    @property
    def has_access(self):
        return {200: True, 401: False}[self.send("GET", "/user").status_code]

    def add_key(self, key, name="Keyring"):
        options = self.call("POST", "/user/security_keys/challenge")["options"]
        return self.call("POST", "/user/security_keys", {"name": name, "credential": key.create(options)})

    def add_totp(self):
        """The app, and the recovery codes."""
        begun = self.call("POST", "/user/totp/seed")
        app = pyotp.parse_uri(begun["uri"])
        return app, self.call("POST", "/user/totp", {"token": begun["token"], "code": app.now()})["recovery_codes"]

    def signed(self, key, step, **faults):
        """The body that answers a new challenge of /session/`step`."""
        options = self.call("POST", f"/session/{step}/challenge")["options"]
        return {"method": "security_key", "credential": key.sign(options, **faults)}

    def show(self, key, step):
        return self.call("POST", f"/session/{step}", self.signed(key, step))


class SoftKey:
    def __init__(self, *, has_pin=True, counts=True):
        self.id, self.private = secrets.token_bytes(16), Ed25519PrivateKey.generate()
        self.has_pin, self.counts, self.counter, self.user_handle = has_pin, counts, 0, None

    def create(self, options, origin=None):
        self.user_handle = options["user"]["id"]
        public = cbor2.dumps({1: 1, 3: -8, -1: 6, -2: self.private.public_key().public_bytes_raw()})
        data = self._data(options["rp"]["id"], ATTESTED) + bytes(16) + len(self.id).to_bytes(2) + self.id + public
        attestation = cbor2.dumps({"fmt": "none", "attStmt": {}, "authData": data})
        return self._credential(_client_data("create", options, origin), attestationObject=encoded(attestation))

    def sign(self, options, origin=None, rp_id=None):
        client_data, data = _client_data("get", options, origin), self._data(rp_id or options["rpId"])
        signature = self.private.sign(data + hashlib.sha256(client_data).digest())
        parts = {"authenticatorData": encoded(data), "signature": encoded(signature), "userHandle": self.user_handle}
        return self._credential(client_data, **parts)

    def _data(self, rp_id, flags=0):
        self.counter += self.counts
        flags |= PRESENT | VERIFIED * self.has_pin
        return hashlib.sha256(rp_id.encode()).digest() + bytes([flags]) + self.counter.to_bytes(4)

    def _credential(self, client_data, **parts):
        response = {"clientDataJSON": encoded(client_data), **parts}
        return {"id": encoded(self.id), "rawId": encoded(self.id), "type": "public-key", "response": response}


def _client_data(ceremony, options, origin):
    data = {"type": f"webauthn.{ceremony}", "challenge": options["challenge"], "origin": origin or settings.PUBLIC_URL}
    return json.dumps(data).encode()


def next_code(app):
    """The present one was used to set the app up."""
    return {"method": "totp", "code": app.at(timezone.now(), counter_offset=1)}


def mails_to(address):
    mails = OutgoingMail.objects.filter(recipient=address).order_by("created_on")
    return [decrypt(bytes(mail.body)) for mail in mails]


def mailed_token(address, path):
    return re.findall(rf"{path}#(\S+)", "".join(mails_to(address)))[-1]


def let_proof_lapse():
    SignIn.objects.update(proved_on=timezone.now() - timedelta(minutes=11))


def trail(user, count):
    """The last lines of the audit trail about the user."""
    changes = Change.objects.filter(scope_id=user.id).order_by("version")
    return list(changes.values_list("summary", "succeeded"))[-count:]
