"""Throw-away keys, certificates and signing requests, as members bring them."""

import ssl
import subprocess
import tempfile
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.name import _ASN1Type
from cryptography.x509.oid import NameOID


def ec_key():
    return ec.generate_private_key(ec.SECP256R1())


@cache
def rsa_key(bits=2048):
    """Always the same, since making one is slow."""
    return rsa.generate_private_key(65537, bits)


def key_pem(key, form=PrivateFormat.PKCS8, encryption=None):
    return key.private_bytes(Encoding.PEM, form, encryption or NoEncryption()).decode()


def named(text):
    if isinstance(text, x509.Name):
        return text
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text[:64])] if text else [])


def name_that_openssl_refuses():
    """A VisibleString is no type for a name, but `cryptography` reads one."""
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Odd", _ASN1Type.VisibleString)])


def in_latin_1(*arguments):
    """What `openssl req` makes of an umlaut with the `string_mask` that old installations have."""
    settings = "[req]\ndistinguished_name=name\nstring_mask=default\n[name]\n"
    with tempfile.NamedTemporaryFile("w") as key:
        key.write(key_pem(rsa_key()))
        key.flush()
        command = ["openssl", "req", "-config", "/dev/stdin", "-key", key.name, "-utf8", "-subj", "/CN=Größe"]
        return subprocess.check_output([*command, *arguments], input=settings, text=True)


@dataclass(frozen=True)
class Holder:
    certificate: x509.Certificate
    key: object

    @property
    def pem(self):
        return self.certificate.public_bytes(Encoding.PEM).decode()

    @property
    def der(self):
        return self.certificate.public_bytes(Encoding.DER)

    def upload(self, *issuers, **more):
        return {"certificate": "".join(each.pem for each in (self, *issuers)), "private_key": key_pem(self.key), **more}


def authority(name, issuer=None, **options):
    return _sign(name, issuer, [x509.BasicConstraints(ca=True, path_length=None)], **options)


def leaf(*hosts, issuer=None, extensions=(), **options):
    names = [x509.SubjectAlternativeName(map(x509.DNSName, hosts))] if hosts else []
    return _sign(hosts[0] if hosts else "nameless", issuer, [*names, *extensions], **options)


def _sign(name, issuer, extensions, *, key=None, days=(-30, 90)):
    """Valid between two numbers of days from now. Without an issuer it signs itself."""
    key, now = key or ec_key(), datetime.now(UTC)
    draft = x509.CertificateBuilder(
        issuer_name=issuer.certificate.subject if issuer else named(name),
        subject_name=named(name),
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
    )
    draft = draft.not_valid_before(now + timedelta(days[0])).not_valid_after(now + timedelta(days[1]))
    for extension in extensions:
        draft = draft.add_extension(extension, critical=isinstance(extension, x509.BasicConstraints))
    return Holder(draft.sign(issuer.key if issuer else key, hashes.SHA256()), key)


def signing_request(name, key=None, extensions=()):
    draft = x509.CertificateSigningRequestBuilder().subject_name(named(name))
    for extension in extensions:
        draft = draft.add_extension(extension, critical=False)
    return draft.sign(key or ec_key(), hashes.SHA256()).public_bytes(Encoding.PEM).decode()


def origin_order(*hosts, key=None, **more):
    """A body for the Origin CA."""
    return {"csr": signing_request(hosts[0], key), "hostnames": hosts, "request_type": "origin-ecc", **more}


def client_order(name, key=None):
    return {"csr": signing_request(name, key), "validity_days": 30}


def showing(context, pem, key):
    """Gives a context its own certificate."""
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(pem + key_pem(key))
        file.flush()
        context.load_cert_chain(file.name)
    return context


def server_context(pem, key):
    return showing(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), pem, key)
