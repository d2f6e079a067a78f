"""Entry hashes and scope digests, as edge.proto defines them."""

import hashlib
from collections.abc import Iterable, Mapping

SIZE = 32
EMPTY = bytes(SIZE)


def entry_hash(key: bytes, value: bytes) -> bytes:
    return hashlib.sha256(len(key).to_bytes(4) + key + value).digest()


def adjusted(digest: bytes, *, added: Iterable[bytes] = (), removed: Iterable[bytes] = ()) -> bytes:
    """The digest after entries with these hashes came and went."""
    total = int.from_bytes(digest) + sum(map(int.from_bytes, added)) - sum(map(int.from_bytes, removed))
    return (total % (1 << 8 * SIZE)).to_bytes(SIZE)


def digest_of(entries: Mapping[bytes, bytes]) -> bytes:
    return adjusted(EMPTY, added=(entry_hash(key, value) for key, value in entries.items()))
