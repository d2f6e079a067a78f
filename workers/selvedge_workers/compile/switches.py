"""The off switches: an entry for the fleet, and one for each edge whose group has any."""

from collections import defaultdict
from collections.abc import Set
from uuid import UUID

from selvedge.changes.scopes import PLATFORM
from selvedge.contract import edge_pb2
from selvedge.contract.switches_pb2 import Switches
from selvedge.fleet.models import Edge, Entry
from selvedge.fleet.roster import ROSTER
from selvedge.rollouts.models import OffSwitch
from selvedge.rollouts.modules import SWITCHES
from selvedge_workers.compile.entries import Compilation, Compiled

SWITCHES_KEY = bytes([edge_pb2.SWITCHES])
_NEXT_KIND = bytes([edge_pb2.SWITCHES + 1])


def compile_switches(topics: Set[str], compilation: Compilation) -> None:
    if not compilation.is_complete and topics.isdisjoint({SWITCHES, ROSTER}):
        return
    by_group: defaultdict[UUID | None, list[str]] = defaultdict(list)
    for module, group_id in OffSwitch.objects.order_by("module").values_list("module", "group_id"):
        by_group[group_id].append(module.upper())
    members = Edge.objects.filter(group_id__in=filter(None, by_group)).values_list("name", "group_id")
    stored = Entry.objects.filter(scope_id=PLATFORM.id, key__gte=SWITCHES_KEY, key__lt=_NEXT_KIND)
    compilation.entries |= {bytes(key): Compiled(None, SWITCHES) for key in stored.values_list("key", flat=True)}
    for name, holder_id in [("", None), *members]:
        if holder_id in by_group:
            value = Switches(off=by_group[holder_id]).SerializeToString()
            compilation.entries[SWITCHES_KEY + name.encode()] = Compiled(value, SWITCHES)
