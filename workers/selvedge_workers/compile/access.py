"""A zone's or an organization's access rules, an entry each, so that a new ban costs the same among many."""

from collections.abc import Set
from uuid import UUID

from selvedge.contract import edge_pb2, firewall_pb2
from selvedge.firewall.access_targets import target_key
from selvedge.firewall.kinds.access import ACCESS_TOPIC, access_topic
from selvedge.firewall.models.access import AccessMode, AccessRule
from selvedge_workers.compile.entries import QUICK_LIMIT, Compilation, Compiled, TooSlow

_ACTIONS: dict[str, firewall_pb2.Action] = {
    AccessMode.BLOCK: firewall_pb2.BLOCK,
    AccessMode.CHALLENGE: firewall_pb2.CHALLENGE,
    AccessMode.JS_CHALLENGE: firewall_pb2.JS_CHALLENGE,
    AccessMode.MANAGED_CHALLENGE: firewall_pb2.MANAGED_CHALLENGE,
    AccessMode.ALLOW: firewall_pb2.ALLOW,
}


def compile_access_rules(owner_id: UUID, topics: Set[str], compilation: Compilation, *, quick: bool) -> None:
    rules = AccessRule.objects.filter(owner_id=owner_id)
    if not compilation.is_complete:
        touched = [topic.removeprefix(ACCESS_TOPIC).split(" ") for topic in topics if topic.startswith(ACCESS_TOPIC)]
        if not touched:
            return
        for target, value in touched:
            _put(compilation, target, value, None)
        rules = rules.filter(value__in=[value for _, value in touched])
    rows = rules.values_list("id", "mode", "target", "value")
    if quick and len(rows := rows[: QUICK_LIMIT + 1]) > QUICK_LIMIT:
        raise TooSlow
    for rule_id, mode, target, value in rows:
        entry = firewall_pb2.AccessRule(id=rule_id.bytes, action=_ACTIONS[mode])
        _put(compilation, target, value, entry.SerializeToString())


def _put(compilation: Compilation, target: str, value: str, entry: bytes | None) -> None:
    key = bytes([edge_pb2.ACCESS_RULE]) + target_key(target, value)
    compilation.entries[key] = Compiled(entry, access_topic(target, value))
