"""Encryption at rest, under keys made from SELVEDGE_SECRET_KEY, which the database never sees."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, MultiFernet
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from django.conf import settings


def _cipher() -> MultiFernet:
    def derived(secret: str) -> Fernet:
        key = HKDF(SHA256(), length=32, salt=None, info=b"selvedge secrets at rest").derive(secret.encode())
        return Fernet(urlsafe_b64encode(key))

    return MultiFernet([derived(str(secret)) for secret in (settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS)])


def encrypt(text: str) -> bytes:
    return _cipher().encrypt(text.encode())


def decrypt(ciphertext: bytes) -> str:
    return _cipher().decrypt(ciphertext).decode()
