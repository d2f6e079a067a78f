"""Encryption at rest, under wrapping keys that the database never sees."""

import json
from base64 import urlsafe_b64encode
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Self

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured


@dataclass(frozen=True)
class KeyFile:
    """What `rotate_keys` keeps in SELVEDGE_WRAPPING_KEY_FILE. It is read at each use, so that nothing need restart."""

    # Without one, SELVEDGE_SECRET_KEY encrypts.
    present: str | None = None
    # These only decrypt. There are some only during a rotation.
    others: list[str] = field(default_factory=list)

    @classmethod
    def read(cls) -> Self:
        if not (path := settings.WRAPPING_KEY_FILE):
            return cls()
        try:
            return cls(**json.loads(path.read_bytes().strip() or "{}"))
        except FileNotFoundError:
            return cls()
        except (OSError, ValueError, TypeError) as error:
            raise ImproperlyConfigured(f"{path} cannot be read as SELVEDGE_WRAPPING_KEY_FILE: {error}") from None


def wrapping_keys() -> list[str]:
    """The first encrypts."""
    file, secret_key = KeyFile.read(), str(settings.SECRET_KEY)
    keys = (file.present or secret_key, *file.others, secret_key, *map(str, settings.SECRET_KEY_FALLBACKS))
    return list(dict.fromkeys(keys))


@lru_cache(maxsize=16)
def cipher_of(wrapping_key: str) -> Fernet:
    key = HKDF(SHA256(), length=32, salt=None, info=b"selvedge secrets at rest").derive(wrapping_key.encode())
    return Fernet(urlsafe_b64encode(key))


def encrypt(text: str) -> bytes:
    """Store the result in a transaction that has begun already: a rotation waits for those."""
    return cipher_of(wrapping_keys()[0]).encrypt(text.encode())


def decrypt(ciphertext: bytes) -> str:
    try:
        return MultiFernet(map(cipher_of, wrapping_keys())).decrypt(ciphertext).decode()
    except InvalidToken:
        raise InvalidToken("Neither SELVEDGE_SECRET_KEY nor SELVEDGE_WRAPPING_KEY_FILE opens this secret.") from None
