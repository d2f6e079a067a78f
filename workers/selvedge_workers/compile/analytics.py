"""A zone's Privacy entry."""

from collections.abc import Set

from selvedge.analytics.settings import PRIVACY_TOPIC, lower_privacy
from selvedge.contract import edge_pb2
from selvedge.firewall.events.addresses import kept_by
from selvedge.zones.models import Zone
from selvedge_workers.compile.entries import Compilation, Compiled

PRIVACY_KEY = bytes([edge_pb2.PRIVACY])


def compile_privacy(zone: Zone, topics: Set[str], compilation: Compilation) -> None:
    if compilation.is_complete or PRIVACY_TOPIC in topics:
        compilation.entries[PRIVACY_KEY] = Compiled(
            lower_privacy(kept_by(zone)).SerializeToString() or None, PRIVACY_TOPIC
        )
