"""A scope's Firewall entry."""

from collections.abc import Set

from selvedge.api import sql
from selvedge.changes.scopes import Scoped, ScopeKind, ScopeRef
from selvedge.contract import edge_pb2
from selvedge.firewall.lowering import lower_firewall
from selvedge.firewall.topics import FIREWALL
from selvedge.rules.kinds.lists import LIST_TOPIC
from selvedge.rules.uses import list_ids_used_by
from selvedge_workers.compile.entries import FIREWALL_KEY, Compilation, Compiled

_VERSION_WITH_LISTS = """
    SELECT greatest(
        (SELECT max(version) FROM fleet_entry WHERE scope_id = %s AND key = ANY(%s)),
        (SELECT max(version) FROM changes_outboxitem WHERE scope_id = %s AND topics && %s::text[]),
        0
    )
"""


def compile_firewall(owner: Scoped, topics: Set[str], compilation: Compilation) -> None:
    if compilation.is_complete or FIREWALL in topics:
        firewall = lower_firewall(owner)
        compilation.entries[FIREWALL_KEY] = Compiled(firewall.SerializeToString() if firewall else None, FIREWALL)
        if owner.scope.kind == ScopeKind.ZONE:
            compilation.requires_version = _version_with_lists(owner.scope) if firewall else 0


def _version_with_lists(zone: ScopeRef) -> int:
    """An edge takes a list that it lacks for empty, so `not ip.src in $staff` would stop the staff too."""
    if not (list_ids := list_ids_used_by(zone.id)):
        return 0
    keys = [bytes([edge_pb2.LIST]) + list_id.bytes for list_id in list_ids]
    topics = [LIST_TOPIC + list_id.hex for list_id in list_ids]
    return int(sql.run(_VERSION_WITH_LISTS, zone.organization_id, keys, zone.organization_id, topics)[0][0])
