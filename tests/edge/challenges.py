"""The challenges' keys as the workers would send them, and a visitor who solves puzzles and blinds tokens."""

import hashlib
import hmac
import itertools
import os
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode

from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from selvedge.contract import edge_pb2 as pb
from tests.edge.tls_scopes import EXPONENT, new_key, seal

SOLUTION, CLEARANCE, TOKEN = (f"/cdn-cgi/challenge-platform/{name}" for name in ("solution", "clearance", "token"))
DIRECTORY = "/.well-known/private-token-issuer-directory"
CHALLENGE_SEED = hashlib.sha256(b"a challenge seed").digest()
PLATFORM_ID = bytes(16)
DAY = 24 * 3600


def challenge_key(seed=CHALLENGE_SEED, not_before=0, kind="rsa"):
    pkcs8 = new_key(kind).private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption())
    return pb.ChallengeKey(not_before=not_before, seed=seal(seed, PLATFORM_ID), token_key=seal(pkcs8, PLATFORM_ID))


def challenge_keys(*keys):
    return {bytes([pb.CHALLENGE_KEYS]): pb.ChallengeKeys(keys=keys or [challenge_key()]).SerializeToString()}


def puzzle_in(page):
    return bytes.fromhex(re.search(rb'data-puzzle="(\w+)"', page)[1].decode())


def solve(page):
    """The body to post to SOLUTION."""
    puzzle = puzzle_in(page)
    parts, bits = map(int, re.search(rb'data-parts="(\d+)" data-bits="(\d+)"', page).groups())
    limit = (1 << (32 - bits)).to_bytes(4)
    numbers = (number.to_bytes(4) for number in itertools.count())
    found = itertools.islice((each for each in numbers if hashlib.sha256(puzzle + each).digest() < limit), parts)
    return (puzzle + b"".join(found)).hex().encode()


def stamp(purpose, zone_id, time, *, address=b"", agent=b"", issuer=bytes(4), day=None, seed=CHALLENGE_SEED):
    """What an edge would have made at that time, as src/challenge/stamp.h describes it."""
    key = hmac.digest(seed, b"selvedge challenge day" + (day or time // DAY).to_bytes(8), "sha256")
    claims = time.to_bytes(4) + issuer + bytes(8)
    bearer = zone_id + bytes([len(address)]) + address[:8].ljust(8, b"\0") + agent
    kind = ["puzzle", "clearance", "context"].index(purpose) + 1
    return claims + hmac.digest(key, claims + bytes([kind]) + bearer, "sha256")[:16]


class Blinded:
    """One token in the making, for the offer in a WWW-Authenticate field. RFC 9474, with RFC 8017's PSS."""

    def __init__(self, offer, challenge=None):
        offered, key = map(urlsafe_b64decode, re.findall(r'"([\w=-]+)"', offer))
        key_id = hashlib.sha256(key).digest()
        self.modulus = int.from_bytes(key[-261:-5])
        self.input = b"\0\2" + os.urandom(32) + hashlib.sha256(challenge or offered).digest() + key_id
        self.blind = int.from_bytes(os.urandom(255))
        blinded = _pss(self.input) * pow(self.blind, EXPONENT, self.modulus) % self.modulus
        self.request = b"\0\2" + key_id[-1:] + blinded.to_bytes(256)

    def finish(self, response):
        """The value of an Authorization field."""
        signature = int.from_bytes(response) * pow(self.blind, -1, self.modulus) % self.modulus
        return f'PrivateToken token="{urlsafe_b64encode(self.input + signature.to_bytes(256)).decode()}"'


def _pss(message):
    salt = os.urandom(48)
    digest = hashlib.sha384(bytes(8) + hashlib.sha384(message).digest() + salt).digest()
    mask = b"".join(hashlib.sha384(digest + block.to_bytes(4)).digest() for block in range(5))[:207]
    masked = (int.from_bytes(b"\1" + salt) ^ int.from_bytes(mask)).to_bytes(207)
    return int.from_bytes(masked + digest + b"\xbc") % 2**2047
