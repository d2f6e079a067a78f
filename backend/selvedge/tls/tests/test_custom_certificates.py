import base64
import subprocess
import textwrap
from datetime import timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    NoEncryption,
    PrivateFormat,
    pkcs7,
    pkcs12,
)
from cryptography.x509.oid import ExtendedKeyUsageOID
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from selvedge.api.errors import Invalid
from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Change, Edit, Secret
from selvedge.history.actions import undo
from selvedge.tls.keys import reveal_key
from selvedge.tls.models import CustomCertificate
from selvedge.tls.uploads import read_upload
from tests.support.certificates import (
    Holder,
    authority,
    ec_key,
    in_latin_1,
    key_pem,
    leaf,
    name_that_openssl_refuses,
    rsa_key,
    signing_request,
)

HOST = "www.shop.test"
ROOT = authority("Root")
UPPER = authority("Upper", ROOT)
LOWER = authority("Lower", UPPER)
OWN = leaf(HOST, "*.shop.test", issuer=LOWER)
CHAIN, KEY = OWN.pem + LOWER.pem + UPPER.pem, key_pem(OWN.key)
TRADITIONAL = PrivateFormat.TraditionalOpenSSL


@pytest.fixture
def path(owner):
    return f"{owner.add_zone('shop.test')}/custom_certificates"


def stored_chain():
    return CustomCertificate.objects.get().chain


def openssl(*arguments, given=""):
    return subprocess.run(["openssl", *arguments], input=given, capture_output=True, text=True, check=True).stdout


def as_base64(data):
    return base64.b64encode(data).decode()


def block(label, data):
    return f"-----BEGIN {label}-----\n{as_base64(data)}\n-----END {label}-----\n"


def in_both(reshape):
    return lambda: (reshape(CHAIN), reshape(KEY))


PASTES = {
    "tidy": lambda: (CHAIN, KEY),
    "reversed, with the root": lambda: (ROOT.pem + UPPER.pem + LOWER.pem + OWN.pem, KEY),
    "leaf and full chain": lambda: (OWN.pem + CHAIN + LOWER.pem, KEY),
    "one paste": lambda: (KEY + CHAIN, None),
    "one file in both fields": lambda: (CHAIN + KEY, CHAIN + KEY),
    "swapped": lambda: (KEY, CHAIN),
    "with its request": lambda: (signing_request(HOST, OWN.key) + CHAIN, KEY),
    "with its expired forerunner": lambda: (leaf(HOST, key=OWN.key, days=(-9, -1)).pem + CHAIN, KEY),
    "SEC1 with parameters": lambda: (CHAIN, openssl("ecparam", "-name", "prime256v1") + key_pem(OWN.key, TRADITIONAL)),
    "explicit curve": lambda: (CHAIN, openssl("ec", "-param_enc", "explicit", given=KEY)),
    "wrong label": lambda: (CHAIN, KEY.replace("PRIVATE", "RSA PRIVATE")),
    "with OpenSSL's text": lambda: (openssl("x509", "-text", given=OWN.pem) + LOWER.pem + UPPER.pem, KEY),
    "trusted": lambda: (openssl("x509", "-addtrust", "serverAuth", given=OWN.pem) + LOWER.pem + UPPER.pem, KEY),
    "PKCS#7": lambda: (
        pkcs7.serialize_certificates([each.certificate for each in (UPPER, OWN, LOWER)], Encoding.PEM).decode(),
        as_base64(OWN.key.private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption())),
    ),
    "from Windows": in_both(lambda text: "\ufeff" + text.replace("\n", "\r\n")),
    "in a mail": in_both(lambda text: f"Your order -- größe\n{textwrap.indent(text, '> ')}-- \nThanks"),
    "under instructions": in_both(
        lambda text: f"Copy it with -----BEGIN CERTIFICATE----- and -----END CERTIFICATE-----:\n{text}"
    ),
    "with one boundary mentioned": in_both(
        lambda text: f"It starts at -----BEGIN CERTIFICATE-----.\n{text}It stops at -----END CERTIFICATE-----."
    ),
    "forwarded": in_both(lambda text: f"----- BEGIN FORWARDED MESSAGE -----\n{text}--- END OF MESSAGE ---"),
    "with a revocation list": lambda: (CHAIN + block("X509 CRL", bytes(60)), KEY),
    "with its public key": lambda: (openssl("x509", "-pubkey", given=OWN.pem) + LOWER.pem + UPPER.pem, KEY),
    "escaped by .NET": in_both(lambda text: text.replace("\n", "\\r\\n").replace("+", "\\u002B")),
    "on one line": in_both(lambda text: text.replace("\n", " ")),
    "without breaks": in_both(lambda text: text.replace("\n", "")),
    "escaped twice": in_both(lambda text: text.replace("\n", "\\n")),
    "from a word processor": in_both(lambda text: text.replace("--", "\u2014").replace(" ", "\u00a0")),
    "from a Kubernetes secret": in_both(lambda text: as_base64(text.encode())),
}


@pytest.mark.parametrize("paste", PASTES.values(), ids=PASTES)
def test_an_untidy_paste_reads_like_a_clean_one(paste):
    certificate, key = paste()
    upload = read_upload(certificate, key or "", ExtendedKeyUsageOID.SERVER_AUTH)
    assert upload.chain == [each.certificate for each in (OWN, LOWER, UPPER)]
    assert key_pem(upload.key) == KEY


@given(
    st.sampled_from([0, 1, 2]), st.lists(st.tuples(st.integers(0, 2000), st.integers(1, 255)), min_size=1, max_size=3)
)
def test_damage_anywhere_is_refused_or_harmless(which, flips):
    blocks = [bytearray(OWN.der), bytearray(LOWER.der), bytearray(base64.b64decode("".join(KEY.splitlines()[1:-1])))]
    for position, bits in flips:
        blocks[which][position % len(blocks[which])] ^= bits
    text = "".join(block("CERTIFICATE", each) for each in blocks)
    try:
        upload = read_upload(text, "", ExtendedKeyUsageOID.SERVER_AUTH)
    except Invalid:
        return
    assert upload.key.public_key() == upload.chain[0].public_key() == OWN.key.public_key()


def test_an_upload_is_described_and_its_key_is_shown_nowhere(owner, path):
    response = owner.send("POST", path, {"certificate": KEY + UPPER.pem + OWN.pem + LOWER.pem})
    wanted = {"hosts": [HOST, "*.shop.test"], "issuer": "Lower", "signature": "ECDSAWithSHA256", "status": "active"}
    assert response.json()["result"].items() >= wanted.items()
    assert (stored_chain(), response.json()["messages"]) == (CHAIN, [])
    change = owner.get(f"{owner.account}/changes/{response['Selvedge-Change']}")
    assert change["summary"] == "Added the custom certificate for www.shop.test and *.shop.test"
    shown = (response.content, owner.get(path), list(Edit.objects.values()), list(CustomCertificate.objects.values()))
    assert KEY.splitlines()[1] not in str(shown)


@pytest.mark.parametrize("form", [PrivateFormat.PKCS8, TRADITIONAL], ids=["PKCS#8", "traditional"])
def test_rsa_and_both_curves_are_taken(owner, path, form):
    for key, kind in ((rsa_key(), "rsa"), (ec_key(), "ecdsa"), (ec.generate_private_key(ec.SECP384R1()), "ecdsa")):
        body = {"certificate": leaf(HOST, key=key).pem, "private_key": key_pem(key, form)}
        assert owner.call("POST", path, body)["key_type"] == kind


def test_a_cross_signature_is_kept_and_what_is_left_out_is_named(owner, path):
    old = authority("Old")
    crossed, lapsed = (authority("Root", old, key=ROOT.key, days=days) for days in ((-9, 9), (-9, -1)))
    response = owner.send("POST", path, OWN.upload(lapsed, crossed, ROOT, authority("Stray"), UPPER, LOWER))
    assert stored_chain() == CHAIN + crossed.pem
    expired, stray = (note["message"] for note in response.json()["messages"])
    assert expired.startswith("The issuer 'Root' expired on")
    assert stray == "'Stray' is no part of the chain, and was left out."


def test_a_missing_issuer_is_pointed_out(owner, path):
    assert "issuer was not included" in owner.send("POST", path, OWN.upload()).json()["messages"][0]["message"]


def with_key(text):
    return {"certificate": CHAIN, "private_key": text}


def signed_with_sha1(tmp_path):
    (file := tmp_path / "key").write_text(KEY)
    options = ("-subj", "/CN=old", "-addext", f"subjectAltName=DNS:{HOST}")
    return {"certificate": openssl("req", "-x509", "-sha1", "-key", file, *options), "private_key": KEY}


def for_a_pss_key(tmp_path):
    options = ("-nodes", "-keyout", "-", "-subj", "/CN=pss", "-addext", f"subjectAltName=DNS:{HOST}")
    return {"certificate": openssl("req", "-x509", "-newkey", "rsa-pss", *options)}


def on_an_explicit_curve(tmp_path):
    (file := tmp_path / "key").write_text(openssl("ec", "-param_enc", "explicit", given=KEY))
    options = ("-subj", "/CN=explicit", "-addext", f"subjectAltName=DNS:{HOST}")
    return {"certificate": openssl("req", "-x509", "-key", file, *options), "private_key": KEY}


def under(*issuers):
    return leaf(HOST, issuer=issuers[0]).upload(*issuers)


def ten_issuers():
    issuers = [ROOT]
    for number in range(10):
        issuers.insert(0, authority(f"Level {number}", issuers[0]))
    return issuers


def having(extension):
    return leaf(HOST, extensions=[extension]).upload()


LOCKED = BestAvailableEncryption(b"secret")
ONLY_ENCIPHERS = x509.KeyUsage(False, False, True, False, False, False, False, False, False)
REFUSALS = {
    "does not match": lambda _: with_key(key_pem(ec_key())),
    "has a passphrase": lambda _: with_key(key_pem(OWN.key, encryption=LOCKED)),
    "a passphrase. Remove": lambda _: with_key(key_pem(OWN.key, TRADITIONAL, LOCKED)),
    "no private key": lambda _: with_key("my key"),
    "several private keys": lambda _: with_key(KEY + key_pem(ec_key())),
    "is a public key": lambda _: with_key(openssl("pkey", "-pubout", given=KEY)),
    "OpenSSH's format": lambda _: with_key(key_pem(OWN.key, PrivateFormat.OpenSSH)),
    "Ed25519, which is not supported": lambda _: with_key(key_pem(ed25519.Ed25519PrivateKey.generate())),
    "kind of key": lambda _: with_key(openssl("genpkey", "-algorithm", "DH", "-pkeyopt", "group:ffdhe2048")),
    "the curve secp521r1": lambda _: leaf(HOST, key=ec.generate_private_key(ec.SECP521R1())).upload(),
    "RSA of 1,024 bits, which is too weak": lambda _: leaf(HOST, key=rsa_key(1024)).upload(),
    "RSA-PSS": for_a_pss_key,
    "spells out its curve": on_an_explicit_curve,
    "certificate expired on": lambda _: leaf(HOST, days=(-9, -1)).upload(),
    "not valid until": lambda _: leaf(HOST, days=(1, 9)).upload(),
    "'www.notshop.test', which is outside the zone": lambda _: leaf(HOST, "www.notshop.test").upload(),
    "'w*.shop.test', which is not a host name": lambda _: leaf("w*.shop.test").upload(),
    "names no host": lambda _: leaf().upload(),
    "signed with SHA1": signed_with_sha1,
    "lacks serverAuth": lambda _: having(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH])),
    "lacks digitalSignature": lambda _: having(ONLY_ENCIPHERS),
    "Must-Staple": lambda _: having(x509.TLSFeature([x509.TLSFeatureType.status_request])),
    "issuer 'Lapsed' expired": lambda _: under(authority("Lapsed", ROOT, days=(-9, -1))),
    "issuer 'Weak' has a key of 1,024 bits": lambda _: under(authority("Weak", ROOT, key=rsa_key(1024))),
    "certificate is not well formed": lambda _: leaf(HOST, issuer=authority(name_that_openssl_refuses())).upload(),
    "'Inner' is not well formed": lambda _: under(authority("Inner", authority(name_that_openssl_refuses()))),
    "a name or an extension that cannot be read": lambda _: OWN.upload(certificate=in_latin_1("-x509")),
    "is a PKCS#12 file": lambda _: {
        "certificate": as_base64(pkcs12.serialize_key_and_certificates(b"", OWN.key, OWN.certificate, [], LOCKED))
    },
    "at most 8 issuers": lambda _: under(*ten_issuers()),
    "more than 40 PEM blocks": lambda _: OWN.upload(*[LOWER] * 40),
    "is a signing request": lambda _: OWN.upload(certificate=signing_request(HOST)),
    "no certificate here": lambda _: OWN.upload(certificate="cert.pem"),
    "has no END line": lambda _: OWN.upload(certificate=CHAIN[:-80]),
    "has no BEGIN line": lambda _: OWN.upload(certificate=CHAIN[80:]),
    "(number 2) is damaged": lambda _: OWN.upload(certificate=CHAIN.replace(LOWER.pem.splitlines()[2], "")),
    "geo_restrictions: This is not offered": lambda _: OWN.upload(geo_restrictions={"label": "eu"}),
    "optimal is not offered": lambda _: OWN.upload(bundle_method="optimal"),
}


def test_each_fault_is_refused_with_its_own_cause_and_the_served_one_stays(owner, path, tmp_path):
    served = owner.call("POST", path, OWN.upload(LOWER, UPPER))
    secrets, misnamed = Secret.objects.count(), {}
    for cause, make in REFUSALS.items():
        body = make(tmp_path)
        for method, where in (("POST", path), ("PATCH", f"{path}/{served['id']}")):
            response = owner.send(method, where, body)
            error = response.json()["errors"][0] if response.status_code == 400 else {"message": "accepted"}
            if cause not in error["message"] or "source" not in error:
                misnamed[cause] = error
    assert misnamed == {}
    assert (owner.get(path), stored_chain(), Secret.objects.count()) == ([served], CHAIN, secrets)


def test_the_same_certificate_is_not_uploaded_twice(owner, path):
    first = owner.call("POST", path, OWN.upload())
    assert first["id"] in owner.refusal("POST", path, OWN.upload())["message"]


def test_a_replacement_keeps_its_place_and_erases_the_old_key(owner, path):
    first = owner.call("POST", path, OWN.upload())
    owner.call("PUT", f"{path}/prioritize", {"certificates": [{"id": first["id"], "priority": 7}]})
    old_key, newer = CustomCertificate.objects.get().key_id, leaf("shop.test")
    replaced = owner.call("PATCH", f"{path}/{first['id']}", newer.upload())
    assert (replaced["id"], replaced["priority"], replaced["hosts"]) == (first["id"], 7, ["shop.test"])
    assert not Secret.objects.filter(id=old_key).exists()

    renewed = Holder(leaf("shop.test", key=newer.key, days=(-1, 300)).certificate, newer.key)
    owner.call("PATCH", f"{path}/{first['id']}", {"certificate": renewed.pem})
    assert (stored_chain(), key_pem(reveal_key(CustomCertificate.objects.get().key))) == (
        renewed.pem,
        key_pem(newer.key),
    )


def test_a_renewed_leaf_that_comes_alone_keeps_its_issuers(owner, path):
    one = f"{path}/{owner.call('POST', path, OWN.upload(LOWER, UPPER))['id']}"
    renewed, foreign = leaf(HOST, issuer=LOWER), leaf(HOST, issuer=authority("Other"))
    assert owner.send("PATCH", one, renewed.upload()).json()["messages"] == []
    assert stored_chain() == renewed.pem + LOWER.pem + UPPER.pem
    owner.call("PATCH", one, renewed.upload(LOWER))
    assert stored_chain() == renewed.pem + LOWER.pem
    (note,) = owner.send("PATCH", one, foreign.upload()).json()["messages"]
    assert ("issuer was not included" in note["message"], stored_chain()) == (True, foreign.pem)


def test_a_restriction_without_a_label_is_none(owner, path):
    assert owner.call("POST", path, OWN.upload(geo_restrictions={"label": None}, policy=""))["status"] == "active"


def test_a_deleted_certificate_takes_its_key_along_for_good(owner, path):
    secrets = Secret.objects.count()
    one = f"{path}/{owner.call('POST', path, OWN.upload())['id']}"
    owner.refusal("DELETE", one, headers={"If-Match": '"stale"'}, status=412)
    owner.call("DELETE", one, headers={"If-Match": owner.send("GET", one)["ETag"]})
    assert (owner.get(path), Secret.objects.count()) == ([], secrets)
    with pytest.raises(Invalid, match="has been erased"):
        undo(Change.objects.latest("created_on"), actor=SYSTEM)


def test_the_list_is_by_priority_and_filters_by_status(owner, path):
    ids = [owner.call("POST", path, leaf(HOST).upload())["id"] for _ in range(3)]
    ranked = owner.call("PUT", f"{path}/prioritize", {"certificates": [{"id": ids[0], "priority": 2}]})
    assert [each["id"] for each in ranked] == [ids[0], ids[2], ids[1]]
    CustomCertificate.objects.filter(id=ids[1]).update(expires_on=timezone.now() - timedelta(days=1))
    assert [(each["id"], each["status"]) for each in owner.get(path, status="expired")] == [(ids[1], "expired")]
    assert (len(owner.get(path, status="active")), owner.get(path, status="pending")) == (2, [])


def test_a_certificate_is_out_of_reach_through_another_zone(owner, stranger, path):
    ours = owner.call("POST", path, OWN.upload())["id"]
    theirs = f"{stranger.add_zone('blog.test')}/custom_certificates"
    for method in ("GET", "PATCH", "DELETE"):
        stranger.refusal(method, f"{theirs}/{ours}", status=404)
    stranger.refusal("PUT", f"{theirs}/prioritize", {"certificates": [{"id": ours, "priority": 1}]})


def test_keyless_certificates_are_refused_with_the_reason(owner, path):
    keyless = path.replace("custom", "keyless")
    assert "calls no outside key server" in owner.refusal("POST", keyless, {"host": "keys.shop.test"})["message"]
    assert owner.get(keyless) == []
