"""Secrets as entries hold them."""

import hmac
from uuid import UUID

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from selvedge.changes.scopes import PLATFORM
from selvedge.contract import edge_pb2
from selvedge.tls.actions.sealing import present_sealing_key
from selvedge.tls.models import TicketSeed

NONCE_BYTES = 12


def seal(scope_id: UUID, data: bytes) -> edge_pb2.Sealed:
    """The nonce follows from what is sealed, so compiling again changes no entry, and no two values share one."""
    key_id, secret = present_sealing_key()
    nonce_key = hmac.digest(secret, b"selvedge sealing nonces", "sha256")
    nonce = hmac.digest(nonce_key, scope_id.bytes + data, "sha256")[:NONCE_BYTES]
    ciphertext = AESGCM(secret).encrypt(nonce, data, scope_id.bytes)
    return edge_pb2.Sealed(key_id=key_id.bytes, nonce=nonce, ciphertext=ciphertext)


def ticket_seeds() -> list[edge_pb2.TicketSeed]:
    return [
        edge_pb2.TicketSeed(
            secret=seal(PLATFORM.id, bytes.fromhex(seed.secret.reveal())), not_before=int(seed.not_before.timestamp())
        )
        for seed in TicketSeed.objects.select_related("secret").order_by("not_before")
    ]
