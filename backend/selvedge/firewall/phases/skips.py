from collections.abc import Mapping
from typing import Any
from uuid import UUID

from selvedge.contract import firewall_pb2
from selvedge.firewall.managed import SET_IDS
from selvedge.firewall.phases.managed import require_rule, require_set
from selvedge.firewall.phases.names import MANAGED, RATE_LIMITS
from selvedge.firewall.serializers.rules import MAX_NAMED_RULES
from selvedge.rules.expressions import fault

# What a match of a managed rule can name. The first ones may be followed by a colon and a name.
_KEYED = ("ARGS", "ARGS_GET", "ARGS_POST", "FILES", "REQUEST_COOKIES", "REQUEST_HEADERS")
KEYED_COLLECTIONS = (*_KEYED, *(f"{name}_NAMES" for name in _KEYED), "MULTIPART_PART_HEADERS", "XML")
PLAIN_COLLECTIONS = (
    *("ARGS_COMBINED_SIZE", "FILES_COMBINED_SIZE", "QUERY_STRING", "REMOTE_ADDR", "REQBODY_ERROR", "REQBODY_PROCESSOR"),
    *(f"REQUEST_{name}" for name in ("BASENAME", "BODY", "BODY_LENGTH", "FILENAME", "LINE", "METHOD", "PROTOCOL")),
    *("REQUEST_URI", "REQUEST_URI_RAW"),
)


def lower_skip(parameters: Mapping[str, Any]) -> firewall_pb2.Skip:
    phases, products = parameters.get("phases", []), parameters.get("products", [])
    skip = firewall_pb2.Skip(
        rest_of_ruleset="ruleset" in parameters,
        rest_of_phase="phase" in parameters,
        security_level="securityLevel" in products,
        rate_limits=RATE_LIMITS in phases or "rateLimit" in products,
        managed_rules=MANAGED in phases or "waf" in products,
        managed_sets=[
            require_set(set_id, f"action_parameters.rulesets.{index}").id.bytes
            for index, set_id in enumerate(parameters.get("rulesets", []))
        ],
        rules=_rule_ids(parameters.get("rules", {})),
    )
    if not skip.ByteSize():
        absent = f"{', '.join([*phases, *products])}: not offered, so this" if phases or products else "This"
        raise fault("action_parameters", f"{absent} skips nothing.")
    for index, name in enumerate(parameters.get("fields", [])):
        if not (skip.managed_sets or skip.rules):
            raise fault("action_parameters.fields", "This narrows `rules` or `rulesets`, so give one of those.")
        skip.fields.append(_field(name, f"action_parameters.fields.{index}"))
    return skip


def _rule_ids(by_set: Mapping[str, list[UUID]]) -> list[bytes]:
    ids: list[bytes] = []
    for key, rule_ids in by_set.items():
        if key not in (set_id.hex for set_id in SET_IDS):
            raise fault("action_parameters.rules", f"There is no managed ruleset {key[:80]!r}.")
        place = f"action_parameters.rules.{key}"
        rules = require_set(UUID(key), place)
        ids += (require_rule(rules, rule_id, f"{place}.{index}") for index, rule_id in enumerate(rule_ids))
    if len(ids) > MAX_NAMED_RULES:
        raise fault("action_parameters.rules", f"This may name at most {MAX_NAMED_RULES:,} rules.")
    return ids


def _field(name: str, place: str) -> str:
    if name.partition(":")[0] not in KEYED_COLLECTIONS and name not in PLAIN_COLLECTIONS:
        raise fault(place, "Write the field as the event shows it, such as ARGS:note or REQUEST_COOKIES:session.")
    return name
