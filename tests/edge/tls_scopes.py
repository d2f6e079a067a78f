"""The TLS entries as the workers would send them, and a certificate authority to make them from."""

import datetime
import hashlib
import os
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from selvedge.contract import edge_pb2 as pb
from tests.edge import scopes

SEALING_KEY = pb.SealingKey(id=b"a sealing key id", secret=hashlib.sha256(b"a sealing key").digest())
TICKET_SEED = hashlib.sha256(b"a ticket seed").digest()
EXPONENT = 65537
DAY = datetime.timedelta(days=1)


def send_keyring(edge, *keys, is_exclusive=False):
    """An edge needs this before any sealed value."""
    with edge.connect() as worker:
        reply = worker.call(keyring=pb.Keyring(keys=keys or [SEALING_KEY], is_exclusive=is_exclusive))
    assert [result.outcome for result in reply.results.results] == [pb.Result.APPLIED], reply


def seal(secret, scope_id, key=SEALING_KEY):
    nonce = os.urandom(12)
    return pb.Sealed(key_id=key.id, nonce=nonce, ciphertext=AESGCM(key.secret).encrypt(nonce, secret, scope_id))


def new_key(kind="p256"):
    """`p256`, `p384`, or `rsa` with an optional size. RSA keys are slow to make, so there is one of each size."""
    if kind.startswith("rsa"):
        return _rsa_key(int(kind[3:] or 2048))
    return ec.generate_private_key({"p256": ec.SECP256R1(), "p384": ec.SECP384R1(), "p521": ec.SECP521R1()}[kind])


@cache
def _rsa_key(bits):
    if bits % 2 == 0:
        return rsa.generate_private_key(EXPONENT, bits)
    # OpenSSL would round the size down.
    p, q = (_rsa_key(size).private_numbers().p for size in (bits + 1, bits - 1))
    d = pow(EXPONENT, -1, (p - 1) * (q - 1))
    public = rsa.RSAPublicNumbers(EXPONENT, p * q)
    return rsa.RSAPrivateNumbers(p, q, d, d % (p - 1), d % (q - 1), pow(q, -1, p), public).private_key()


@dataclass
class Leaf:
    certificate: x509.Certificate
    key: object
    names: tuple = ()
    issuers: tuple = ()
    id: bytes = field(default_factory=lambda: os.urandom(16))

    @property
    def der(self):
        return self.certificate.public_bytes(Encoding.DER)

    @property
    def pem(self):
        return self.certificate.public_bytes(Encoding.PEM).decode()

    @property
    def pkcs8(self):
        return self.key.private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption())

    def save(self, folder):
        """Returns one file with the chain and the key, as `load_cert_chain` takes it."""
        path = Path(folder) / f"{self.id.hex()}.pem"
        key = self.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()
        path.write_text("".join(link.pem for link in (self, *self.issuers)) + key)
        return path


class Ca(Leaf):
    """A root, or with `parent` an intermediate."""

    def __init__(self, name="Test CA", parent=None):
        key = new_key()
        usage = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
        builder = _draft(name, key, -DAY, 365 * DAY).add_extension(x509.BasicConstraints(True, None), True)
        builder = builder.add_extension(usage, True)
        certificate = parent._sign(builder) if parent else builder.issuer_name(_named(name)).sign(key, hashes.SHA256())
        super().__init__(certificate, key)
        self._chain = (self, *parent._chain) if parent else ()

    def issue(self, *names, kind="p256", key=None, starts=-DAY, ends=30 * DAY, client=False):
        key = key or new_key(kind)
        purpose = ExtendedKeyUsageOID.CLIENT_AUTH if client else ExtendedKeyUsageOID.SERVER_AUTH
        builder = _draft(names[0][:64], key, starts, ends).add_extension(x509.ExtendedKeyUsage([purpose]), False)
        builder = builder.add_extension(x509.SubjectAlternativeName(map(x509.DNSName, names)), False)
        return Leaf(self._sign(builder), key, names, self._chain)

    def _sign(self, builder):
        identifier = x509.AuthorityKeyIdentifier.from_issuer_public_key(self.key.public_key())
        builder = builder.issuer_name(self.certificate.subject).add_extension(identifier, False)
        return builder.sign(self.key, hashes.SHA256())


def _named(name):
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])


def _draft(name, key, starts, ends):
    now = datetime.datetime.now(datetime.UTC)
    builder = x509.CertificateBuilder().subject_name(_named(name)).public_key(key.public_key())
    builder = builder.serial_number(x509.random_serial_number())
    builder = builder.add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
    return builder.not_valid_before(now + starts).not_valid_after(now + ends)


def certificate(scope_id, leaf, sealing_key=SEALING_KEY):
    chain = [link.der for link in (leaf, *leaf.issuers)]
    message = pb.Certificate(chain=chain, private_key=seal(leaf.pkcs8, scope_id, sealing_key))
    return {bytes([pb.CERTIFICATE]) + leaf.id: message.SerializeToString()}


def candidate(leaf, rank=0):
    not_after = int(leaf.certificate.not_valid_after_utc.timestamp())
    is_rsa = isinstance(leaf.key, rsa.RSAPrivateKey)
    return pb.Candidate(certificate_id=leaf.id, rank=rank, is_rsa=is_rsa, not_after=not_after)


def certified_name(name, *candidates):
    return {bytes([pb.CERTIFIED_NAME]) + scopes.wire(name): pb.CertifiedName(candidates=candidates).SerializeToString()}


def certified(scope_id, *leaves, ranks=None):
    """Each leaf's Certificate, and the CertifiedName of each of their names."""
    entries, candidates = {}, defaultdict(list)
    for leaf, rank in zip(leaves, ranks or [0] * len(leaves), strict=True):
        entries |= certificate(scope_id, leaf)
        for name in leaf.names:
            candidates[name].append(candidate(leaf, rank))
    for name, listed in candidates.items():
        entries |= certified_name(name, *listed)
    return entries


def certified_zone(apex, *leaves, entries=None, **settings):
    """`settings` are the fields of its ZoneTls."""
    zone = scopes.zone(apex, entries=entries)
    zone.entries |= certified(zone.id, *leaves) | zone_tls(**settings)
    return zone


def zone_tls(**fields):
    return {bytes([pb.ZONE_TLS]): pb.ZoneTls(**fields).SerializeToString()}


def platform_tls(seeds=((TICKET_SEED, 0),), **fields):
    """An entry for the platform's scope. Each seed comes with its `not_before`."""
    sealed = [pb.TicketSeed(secret=seal(seed, scopes.PLATFORM_ID), not_before=begins) for seed, begins in seeds]
    return {bytes([pb.PLATFORM_TLS]): pb.PlatformTls(ticket_seeds=sealed, **fields).SerializeToString()}


def issued(leaf, purpose):
    return {bytes([pb.ISSUED]) + hashlib.sha256(leaf.der).digest(): pb.Issued(purpose=purpose).SerializeToString()}


def dns_challenge(name, *values):
    return {bytes([pb.DNS_CHALLENGE]) + scopes.wire(name): pb.DnsChallenge(values=values).SerializeToString()}


def http_challenge(token, key_authorization):
    message = pb.HttpChallenge(key_authorization=key_authorization)
    return {bytes([pb.HTTP_CHALLENGE]) + token.encode(): message.SerializeToString()}
