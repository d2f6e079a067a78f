"""What control demands of the TLS entries, and the keys that open them."""

import os

import pytest
from cryptography.hazmat.primitives.asymmetric import ed25519
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from selvedge.contract import edge_pb2 as pb
from tests.edge.harness import Edge
from tests.edge.scopes import PLATFORM_ID, Scope, organization, wire, zone, zone_entry
from tests.edge.tls_scopes import (
    SEALING_KEY,
    TICKET_SEED,
    Ca,
    Leaf,
    certificate,
    certified,
    certified_name,
    dns_challenge,
    http_challenge,
    issued,
    new_key,
    platform_tls,
    seal,
    send_keyring,
    zone_tls,
)

ZONE_ID = b"the zone of shop"
WWW = "www.shop.test"
CHALLENGE = "_acme-challenge.shop.test"
CA = Ca()
LEAF = CA.issue(WWW)
OTHER_KEY = pb.SealingKey(id=b"another key's id", secret=bytes(range(32)))


@pytest.fixture(scope="module")
def shared_edge(tmp_path_factory):
    with Edge(tmp_path_factory.mktemp("edge")) as edge:
        send_keyring(edge)
        yield edge


def shop(entries):
    return Scope(zone_entry("shop.test") | entries, ZONE_ID)


def outcome(edge, update):
    [result] = edge.offer(update)
    return result.outcome


def with_chain(*chain, key=LEAF.pkcs8, scope_id=ZONE_ID):
    message = pb.Certificate(chain=chain, private_key=seal(key, scope_id))
    return {bytes([pb.CERTIFICATE]) + LEAF.id: message.SerializeToString()}


def with_damaged_key(kind, position):
    leaf = CA.issue(WWW, kind=kind)
    key = bytearray(leaf.pkcs8)
    key[position] ^= 1
    return with_chain(leaf.der, key=bytes(key))


def hosts(count):
    return [{"host": f"*.h_{number}.shop.test"} for number in range(count)]


def test_edge_says_that_it_knows_every_kind_of_entry(shared_edge):
    with shared_edge.connect() as worker:
        assert worker.call(hello=pb.Hello()).inventory.newest_entry_kind == max(pb.EntryKind.values())


def test_entries_at_their_limits_are_taken_and_can_be_deleted(shared_edge):
    leaves = [CA.issue(WWW, "*.shop.test", kind=kind) for kind in ("p256", "p384", "rsa")]
    entries = certified(ZONE_ID, *leaves) | with_chain(LEAF.der, *[CA.der] * 8)
    entries |= certified_name("shop.test", *[pb.Candidate(certificate_id=os.urandom(16)) for _ in range(32)])
    entries |= issued(LEAF, pb.Issued.CLIENT) | http_challenge("a-Z_9" + "x" * 123, "token.thumbprint")
    entries |= dns_challenge(CHALLENGE, *[f"{number:255}" for number in range(256)])
    entries |= zone_tls(
        cipher_suites=[0xC02B, 0xC02C, 0xC02F, 0xC030, 0xCCA8, 0xCCA9],
        client_certificate_hosts=hosts(1000),
        origin_pull_hosts=hosts(1000),
        client_authorities=[CA.der],
    )
    scope = shop(entries)
    shared_edge.push(scope, Scope(platform_tls([(TICKET_SEED, second) for second in range(8)]), PLATFORM_ID))
    shared_edge.push(scope.delta(dict.fromkeys(entries)))
    assert shared_edge.inventory()[ZONE_ID].digest == shop({}).digest


ED25519 = ed25519.Ed25519PrivateKey.generate().private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption())
UNACCEPTABLE_IN_A_ZONE = [
    ("outside the platform's scope", platform_tls),
    ("its mode is unknown", lambda: zone_tls(mode=4)),
    ("its versions are unknown", lambda: zone_tls(versions=3)),
    ("0x009c is not ECDHE", lambda: zone_tls(cipher_suites=[0x9C])),
    ("0x300c02b is not ECDHE", lambda: zone_tls(cipher_suites=[0x0300C02B])),
    ("0xc02b is listed twice", lambda: zone_tls(cipher_suites=[0xC02B, 0xC02B])),
    ("HSTS value", lambda: zone_tls(hsts="max-age=1\r\nSet-Cookie: a=b")),
    ("HSTS value", lambda: zone_tls(hsts="x" * 257)),
    ("more than 1000 hosts", lambda: zone_tls(client_certificate_hosts=hosts(1001))),
    ("more than 1000 hosts", lambda: zone_tls(origin_pull_hosts=hosts(1001))),
    ("a host is not a name", lambda: zone_tls(client_certificate_hosts=[{"host": "WWW.shop.test"}])),
    ("a host is not a name", lambda: zone_tls(client_certificate_hosts=[{"host": "shop.test."}])),
    ("a host is not a name", lambda: zone_tls(origin_pull_hosts=[{"host": "a.*.shop.test"}])),
    ("a host is not a name", lambda: zone_tls(origin_pull_hosts=[{"host": ""}])),
    ("id is not 16 bytes", lambda: zone_tls(origin_pull_certificate=b"short")),
    ("id is not 16 bytes", lambda: zone_tls(origin_pull_hosts=[{"host": WWW, "certificate": b"short"}])),
    ("authority's certificate cannot be parsed", lambda: zone_tls(client_authorities=[CA.pem.encode()])),
    ("more than 64 authorities", lambda: zone_tls(client_authorities=[CA.der] * 65)),
    ("does not have 1 to 9", with_chain),
    ("does not have 1 to 9", lambda: with_chain(LEAF.der, *[CA.der] * 9)),
    ("its leaf cannot be parsed", lambda: with_chain(LEAF.der + b"\0")),
    ("issuer's certificate cannot be parsed", lambda: with_chain(LEAF.der, CA.der[:-1])),
    ("does not open", lambda: with_chain(LEAF.der, scope_id=b"some other scope")),
    ("does not open", lambda: {bytes([pb.CERTIFICATE]) + LEAF.id: pb.Certificate(chain=[CA.der]).SerializeToString()}),
    ("does not belong to its leaf", lambda: with_chain(CA.der, LEAF.der)),
    ("does not belong to its leaf", lambda: certificate(ZONE_ID, Leaf(LEAF.certificate, new_key("rsa")))),
    ("does not belong to its leaf", lambda: with_damaged_key("p256", 50)),
    ("does not belong to its leaf", lambda: with_damaged_key("rsa", 400)),
    ("its key is not PKCS#8", lambda: with_chain(LEAF.der, key=b"no key at all")),
    ("its key is not PKCS#8", lambda: with_chain(LEAF.der, key=ED25519)),
    ("its key is not PKCS#8", lambda: certificate(ZONE_ID, CA.issue(WWW, kind="p521"))),
    ("its key is not PKCS#8", lambda: certificate(ZONE_ID, CA.issue(WWW, kind="rsa1024"))),
    ("key of a certificate is malformed", lambda: {bytes([pb.CERTIFICATE]) + b"short": b""}),
    ("more than 32 certificates", lambda: certified_name(WWW, *[pb.Candidate(certificate_id=LEAF.id)] * 33)),
    ("id is not 16 bytes", lambda: certified_name(WWW, pb.Candidate())),
    ("*.test: it is outside the scope's zone", lambda: certified_name("*.test")),
    ("key of a certified name is malformed", lambda: {bytes([pb.CERTIFIED_NAME]) + wire("WWW.shop.test"): b""}),
    ("its purpose is unknown", lambda: issued(LEAF, pb.Issued.PURPOSE_UNSPECIFIED)),
    ("its purpose is unknown", lambda: issued(LEAF, 257)),
    ("key of an issued certificate is malformed", lambda: {bytes([pb.ISSUED]) + bytes(20): b"\x08\x01"}),
    ("key of a DNS challenge is malformed", lambda: dns_challenge(WWW, "value")),
    ("outside the scope's zone", lambda: dns_challenge("_acme-challenge.bank.test", "value")),
    ("more than 256 challenge values", lambda: dns_challenge(CHALLENGE, *map(str, range(257)))),
    ("not 1 to 255 bytes", lambda: dns_challenge(CHALLENGE, "")),
    ("not 1 to 255 bytes", lambda: dns_challenge(CHALLENGE, "x" * 256)),
    ("key of an HTTP challenge is malformed", lambda: http_challenge("", "answer")),
    ("key of an HTTP challenge is malformed", lambda: http_challenge("../etc", "answer")),
    ("key of an HTTP challenge is malformed", lambda: http_challenge("x" * 129, "answer")),
    ("its key authorization", lambda: http_challenge("token", "two\nlines")),
]


@pytest.mark.parametrize(("reason", "entries"), UNACCEPTABLE_IN_A_ZONE)
def test_unacceptable_entry_of_a_zone_is_refused_with_its_cause(shared_edge, reason, entries):
    [result] = shared_edge.offer(shop(entries()))
    assert result.outcome == pb.Result.REFUSED
    assert reason in result.reason


@pytest.mark.parametrize(
    ("reason", "fields"),
    [
        ("more than 8 ticket seeds", {"seeds": [(TICKET_SEED, second) for second in range(9)]}),
        ("not in ascending order", {"seeds": [(TICKET_SEED, 2), (TICKET_SEED, 1)]}),
        ("seed is not 32 bytes", {"seeds": [(TICKET_SEED + b"!", 0)]}),
        ("port is above 65535", {"https_port": 65536}),
        ("cannot be parsed", {"origin_authorities": [b"nonsense"]}),
    ],
)
def test_unacceptable_entry_of_the_platform_is_refused_with_its_cause(shared_edge, reason, fields):
    [result] = shared_edge.offer(Scope(platform_tls(**fields), PLATFORM_ID))
    assert result.outcome == pb.Result.REFUSED
    assert reason in result.reason


def test_scope_without_a_zone_has_no_certificates(shared_edge):
    scope = organization()
    scope.entries |= certificate(scope.id, LEAF)
    assert outcome(shared_edge, scope) == pb.Result.REFUSED


def test_renaming_a_zone_has_its_certified_names_checked_again(shared_edge):
    scope = zone("old.test", entries=certified_name("www.old.test"))
    shared_edge.push(scope)
    assert outcome(shared_edge, scope.delta(zone_entry("new.test"))) == pb.Result.WRONG_BASE


def test_update_fails_until_its_sealing_key_comes_and_after_it_goes(edge):
    first, second = (shop(certificate(ZONE_ID, LEAF, key)) for key in (SEALING_KEY, OTHER_KEY))
    assert outcome(edge, first) == pb.Result.FAILED
    send_keyring(edge, SEALING_KEY)
    send_keyring(edge, OTHER_KEY)
    edge.stop()
    edge.start()
    edge.push(first, second)
    send_keyring(edge, OTHER_KEY, is_exclusive=True)
    assert [outcome(edge, first), outcome(edge, second)] == [pb.Result.FAILED, pb.Result.APPLIED]


def test_store_opens_no_sealed_value_under_another_key_of_the_edge(edge):
    scope = shop(certificate(ZONE_ID, LEAF))
    send_keyring(edge)
    edge.stop()
    edge.authority.issue_edge("edge-1")
    edge.start()
    assert outcome(edge, scope) == pb.Result.FAILED
    send_keyring(edge)
    edge.push(scope)


@pytest.mark.parametrize(
    ("reason", "keys"),
    [
        ("more than 16", [pb.SealingKey(id=bytes([number] * 16), secret=bytes(32)) for number in range(17)]),
        ("is not 32 bytes", [pb.SealingKey(id=bytes(16), secret=bytes(16))]),
        ("with an id of 16", [pb.SealingKey(secret=bytes(32))]),
        ("have the same id", [OTHER_KEY, OTHER_KEY]),
        ("another sealing key under the same id", [pb.SealingKey(id=SEALING_KEY.id, secret=bytes(32))]),
    ],
)
def test_unacceptable_keyring_is_refused_and_changes_nothing(shared_edge, reason, keys):
    with shared_edge.connect() as worker:
        [result] = worker.call(keyring=pb.Keyring(keys=keys, is_exclusive=True)).results.results
    assert result.outcome == pb.Result.REFUSED
    assert reason in result.reason
    shared_edge.push(shop(certificate(ZONE_ID, LEAF)))
