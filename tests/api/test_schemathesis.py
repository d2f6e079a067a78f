"""Requests that Schemathesis makes from the OpenAPI document, valid and invalid: none may end in a 5xx."""

import json
import re
import socket
import zlib
from ipaddress import ip_address

import pytest
import schemathesis
from django.db import connection, transaction
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from drf_spectacular.generators import SchemaGenerator
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from selvedge.accounts.models import Factor, User
from selvedge.accounts.permissions import ANYONE, BROWSER
from selvedge.marketplace.tests.installing import install, publish, text, widget
from selvedge.marketplace.tests.publishing import own_version
from selvedge.rules.tests.rulesets import CUSTOM, add_list, put_rules, rule
from tests.support.api import policy
from tests.support.conformance import IS_THOROUGH

EXAMPLES = 200 if IS_THOROUGH else 6
DOCUMENT = json.loads(json.dumps(SchemaGenerator().get_schema(public=True)))
# The quick run takes a fixed sixth of the operations.
OPERATIONS = [
    found.ok()
    for found in schemathesis.openapi.from_dict(DOCUMENT).get_all_operations()
    if IS_THOROUGH or zlib.crc32(found.ok().label.encode()) % 6 == 0
]


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """A generated body may name any host as an identity provider."""

    def confined(original, host_of):
        def call(*arguments, **options):
            if (host := host_of(arguments)) is not None and not is_loopback(host):
                raise OSError(f"{host!r} is not on this machine")
            return original(*arguments, **options)

        return call

    def peer(arguments):
        return arguments[-1][0] if isinstance(arguments[-1], tuple) else None

    monkeypatch.setattr(socket, "getaddrinfo", confined(socket.getaddrinfo, lambda arguments: arguments[0]))
    for method in ("connect", "connect_ex", "sendto"):
        monkeypatch.setattr(socket.socket, method, confined(getattr(socket.socket, method), peer))


def is_loopback(host):
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return False


@pytest.fixture
def ids(owner, operation):
    """Real objects, since a request for one that does not exist ends before its body is read."""
    User.objects.update(is_operator=True, strongest_factor=Factor.SECURITY_KEY)
    zone = owner.add_zone("shop.test")
    token = {"name": "spare", "policies": [policy(["Zone Read"], {"com.cloudflare.api.account.zone.*": "*"})]}
    role = {"name": "Own", "permission_keys": ["zone:read"]}
    return {
        **firewall_ids(owner, zone, operation.path),
        **app_ids(owner, zone, operation.path),
        "account_id": owner.organization.id.hex,
        "zone_id": zone.removeprefix("/zones/"),
        "record_id": owner.call("POST", f"{zone}/dns_records", {"name": "a", "type": "A", "content": "192.0.2.1"})[
            "id"
        ],
        "member_id": owner.invite("guest@example.test", "DNS", send_mail=False)["id"],
        "membership_id": owner.get("/memberships")[0]["id"],
        "role_id": owner.call("POST", f"{owner.account}/roles", role)["id"],
        "token_id": owner.call("POST", "/user/tokens", token)["id"],
    }


def firewall_ids(owner, zone, path):
    holder = {"zones": zone, "accounts": owner.account}.get(path.split("/")[1], "/operator")
    if "/rulesets/" in path:
        ruleset = put_rules(owner, holder, rule())
        return {"ruleset_id": ruleset["id"], "rule_id": ruleset["rules"][0]["id"], "phase": CUSTOM, "number": "1"}
    if "/access_rules/" in path:
        ban = {"mode": "block", "configuration": {"target": "asn", "value": "1"}}
        return {"rule_id": owner.call("POST", f"{holder}/firewall/access_rules/rules", ban)["id"]}
    return {"list_id": add_list(owner, "spare")[-32:]} if "{list_id}" in path else {}


def app_ids(owner, zone, path):
    if not re.search(r"\{(app|version|install)_id\}", path):
        return {}
    app = publish(owner, widget(), {"text": text()})
    ids = {"app_id": app["id"], "version_id": app["version_id"]}
    if path.startswith("/operator"):
        owner.call("POST", f"{own_version(owner, app)}/submission")
    return ids | {"install_id": install(owner, zone, app)[-32:]} if "{install_id}" in path else ids


def send(caller, case, ids):
    path = case.path.format_map({name: ids.get(name, "f" * 32) for name in case.path_parameters or {}})
    query = {name: "" if value is None else value for name, value in (case.query or {}).items()}
    if case.media_type == "multipart/form-data" and isinstance(case.body, dict):
        body = encode_multipart(BOUNDARY, {name: str(value) for name, value in case.body.items()})
        return caller.client.generic(case.method, f"/client/v4{path}", body, MULTIPART_CONTENT, query_params=query)
    body = case.body if isinstance(case.body, bytes) else json.dumps(case.body, default=str).encode()
    return caller.send(case.method, path, body if case.media_type else None, query_params=query)


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.label)
def test_no_request_causes_a_server_error(owner, ids, operation):
    is_for_browsers = operation.definition.raw["x-permission"] in (ANYONE, BROWSER)

    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode]))
    def check(case):
        with transaction.atomic():
            response = send(owner.browser() if is_for_browsers else owner, case, ids)
            connection.check_constraints()  # as a commit would
            transaction.set_rollback(True)
        assert response.status_code < 500, response.content

    check()
