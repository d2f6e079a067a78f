"""Private keys, which the database holds only as secrets."""

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from selvedge.changes.models import Secret
from selvedge.tls.files import private_pem
from selvedge.tls.signing import PrivateKey, PublicKey

__all__ = ["PrivateKey", "PublicKey", "keep_key", "new_key", "reveal_key"]


def new_key(*, is_rsa: bool = False) -> PrivateKey:
    return rsa.generate_private_key(65537, 2048) if is_rsa else ec.generate_private_key(ec.SECP256R1())


def keep_key(key: PrivateKey) -> Secret:
    return Secret.keep(private_pem(key).decode())


def reveal_key(secret: Secret) -> PrivateKey:
    # It was checked before it was kept, and checking an RSA key takes as long as a whole change.
    key = serialization.load_pem_private_key(secret.reveal().encode(), None, unsafe_skip_rsa_key_validation=True)
    assert isinstance(key, PrivateKey)
    return key
