from collections.abc import Iterable

from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, Snapshot, register
from selvedge.changes.undoing import OPERATORS
from selvedge.packets.models import ListedAddress, PacketLimits, Signature
from selvedge.packets.topics import PACKET_RULES, RANGE_TOPIC


def _its_range(before: Snapshot | None, after: Snapshot | None) -> Iterable[str]:
    """Only its comment can be edited, which no edge needs."""
    return [] if before and after else [RANGE_TOPIC + row["value"] for row in (before, after) if row]


register(
    Kind(
        "listed_address",
        ListedAddress,
        nouns=("address", "addresses"),
        describe=lambda row: f"{row['value']} in the {row['list']} list",
        permission=Permission.OPERATE,
        touches=_its_range,
        undo=OPERATORS,
    )
)
register(
    Kind(
        "packet_signature",
        Signature,
        nouns=("signature", "signatures"),
        describe=lambda row: f"the signature “{row['name']}”",
        permission=Permission.OPERATE,
        touches=lambda before, after: [PACKET_RULES],
        undo=OPERATORS,
    )
)
register(
    Kind(
        "packet_limits",
        PacketLimits,
        nouns=("packet limit", "packet limits"),
        describe=lambda _: "the packet limits",
        permission=Permission.OPERATE,
        touches=lambda before, after: [PACKET_RULES],
        undo=OPERATORS,
    )
)
