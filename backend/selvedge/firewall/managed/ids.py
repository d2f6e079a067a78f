"""Ids that outlast releases. The three that tools hard-code are Cloudflare's."""

from uuid import UUID, uuid5

from selvedge.contract import edge_pb2

OWASP = UUID("4814384a9e5d4991b9815dcfc25d2f1f")
PATCHES = UUID("efb7b8c949ac4650a09736fc376e9aee")
SET_IDS = (PATCHES, OWASP)

# The rule that judges the anomaly score. Its override carries the threshold and the action.
SCORE_RULE = UUID("6179ae15870a4bb7b2d480d4843b323c")
SCORE_RULE_NUMBER = 949110
DEFAULT_THRESHOLD = 5


def rule_id(set_id: UUID, number: int) -> UUID:
    return SCORE_RULE if (set_id, number) == (OWASP, SCORE_RULE_NUMBER) else uuid5(set_id, str(number))


def managed_key(set_id: UUID) -> bytes:
    return bytes([edge_pb2.MANAGED_SET]) + set_id.bytes
