"""Let's Encrypt's test server, on loopback, validating against a real edge."""

import http.client
import json
import os
import secrets
import ssl
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import dns.message
import dns.name
import dns.query
import josepy
from cryptography import x509

from selvedge_deploy.ports import PLATFORM_ZONE
from selvedge_deploy.processes import Child
from tests.support.certificates import authority, key_pem, leaf, server_context
from tests.support.resolver import Resolver
from tests.support.waiting import PATIENCE_SECONDS
from tests.support.web import serving

CAA_IDENTITY = "pebble.test"
NEW_ORDER, FINALIZE, CHALLENGE, REVOKE = "/order-plz", "/finalize-order/", "/chalZ/", "/revoke-cert"
RENEWAL_INFO = "/renewal-info/"
KEPT_HEADERS = ("Content-Type", "Location", "Link", "Replay-Nonce", "Retry-After")


class Internet(Resolver):
    """The edge answers for the zones that are delegated to it. What `set` gave stands for every other DNS host."""

    def __init__(self):
        super().__init__()
        self.edge_address, self.edge_port = "127.0.0.1", None
        self.delegated = {PLATFORM_ZONE}
        # For a signed zone, the Unbound that is asked in the edge's place.
        self.validators = {}

    def _look_up(self, query, name, rdtype):
        response = dns.message.make_response(query, recursion_available=True)
        if not self._is_delegated(name):
            response = super()._look_up(query, name, rdtype)
            last = response and response.answer and response.answer[-1]
            if not last or last.rdtype == rdtype or not self._is_delegated(name := last[0].target):
                return response
        above = (each for zone, each in tuple(self.validators.items()) if name.is_subdomain(dns.name.from_text(zone)))
        port = next((each.port for each in above), self.edge_port)
        question = dns.message.make_query(name, rdtype, use_edns=0)
        answer = dns.query.udp_with_fallback(question, self.edge_address, PATIENCE_SECONDS, port)[0]
        response.answer += answer.answer
        response.set_rcode(answer.rcode())
        return response

    def _is_delegated(self, name):
        is_ours = any(name.is_subdomain(dns.name.from_text(zone)) for zone in tuple(self.delegated))
        return is_ours and name not in self._faults


class Call(NamedTuple):
    path: str
    payload: dict

    @property
    def hosts(self):
        return sorted(each["value"] for each in self.payload.get("identifiers", ()))


def problem(status, code, detail, headers=(), **more):
    """An answer for `Pebble.script`."""
    body = json.dumps({"type": f"urn:ietf:params:acme:error:{code}", "detail": detail, **more}).encode()
    return status, {"Content-Type": "application/problem+json", **dict(headers)}, body


def renewal_id(certificate):
    """RFC 9773 section 4.1."""
    key_id = certificate.extensions.get_extension_for_class(x509.AuthorityKeyIdentifier).value.key_identifier
    digits = f"{certificate.serial_number:x}"
    serial = bytes.fromhex(digits.zfill(len(digits) + len(digits) % 2))
    return ".".join(map(josepy.encode_b64jose, (key_id, b"\0" + serial if serial[0] & 0x80 else serial)))


class Pebble:
    """It wants an external account. Clients reach it through a stand-in that adds what Debian's version lacks.

    That is a CAA identity, and renewal information: `windows` has the start of some certificates' by `renewal_id`.
    `script`, if set, sees each Call first, and returns an answer or None to leave it to Pebble.
    """

    def __init__(self, folder, resolver, http_port, own_ports):
        self.calls, self.windows, self.script = [], {}, None
        self._port, self._management_port = own_ports
        self._binding = josepy.encode_b64jose(secrets.token_bytes(32))
        self._teardown = ExitStack()
        root = authority("Pebble's web servers")
        self._identity = leaf("localhost", issuer=root)
        self._context = ssl.create_default_context(cadata=root.pem)
        self._ca_file = folder / "ca.pem"
        self._ca_file.write_text(root.pem)
        (folder / "identity.pem").write_text(self._identity.pem + key_pem(self._identity.key))
        configuration = {
            "listenAddress": f"127.0.0.1:{self._port}",
            "managementListenAddress": f"127.0.0.1:{self._management_port}",
            "certificate": str(folder / "identity.pem"),
            "privateKey": str(folder / "identity.pem"),
            "httpPort": http_port,
            "externalAccountBindingRequired": True,
            "externalAccountMACKeys": {"selvedge": self._binding},
        }
        (folder / "pebble.json").write_text(json.dumps({"pebble": configuration}))
        command = ["pebble", "-config", folder / "pebble.json", "-dnsserver", resolver.address]
        no_dice = {"PEBBLE_VA_NOSLEEP": "1", "PEBBLE_WFE_NONCEREJECT": "0", "PEBBLE_AUTHZREUSE": "0"}
        self._process = Child("pebble", command, folder / "pebble.log", {"PATH": os.environ["PATH"], **no_dice})

    def __enter__(self):
        with ExitStack() as teardown:
            self._process.start()
            teardown.callback(self._process.stop)
            self._process.wait_until(self._is_up)
            context = server_context(self._identity.pem, self._identity.key)
            self._front = f"https://localhost:{teardown.enter_context(serving(self._answer, context))}"
            self.root = self._ask(self._management_port, "GET", "/roots/0")[2].decode()
            self._teardown = teardown.pop_all()
        return self

    def __exit__(self, *_):
        self._teardown.close()

    @property
    def settings(self):
        return {
            "SELVEDGE_ACME_DIRECTORY": f"{self._front}/dir",
            "SELVEDGE_ACME_CA_FILE": str(self._ca_file),
            "SELVEDGE_ACME_EMAIL": "operator@example.test",
            "SELVEDGE_ACME_EAB_KEY_ID": "selvedge",
            "SELVEDGE_ACME_EAB_KEY": self._binding,
            "no_proxy": "localhost",
        }

    def client_context(self, *, rsa=False):
        """Trusts what Pebble issues, and nothing else."""
        context = ssl.create_default_context(cadata=self.root)
        if rsa:
            context.maximum_version = ssl.TLSVersion.TLSv1_2
            context.set_ciphers("ECDHE+aRSA+AESGCM")
        return context

    def orders_in(self, zone_name):
        return [call for call in self.calls if call.path == NEW_ORDER and call.hosts[0].endswith(zone_name)]

    def is_revoked(self, certificate):
        body = self._ask(self._management_port, "GET", f"/cert-status-by-serial/{certificate.serial_number:x}")[2]
        return json.loads(body)["Status"] == "Revoked"

    def _is_up(self):
        with suppress(OSError):
            return all(self._ask(port, "GET", "/")[0] for port in (self._port, self._management_port))

    def _answer(self, request):
        payload = request.body and josepy.decode_b64jose(json.loads(request.body)["payload"])
        self.calls.append(call := Call(request.path, json.loads(payload or "{}")))
        if scripted := self.script and self.script(call):
            return scripted
        if call.path.startswith(RENEWAL_INFO):
            start = self.windows.get(call.path.removeprefix(RENEWAL_INFO), datetime.now(UTC) + timedelta(days=60))
            window = {"start": start.isoformat(), "end": (start + timedelta(hours=1)).isoformat()}
            headers = {"Content-Type": "application/json", "Retry-After": "7200"}
            return 200, headers, json.dumps({"suggestedWindow": window}).encode()
        status, headers, body = self._forward(request)
        if call.path == "/dir":
            directory = json.loads(body)
            directory["meta"]["caaIdentities"] = [CAA_IDENTITY]
            body = json.dumps({**directory, "renewalInfo": self._front + RENEWAL_INFO.rstrip("/")}).encode()
        return status, headers, body

    def _forward(self, request):
        """With the Host that the client named, from which Pebble makes its URLs."""
        return self._ask(self._port, request.command, request.path, request.body, dict(request.headers))

    def _ask(self, port, method, path, body=None, headers=None):
        connection = http.client.HTTPSConnection("localhost", port, timeout=PATIENCE_SECONDS, context=self._context)
        with closing(connection):
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            kept = {name: value for name in KEPT_HEADERS if (value := response.getheader(name))}
            return response.status, kept, response.read()
