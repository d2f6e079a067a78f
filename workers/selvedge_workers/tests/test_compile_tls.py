import hashlib
import random

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.serialization import Encoding, load_der_private_key

from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Secret
from selvedge.changes.recording import changing
from selvedge.changes.scopes import EVERYTHING
from selvedge.contract import edge_pb2
from selvedge.dns.names import to_wire
from selvedge.fleet.models import Entry
from selvedge.tls import topics
from selvedge.tls.actions.sealing import sealing_keys
from selvedge.tls.models import Authority, ManagedCertificate, SealingKey
from selvedge.zones.models import Zone
from selvedge_workers.compile import compile_scope
from tests.support.certificates import authority, client_order, leaf, origin_order, rsa_key

HOST = "www.shop.test"


def policy_of(site):
    return edge_pb2.ZoneTls.FromString(site.entries().get(bytes([edge_pb2.ZONE_TLS]), b""))


def certificate_of(site, certificate_id):
    return edge_pb2.Certificate.FromString(site.entries()[bytes([edge_pb2.CERTIFICATE]) + certificate_id])


def candidates(site, host=HOST):
    value = site.entries().get(bytes([edge_pb2.CERTIFIED_NAME]) + to_wire(host), b"")
    return edge_pb2.CertifiedName.FromString(value).candidates


def leaves(site, host=HOST):
    return [certificate_of(site, each.certificate_id).chain[0] for each in candidates(site, host)]


def der_of(result):
    return x509.load_pem_x509_certificate(result["certificate"].encode()).public_bytes(Encoding.DER)


def put(site, method, path, body=None):
    return site.member.call(method, f"{site.path}/{path}", body)


def add_managed(site, pack_type, holder):
    zone = Zone.objects.get(id=site.id)
    with changing(zone, actor=SYSTEM) as change:
        pack = zone.packs.create(type=pack_type, hosts=[HOST])
        row = ManagedCertificate(zone=zone, pack=pack, version=change.version).holding([holder.certificate], holder.key)
        row.ordered_on = row.valid_from = row.renew_on = row.created_on
        row.save()
        change.touch(*topics.of_certificate(row))


def test_the_settings_become_the_zones_policy(site):
    assert bytes([edge_pb2.ZONE_TLS]) not in site.entries()
    hsts = {"enabled": True, "max_age": 600, "include_subdomains": True, "preload": True, "nosniff": True}
    settings = {
        "ssl": "strict",
        "tls_1_3": "off",
        "ciphers": ["ECDHE-RSA-AES256-GCM-SHA384", "ECDHE-ECDSA-CHACHA20-POLY1305", "ECDHE-RSA-AES256-GCM-SHA384"],
        "http2": "off",
        "always_use_https": "on",
        "security_header": {"strict_transport_security": hsts},
    }
    put(site, "PATCH", "settings", {"items": [{"id": name, "value": value} for name, value in settings.items()]})
    assert policy_of(site) == edge_pb2.ZoneTls(
        mode="STRICT",
        versions="ONLY_TLS_1_2",
        cipher_suites=[0xC030, 0xCCA9],
        refuses_http2=True,
        always_use_https=True,
        hsts="max-age=600; includeSubDomains; preload",
        nosniff=True,
    )


def test_a_certificate_travels_in_order_with_its_key_sealed_for_its_zone(site):
    issuer = authority("Issuer", authority("Root"))
    own = leaf(HOST, issuer=issuer)
    put(site, "POST", "custom_certificates", own.upload(certificate=issuer.pem + own.pem))
    (candidate,) = candidates(site)
    entry = certificate_of(site, candidate.certificate_id)
    assert (entry.chain, candidate.not_after) == (
        [own.der, issuer.der],
        own.certificate.not_valid_after_utc.timestamp(),
    )
    (secret,) = sealing_keys().values()
    opened = AESGCM(secret).decrypt(entry.private_key.nonce, entry.private_key.ciphertext, site.id.bytes)
    assert load_der_private_key(opened, None).public_key() == own.key.public_key()


def test_custom_comes_before_advanced_and_that_before_universal(site):
    preferred, newer, advanced, universal = (leaf(HOST) for _ in range(4))
    first = put(site, "POST", "custom_certificates", preferred.upload())
    put(site, "POST", "custom_certificates", newer.upload())
    add_managed(site, "advanced", advanced)
    add_managed(site, "universal", universal)
    assert leaves(site) == [newer.der, preferred.der, advanced.der, universal.der]
    put(site, "PUT", "custom_certificates/prioritize", {"certificates": [{"id": first["id"], "priority": 1}]})
    assert leaves(site) == [preferred.der, newer.der, advanced.der, universal.der]
    assert len({each.rank for each in candidates(site)}) == 4


def test_no_number_of_uploads_crowds_out_what_a_client_may_need(site):
    universal, only_rsa, lasting = leaf(HOST), leaf(HOST, key=rsa_key()), leaf(HOST, days=(-1, 900))
    add_managed(site, "universal", universal)
    for holder in (only_rsa, lasting, *(leaf(HOST) for _ in range(33))):
        put(site, "POST", "custom_certificates", holder.upload())
    offered = leaves(site)
    assert len(offered) <= 32
    assert (offered[0], offered[-3:]) == (holder.der, [lasting.der, only_rsa.der, universal.der])


def test_an_issued_certificate_is_listed_in_its_zone_until_it_is_revoked(site, site_of):
    other = site_of(site.member, "blog.test")
    for path, order, purpose in (
        ("/certificates", origin_order(HOST), "ORIGIN"),
        (f"{site.path}/client_certificates", client_order("sensor"), "CLIENT"),
    ):
        result = site.member.call("POST", path, order)
        key = bytes([edge_pb2.ISSUED]) + hashlib.sha256(der_of(result)).digest()
        assert site.entries()[key] == edge_pb2.Issued(purpose=purpose).SerializeToString()
        assert key not in other.entries()
        site.member.call("DELETE", f"{path}/{result['id']}")
        assert key not in site.entries()


def test_devices_stay_valid_when_their_zone_is_given_away(site, stranger):
    put(site, "PUT", "certificate_authorities/hostname_associations", {"hostnames": [HOST], "required": False})
    device = put(site, "POST", "client_certificates", client_order("sensor"))
    givers = der_of(put(site, "GET", "client_certificates/root"))
    assert policy_of(site) == edge_pb2.ZoneTls(client_certificate_hosts=[{"host": HOST}], client_authorities=[givers])
    offer = put(site, "POST", "transfer", {"account": {"id": stranger.organization.id.hex}})
    stranger.call("PUT", f"{stranger.account}/zone_transfers/{offer['id']}")
    site.member = stranger
    assert policy_of(site).client_authorities[1:] == [givers]
    put(site, "DELETE", f"client_certificates/{device['id']}")
    assert policy_of(site).client_authorities == [der_of(put(site, "GET", "client_certificates/root"))]


def test_origins_are_shown_the_hosts_certificate_then_the_upload_then_ours(site):
    def shown():
        return certificate_of(site, policy_of(site).origin_pull_certificate).chain[0]

    pulls, uploaded, special = "origin_tls_client_auth", leaf(), leaf()
    put(site, "POST", pulls, uploaded.upload())
    assert not policy_of(site).origin_pull_certificate
    put(site, "PATCH", "settings/tls_client_auth", {"value": "on"})
    assert x509.load_der_x509_certificate(shown()).subject.rfc4514_string() == "CN=shop.test"
    put(site, "PUT", f"{pulls}/settings", {"enabled": True})
    cert_id = put(site, "POST", f"{pulls}/hostnames/certificates", special.upload())["id"]
    config = [{"hostname": f"{name}.shop.test", "cert_id": cert_id, "enabled": name == "a"} for name in "ab"]
    put(site, "PUT", f"{pulls}/hostnames", {"config": config})
    enabled, disabled = policy_of(site).origin_pull_hosts
    assert (shown(), certificate_of(site, enabled.certificate).chain) == (uploaded.der, [special.der])
    assert disabled == edge_pb2.OriginPullHost(host="b.shop.test")


def test_a_change_compiles_only_what_it_touched(site):
    for name in "ab":
        put(site, "POST", "custom_certificates", leaf(f"{name}.shop.test").upload())
    compiled = compile_scope("zone", site.id, 9, {f"{topics.CERTIFIED_NAME}a.shop.test"}, quick=True)
    assert [key[0] for key in compiled.entries] == [edge_pb2.ZONE, edge_pb2.CERTIFIED_NAME]


@pytest.fixture
def busy_site(site):
    """Published after each of many edits."""
    chance, custom = random.Random(4), []
    for _ in range(25):
        body = leaf(*chance.sample([HOST, "shop.test", "*.shop.test", "a.b.shop.test"], 2)).upload()
        match chance.choice(["add", "add", "replace", "delete", "rank", "pulls"]) if custom else "add":
            case "add":
                custom.append(put(site, "POST", "custom_certificates", body)["id"])
            case "replace":
                put(site, "PATCH", f"custom_certificates/{chance.choice(custom)}", body)
            case "delete":
                put(site, "DELETE", f"custom_certificates/{custom.pop(0)}")
            case "rank":
                order = [{"id": each, "priority": chance.randrange(3)} for each in custom]
                put(site, "PUT", "custom_certificates/prioritize", {"certificates": order})
            case "pulls":
                put(site, "PATCH", "settings/tls_client_auth", {"value": chance.choice(["on", "off"])})
        site.publish()
    return site


def test_small_steps_arrive_where_compiling_everything_does(busy_site):
    published = busy_site.entries()
    whole = compile_scope("zone", busy_site.id, busy_site.publish().version, {EVERYTHING}, quick=False)
    assert {key: entry.value for key, entry in whole.entries.items() if entry.value is not None} == published


def test_deleting_a_zone_leaves_no_entry_and_no_key(busy_site):
    site, pulls = busy_site, "origin_tls_client_auth"
    put(site, "PATCH", "settings/tls_client_auth", {"value": "on"})
    put(site, "POST", "client_certificates", client_order("sensor"))
    site.member.call("POST", "/certificates", origin_order(HOST))
    cert_id = put(site, "POST", f"{pulls}/hostnames/certificates", leaf().upload())["id"]
    put(site, "PUT", f"{pulls}/hostnames", {"config": [{"hostname": HOST, "cert_id": cert_id}]})
    site.publish()
    site.member.call("DELETE", site.path)
    site.publish()
    assert not Entry.objects.filter(scope_id=site.id, value__isnull=False).exists()
    assert Secret.objects.count() == Authority.objects.count() + SealingKey.objects.count()
