"""Private keys, which the database holds only as secrets."""

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from selvedge.changes.models import Secret

PrivateKey = ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey
PublicKey = ec.EllipticCurvePublicKey | rsa.RSAPublicKey


def new_key(*, is_rsa: bool = False) -> PrivateKey:
    return rsa.generate_private_key(65537, 2048) if is_rsa else ec.generate_private_key(ec.SECP256R1())


def keep_key(key: PrivateKey) -> Secret:
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return Secret.keep(pem.decode())


def reveal_key(secret: Secret) -> PrivateKey:
    # It was checked before it was kept, and checking an RSA key takes as long as a whole change.
    key = serialization.load_pem_private_key(secret.reveal().encode(), None, unsafe_skip_rsa_key_validation=True)
    assert isinstance(key, PrivateKey)
    return key
