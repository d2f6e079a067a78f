"""Certificates from Pebble, which validates against the real edge."""

import threading
from datetime import UTC, datetime, timedelta
from functools import partial

import josepy
import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding

from tests.support import waiting
from tests.support.certificates import leaf
from tests.support.conformance import thorough
from tests.support.pebble import CAA_IDENTITY, CHALLENGE, FINALIZE, NEW_ORDER, REVOKE, problem, renewal_id
from tests.support.validators import unbound
from tests.support.waiting import PATIENCE_SECONDS

# An order takes seconds, and asking all the while would cost more than it does.
wait_for = partial(waiting.wait_for, pause=0.25)


class Site:
    def __init__(self, stack, *, is_delegated=True, **fields):
        self.stack, self.pebble, self.edge = stack, stack.pebble, stack.edges[0]
        self.zone = stack.add_zone()
        self.name, self.id = self.zone["name"], self.zone["id"]
        self.www = f"www.{self.name}"
        if fields:
            self.api("PATCH", "", fields)
        if is_delegated:
            stack.resolver.delegated.add(self.name)

    def api(self, method, path, body=None, **options):
        return self.stack.api(method, f"/zones/{self.id}{path}", body, **options)

    def proxy(self, name="www"):
        self.stack.add_record(self.zone, name, "127.0.0.1", proxied=True)
        return self

    def packs(self):
        return self.api("GET", "/ssl/certificate_packs?status=all")

    def settled(self, host=None, *, other_than=()):
        """Waits until the pack that has `host` has just one certificate of each type, on the edge."""

        def is_settled(pack):
            certificates = [each for each in pack["certificates"] if each["id"] not in other_than]
            statuses = [each["status"] for each in certificates]
            return statuses == ["active"] * 2 == [each["status"] for each in pack["certificates"]]

        def found():
            packs = (pack for pack in self.packs() if (host or self.name) in pack["hosts"])
            return next((pack for pack in packs if is_settled(pack) and not pack["validation_errors"]), None)

        return wait_for(found, f"certificates for {host or self.name}")

    def failing(self):
        """Waits for a pack that has a problem."""
        return wait_for(lambda: next((pack for pack in self.packs() if pack["validation_errors"]), None), "a problem")

    def shown(self, host=None, *, rsa=False):
        return self.edge.certificate(host or self.www, self.pebble.client_context(rsa=rsa))

    def retry(self):
        self.api("PATCH", f"/ssl/certificate_packs/{self.packs()[0]['id']}", {})

    def age(self, assignments):
        """Stands in for the passing of time, once the CA has said when to renew them."""
        unasked = "SELECT 1 FROM tls_managedcertificate WHERE zone_id = %s AND ask_on < now()"
        wait_for(lambda: not self.stack.sql(unasked, self.id), "the renewal information")
        self.stack.sql(f"UPDATE tls_managedcertificate SET {assignments} WHERE zone_id = %s", self.id)
        self.retry()

    @property
    def orders(self):
        return self.pebble.orders_in(self.name)


@pytest.fixture
def stack(acme_stack):
    yield acme_stack
    acme_stack.pebble.script = None
    for zone in acme_stack.api("GET", "/zones"):
        acme_stack.api("DELETE", f"/zones/{zone['id']}")


@pytest.fixture
def site(stack):
    return Site(stack)


def ids(pack):
    return [certificate["id"] for certificate in pack["certificates"]]


def errors(pack):
    return " ".join(error["message"] for error in pack["validation_errors"])


def hosts_of(certificate):
    names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    return sorted(names.get_values_for_type(x509.DNSName))


def test_the_apex_and_its_wildcard_are_validated_by_dns_once_the_edge_has_both_answers(stack, site):
    challenge, seen = f"_acme-challenge.{site.name}", []

    def look_at_the_edge(call):
        if call.path.startswith(CHALLENGE):
            seen.append(site.edge.values(challenge, "TXT"))

    def freeze_the_edge_out(call):
        if call.path == NEW_ORDER:
            frozen.wait(PATIENCE_SECONDS)
        return look_at_the_edge(call)

    frozen, stack.pebble.script = threading.Event(), freeze_the_edge_out
    site.proxy()
    with stack.frozen("publish"):
        frozen.set()
        wait_for(lambda: [len(pack["validation_records"]) for pack in site.packs()] == [2], "the challenges")
        assert seen == []

    pack = site.settled()
    assert [len(values) for values in seen[:2]] == [2, 2]
    assert (pack["status"], pack["certificate_authority"]) == ("active", "other")
    assert hosts_of(site.shown()) == [f"*.{site.name}", site.name]
    assert isinstance(site.shown().public_key(), ec.EllipticCurvePublicKey)
    assert isinstance(site.shown(rsa=True).public_key(), rsa.RSAPublicKey)
    assert len(site.orders) == 2
    stack.wait_until_served(challenge, rtype="TXT")


@pytest.mark.parametrize(
    "alias", ["_acme-challenge", pytest.param("*", marks=thorough), pytest.param("other", marks=thorough)]
)
def test_a_signed_zone_is_validated_through_unbound_whatever_cname_is_in_the_way(stack, site, tmp_path, alias):
    stack.add_record(site.zone, "host", "192.0.2.1")
    site.api("POST", "/dns_records", {"name": alias, "type": "CNAME", "content": f"host.{site.name}"})
    site.api("PATCH", "/dnssec", {"status": "active"})
    anchors = {site.name: site.api("GET", "/dnssec")["ds"].partition(" DS ")[2]}
    with unbound(tmp_path / "unbound", ("127.0.0.1", site.edge.dns_port), anchors, caches=False) as resolver:
        stack.resolver.validators[site.name] = resolver
        site.proxy().settled()
        assert hosts_of(site.shown()) == [f"*.{site.name}", site.name]
        assert len(site.orders) == 2
        resolver.secure(site.www)
        del stack.resolver.validators[site.name]


def test_names_fall_back_to_http_when_dns_fails_and_are_renewed_with_always_use_https_on(stack, site):
    stack.resolver.fail(f"_acme-challenge.{site.name}")
    stack.resolver.fail(f"_acme-challenge.{site.www}")
    site.api("PATCH", "/settings/always_use_https", {"value": "on"})
    site.proxy()

    first = site.settled(site.www)
    old = site.shown()
    assert hosts_of(old) == [site.www]
    assert f"would not validate *.{site.name} by DNS" in errors(site.failing())
    assert site.edge.fetch(site.www, "/.well-known/acme-challenge/other")[0] in (301, 308)

    site.age("renew_on = now()")
    site.settled(site.www, other_than=ids(first))
    assert site.shown().public_key() != old.public_key()


def test_a_zone_whose_dns_is_elsewhere_waits_for_its_cname_and_then_is_validated_through_it(stack):
    site = Site(stack, is_delegated=False, type="partial").proxy()
    pack = site.failing()
    (record,) = pack["validation_records"]
    assert (pack["status"], record["status"]) == ("pending_validation", "pending")
    assert f"add a CNAME record at _acme-challenge.{site.www} with the target {record['cname_target']}" in errors(pack)
    assert site.orders == []

    stack.resolver.set(record["cname"], "CNAME", f"{record['cname_target']}.")
    site.retry()
    assert site.settled(site.www)["validation_records"] == [{**record, "status": "active"}]
    assert hosts_of(site.shown()) == [site.www]
    stack.wait_until_served(record["cname_target"], rtype="TXT")


@thorough
def test_a_caa_record_that_bars_us_is_named_and_nothing_is_ordered_until_it_allows_us(stack, site):
    def add_caa(issuer):
        site.api(
            "POST", "/dns_records", {"name": "@", "type": "CAA", "data": {"flags": 0, "tag": "issue", "value": issuer}}
        )

    add_caa("other.test")
    words = errors(site.proxy().failing())
    assert f'The CAA records at {site.name} (0 issue "other.test") do not let' in words
    assert f'0 issue "{CAA_IDENTITY}"' in words
    assert site.orders == []

    add_caa(CAA_IDENTITY)
    site.retry()
    site.settled()


def test_a_certificate_is_renewed_early_when_the_ca_says_so_and_names_what_it_replaces(stack, site):
    first = site.proxy().settled()
    old, old_rsa = site.shown(), site.shown(rsa=True)
    stack.pebble.windows[renewal_id(old)] = datetime.now(UTC) - timedelta(days=1)
    conflict = problem(409, "alreadyReplaced", "an order has claimed it")
    stack.pebble.script = lambda call: conflict if "replaces" in call.payload else None

    site.age("ask_on = now(), created_on = now() - interval '1 day'")
    site.settled(other_than=[first["primary_certificate"]])
    assert [call.payload.get("replaces") for call in site.orders[2:]] == [renewal_id(old), None]
    assert site.shown() != old
    assert site.shown(rsa=True) == old_rsa


def test_a_failed_renewal_keeps_the_old_certificate_says_why_and_mails_once(stack, site):
    first = site.proxy().settled()
    old = site.shown()
    stack.pebble.script = lambda call: (500, {}, b"<h1>Oops</h1>") if call.path == NEW_ORDER else None
    site.age("renew_on = now(), valid_from = now() - interval '70 days', expires_on = now() + interval '20 days'")

    pack = site.failing()
    assert (pack["status"], ids(pack), site.shown()) == ("active", ids(first), old)
    assert errors(pack) == "The certificate authority cannot be reached, or is out of order."
    assert errors(pack) in stack.mail_to(stack.info["email"], site.name)

    site.retry()
    wait_for(lambda: stack.sql("SELECT 1 FROM tls_setback WHERE failures = 2"), "a second failure")
    assert stack.sql("SELECT count(*) FROM mail_outgoingmail WHERE subject LIKE %s", f"%{site.name}%") == [(1,)]

    stack.pebble.script = None
    site.retry()
    site.settled(other_than=ids(first))


@thorough
def test_a_restarted_worker_finishes_an_order_and_finds_zones_that_nothing_announced(stack, site):
    is_finalizing, has_died = threading.Event(), threading.Event()

    def stall(call):
        if call.path.startswith(FINALIZE) and not is_finalizing.is_set():
            is_finalizing.set()
            has_died.wait(PATIENCE_SECONDS)

    stack.pebble.script = stall
    site.proxy()
    assert is_finalizing.wait(PATIENCE_SECONDS)
    with stack.down("certificates"):
        has_died.set()
        unannounced = Site(stack).proxy()
        stack.sql("DELETE FROM tls_coveragereview WHERE zone_id = %s", unannounced.id)
    unannounced.settled()
    site.settled()
    assert len(site.orders) == 2
    assert site.shown()


@thorough
def test_the_drill_revokes_only_what_has_a_successor_and_resumes_where_it_was_held_up(stack, site):
    blocked = Site(stack).proxy()
    site.proxy().settled()
    site.api("PATCH", "/settings/tls_client_auth", {"value": "on"})
    upload = site.api("POST", "/custom_certificates", leaf(f"own.{site.name}").upload(bundle_method="force"))
    blocked.settled()
    old, held = ([each.shown(), each.shown(rsa=True)] for each in (site, blocked))
    others = "SELECT id FROM tls_ticketseed UNION SELECT key_id FROM tls_issuedpullcertificate"
    old_secrets = {*stack.sql(others), *stack.sql("SELECT key_id FROM tls_managedcertificate")}
    shown_at_revocation = []

    def script(call):
        if call.path == REVOKE:
            shown_at_revocation.append((call.payload["certificate"], site.shown(), site.shown(rsa=True)))
        if call.path == NEW_ORDER and call.hosts[0].endswith(blocked.name):
            return problem(400, "rejectedIdentifier", "not today")
        return None

    stack.pebble.script = script
    with pytest.raises(AssertionError, match="Not finished"):
        stack.manage("reissue_certificates")
    new = [site.shown(), site.shown(rsa=True)]
    assert [stack.pebble.is_revoked(each) for each in (*old, *new, *held)] == [True] * 2 + [False] * 4
    assert not any(revoked in map(as_in_acme, shown) for revoked, *shown in shown_at_revocation)
    assert blocked.shown() == held[0]

    stack.pebble.script = None
    output = stack.manage("reissue_certificates")
    assert "Resuming" in output
    assert "left to reissue: 0, to revoke: 0" in output
    assert f"{site.name}: custom certificate {upload['id']}" in output
    assert all(map(stack.pebble.is_revoked, held))
    assert [site.shown(), site.shown(rsa=True)] == new
    assert old_secrets.isdisjoint([*stack.sql(others), *stack.sql("SELECT id FROM changes_secret")])


def as_in_acme(certificate):
    return josepy.encode_b64jose(certificate.public_bytes(Encoding.DER))
