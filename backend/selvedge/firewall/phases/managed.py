"""Executing the managed rulesets, and showing them among the others."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import partial
from typing import Any
from uuid import UUID

from selvedge.api.fields import TimeField
from selvedge.contract import firewall_pb2
from selvedge.firewall.managed import SCORE_RULE, ManagedSet, managed_set, managed_sets
from selvedge.firewall.phases.names import MANAGED
from selvedge.rules.expressions import fault
from selvedge.rules.models.rulesets import RulesetKind
from selvedge.rules.phases import ManagedRuleset

NEVER = datetime.fromtimestamp(0, UTC)


def require_set(set_id: UUID, place: str) -> ManagedSet:
    if not (found := managed_set(set_id)):
        raise fault(place, "There is no such managed ruleset.")
    if not found.version:
        raise fault(place, f"The {found.name} is not available: the operator's workers have not compiled it.")
    return found


def require_rule(rules: ManagedSet, rule_id: UUID, place: str) -> bytes:
    if not rules.rule(rule_id):
        raise fault(place, f"The {rules.name} has no rule {rule_id.hex}.")
    return rule_id.bytes


def lower_execute(parameters: Mapping[str, Any]) -> firewall_pb2.Execute:
    rules, overrides = require_set(parameters["id"], "action_parameters.id"), parameters.get("overrides", {})
    execute = firewall_pb2.Execute(set_id=rules.id.bytes, of_set=_override(overrides))
    categories, profiles = rules.categories, [profile.name for profile in rules.profiles]
    for index, each in enumerate(overrides.get("categories", [])):
        if each["category"] not in categories:
            place = f"action_parameters.overrides.categories.{index}.category"
            raise fault(place, f"The {rules.name} has no category {each['category']!r}.")
        execute.categories.add(category=each["category"], override=_override(each))
    overridden: set[UUID] = set()
    for index, each in enumerate(overrides.get("rules", [])):
        place = f"action_parameters.overrides.rules.{index}"
        if each["id"] in overridden:
            raise fault(f"{place}.id", "This rule has an earlier override.")
        if "score_threshold" in each and each["id"] != SCORE_RULE:
            raise fault(f"{place}.score_threshold", f"Only the rule that judges the score has one: {SCORE_RULE.hex}.")
        overridden.add(each["id"])
        execute.rules.add(rule_id=require_rule(rules, each["id"], f"{place}.id"), override=_override(each))
    for index, name in enumerate(parameters.get("profiles", [])):
        if name not in profiles:
            cause = f"The {rules.name} has no profile {name!r}. It has {', '.join(profiles) or 'none'}."
            raise fault(f"action_parameters.profiles.{index}", cause)
        execute.profiles.append(name)
    return execute


def _override(written: Mapping[str, Any]) -> firewall_pb2.Override:
    return firewall_pb2.Override(
        state={None: "UNCHANGED", True: "ON", False: "OFF"}[written.get("enabled")],
        action=written["action"].upper() if "action" in written else None,
        score_threshold=written.get("score_threshold"),
    )


def as_rulesets() -> list[ManagedRuleset]:
    return [ManagedRuleset(each.id, _heading(each), partial(_rules, each)) for each in managed_sets()]


def _stamp(rules: ManagedSet) -> dict[str, str]:
    return {"version": str(rules.version), "last_updated": TimeField().to_representation(rules.last_updated or NEVER)}


def _heading(rules: ManagedSet) -> dict[str, Any]:
    named = {"id": rules.id.hex, "name": rules.name, "description": rules.description}
    return {**named, "kind": RulesetKind.MANAGED.value, "phase": MANAGED, **_stamp(rules)}


def _rules(rules: ManagedSet) -> list[dict[str, Any]]:
    stamp = _stamp(rules)
    return [
        {
            "id": rule.id.hex,
            "ref": str(rule.number),
            **stamp,
            "description": f"{rule.number}: {rule.description}",
            "enabled": rule.enabled,
            "expression": "",
            "action": "score" if rule.score else "block",
            "categories": rule.categories,
        }
        for rule in rules.rules
    ]
