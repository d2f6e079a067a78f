"""Looks for secrets in bytes, however they are encoded."""

import base64
import os
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric import rsa

PIECE = 16
LARGEST_MAPPING = 1 << 28  # AddressSanitizer's shadow is far larger


def secrets_of(key):
    """Any one of these gives the private key away."""
    numbers = key.private_numbers()
    if isinstance(key, rsa.RSAPrivateKey):
        values = [numbers.d, numbers.p, numbers.q, numbers.dmp1, numbers.dmq1]
    else:
        values = [numbers.private_value]
    return [value.to_bytes((value.bit_length() + 7) // 8) for value in values]


def traces_of(secret):
    """Of both ends, since free() writes over the start of a block and PEM breaks its lines."""
    for piece in (secret[:PIECE], secret[-PIECE:]):
        yield from (piece, piece[::-1], piece.hex().encode(), piece.hex().upper().encode())
        for skipped in range(3):
            yield base64.b64encode(piece[skipped : skipped + 12])
    yield str(int.from_bytes(secret)).encode()[: 2 * PIECE]


def found_in(data, secrets):
    """The names of those that `data` holds. `secrets` has a list for each name."""
    return {
        name for name, parts in secrets.items() if any(trace in data for part in parts for trace in traces_of(part))
    }


def memory_of(pid):
    """All that the process can have written: heap, stacks, static data and shared files."""
    pieces = []
    with Path(f"/proc/{pid}/mem").open("rb") as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            span, access, _, _, inode, *name = line.split()
            start, end = (int(address, 16) for address in span.split("-"))
            is_anonymous = inode == "0" and not name
            if access[0] == "r" and (access[1] == "w" or is_anonymous) and end - start <= LARGEST_MAPPING:
                pieces.append(os.pread(memory.fileno(), end - start, start).replace(bytes(4096), b""))
    return b"".join(pieces)
