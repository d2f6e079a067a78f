"""What each subject consists of: entries of the platform's scope."""

from collections.abc import Callable
from typing import NamedTuple

from selvedge.changes.scopes import PLATFORM
from selvedge.contract import edge_pb2
from selvedge.firewall.lowering import FIREWALL_KEY, lower_firewall
from selvedge.firewall.managed import OWASP, PATCHES
from selvedge.firewall.topics import FIREWALL
from selvedge.packets.lowering import lower_packet_rules
from selvedge.packets.topics import PACKET_RULES
from selvedge.rollouts.models import StableSetting, Subject

# None where there is to be no entry.
Entries = dict[bytes, bytes | None]


class Edited(NamedTuple):
    """A subject that is made from rows which the operator edits."""

    topic: str
    lower: Callable[[], Entries]


def _lower_operator_rules() -> Entries:
    firewall = lower_firewall(PLATFORM)
    return {FIREWALL_KEY: firewall.SerializeToString() if firewall else None}


EDITED: dict[str, Edited] = {
    Subject.OPERATOR_RULES: Edited(FIREWALL, _lower_operator_rules),
    Subject.PACKET_RULES: Edited(PACKET_RULES, lower_packet_rules),
}
MANAGED = {Subject.OWASP.value: OWASP, Subject.VIRTUAL_PATCHES.value: PATCHES}


def pack(entries: Entries) -> bytes:
    puts = [edge_pb2.Entry(key=key, value=value) for key, value in sorted(entries.items())]
    return edge_pb2.Update(puts=puts).SerializeToString()


def unpack(content: bytes | memoryview) -> Entries:
    return {put.key: put.value or None for put in edge_pb2.Update.FromString(bytes(content)).puts}


def stable_entries(subject: str) -> Entries:
    """Of an edited subject, for every edge."""
    stable = StableSetting.objects.filter(subject=subject).first()
    return unpack(stable.content) if stable else EDITED[subject].lower()
