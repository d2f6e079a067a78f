from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from selvedge.changes.scopes import PLATFORM
from selvedge.contract import edge_pb2
from selvedge.firewall.models import ChallengeKey
from selvedge.tls.keys import reveal_key
from selvedge_workers.compile.sealing import seal

CHALLENGE_KEYS_KEY = bytes([edge_pb2.CHALLENGE_KEYS])


def challenge_keys() -> edge_pb2.ChallengeKeys:
    keys = ChallengeKey.objects.select_related("seed", "token_key").order_by("not_before")
    return edge_pb2.ChallengeKeys(keys=map(_sealed, keys))


def _sealed(key: ChallengeKey) -> edge_pb2.ChallengeKey:
    token_key = reveal_key(key.token_key).private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption())
    return edge_pb2.ChallengeKey(
        not_before=int(key.not_before.timestamp()),
        seed=seal(PLATFORM.id, bytes.fromhex(key.seed.reveal())),
        token_key=seal(PLATFORM.id, token_key),
    )
