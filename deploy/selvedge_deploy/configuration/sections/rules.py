"""Each phase's rules, and the custom rulesets that they execute. A file names those where the API has their ids."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from uuid import uuid4

from selvedge_deploy.client import Refusal
from selvedge_deploy.configuration.differences import Difference
from selvedge_deploy.configuration.nodes import Place
from selvedge_deploy.configuration.plans import Fault, Stage, Write
from selvedge_deploy.configuration.remote import Json, RemoteZone
from selvedge_deploy.configuration.sections.base import Section, lean, pair, unpaired, whole
from selvedge_deploy.configuration.shapes import Fields, ListOf, MapOf, Shape, unknown

# A zone's, in the order in which a request meets them.
PHASES = (
    "http_request_dynamic_redirect",
    "http_request_transform",
    "http_request_firewall_custom",
    "http_ratelimit",
    "http_request_firewall_managed",
    "http_request_cache_settings",
    "http_request_late_transform",
    "http_response_headers_transform",
)
_FIREWALL = "http_request_firewall_custom"
_SHAPES: dict[str, Shape] = {
    "description": str,
    "ref": str,
    "enabled": bool,
    "expression": str,
    "action": str,
    "action_parameters": object,
    "ratelimit": object,
    "logging": Fields({"enabled": bool}),
}
_RULES = ListOf(Fields(_SHAPES, required=("expression", "action")))
_DEFAULTS = {"description": "", "enabled": True, "ref": ""}
_KEYS = (*_SHAPES, "exposed_credential_check")


def label(rule: Json) -> str:
    return str(rule.get("description") or f"{rule['action']} {rule['expression']}")


def _executed(rule: Json) -> str | None:
    parameters = rule.get("action_parameters")
    return str(parameters["id"]) if isinstance(parameters, dict) and "id" in parameters else None


def _renamed(rule: Json, names: Mapping[str, str]) -> Json:
    """With another name for the ruleset that it executes."""
    if (name := _executed(rule)) is None:
        return rule
    return {**rule, "action_parameters": {**rule["action_parameters"], "id": names.get(name, name)}}


class _RuleList:
    """The rules that one ruleset has."""

    def __init__(self, zone: RemoteZone, ruleset: Json) -> None:
        self._rows: Sequence[Json] = ruleset.get("rules") or ()
        names = {ruleset_id: name for name, ruleset_id in zone.ruleset_ids.items()} if self._rows else {}
        self._rules = [lean(_renamed(row, names), _DEFAULTS, _KEYS) for row in self._rows]

    def portable(self) -> list[Json]:
        """A rule that was given no ref has its id for one."""
        return [lean(rule, {"ref": row["id"]}) for rule, row in zip(self._rules, self._rows, strict=True)]

    def compare(self, written: Sequence[Json], section: str) -> tuple[list[Json], list[Difference]]:
        """The rules as the API takes them, and how they differ. One that stays keeps its id, and so its counters."""
        wanted = [lean(rule, _DEFAULTS, _KEYS) for rule in written]
        pairs = pair(
            self._rules,
            wanted,
            lambda rule: rule.get("ref"),
            lambda rule: whole({**rule, "ref": None}),
            lambda rule: rule.get("description"),
            lambda rule: rule["expression"],
        )
        identified = [
            {**rule, "id": self._rows[pairs[index]]["id"]} if index in pairs else rule
            for index, rule in enumerate(wanted)
        ]
        return identified, list(self._differences(wanted, pairs, section))

    def _differences(self, wanted: Sequence[Json], pairs: Mapping[int, int], section: str) -> Iterator[Difference]:
        for index in unpaired(self._rules, pairs):
            yield Difference(section, label(self._rules[index]), self._rules[index], None)
        for index, rule in enumerate(wanted):
            if index not in pairs:
                yield Difference(section, label(rule), None, {"position": index + 1, **rule, "description": None})
                continue
            before = self._rules[pairs[index]]
            if before != (after := lean({"ref": before.get("ref"), **rule}, {})):
                yield Difference(section, label(before), before, after)
        order = [pairs[index] for index in sorted(pairs)]
        if order != sorted(order):
            labels = [label(rule) for rule in self._rules]
            before_text, after_text = ("".join(f"{labels[at]}\n" for at in each) for each in (sorted(order), order))
            yield Difference(section, "their order", before_text, after_text)


def _entrypoint(zone: RemoteZone, phase: str) -> _RuleList:
    try:
        ruleset = zone.get(f"/rulesets/phases/{phase}/entrypoint")
    except Refusal as refusal:
        if refusal.status != 404:
            raise
        ruleset = {}
    return _RuleList(zone, ruleset)


def _with_ids(zone: RemoteZone, rules: Sequence[Json], place: Place) -> list[Json]:
    resolved = [_renamed(rule, zone.ruleset_ids) for rule in rules]
    for index, rule in enumerate(resolved):
        if (name := _executed(rule)) is not None and not re.fullmatch("[0-9a-f]{32}", name):
            raise Fault((*place, index, "action_parameters", "id"), f"The zone has no custom ruleset {name!r}.")
    return resolved


def _places(place: Place, rules: Sequence[Json]) -> dict[str, Place]:
    return {f"/rules/{index}": (*place, index) for index in range(len(rules))}


class Rules(Section):
    """A phase that a file does not name stays as it is."""

    name = "rules"
    shape = MapOf(_RULES)

    def present(self) -> dict[str, list[Json]]:
        found, others = {}, (ruleset["phase"] for ruleset in self.zone.rulesets if ruleset["kind"] == "zone")
        for phase in dict.fromkeys([*PHASES, *others]):
            try:
                found[phase] = _entrypoint(self.zone, phase).portable()
            except Refusal as refusal:
                if not refusal.is_out_of_reach:
                    raise
                self.unread.append(f"{phase}: {refusal}")
        return found

    def to_copy(self) -> dict[str, list[Json]]:
        found = self.present()
        for phase in sorted(found.keys() - PHASES):
            if rules := found.pop(phase):
                self.unread.append(f"{phase}: Selvedge does not have this phase: {'; '.join(map(label, rules))}")
        return found

    def plan(self, wanted: dict[str, list[Json]]) -> list[Write]:
        writes = []
        for phase, written in wanted.items():
            place = (self.name, phase)
            if phase not in PHASES:
                raise Fault(place, unknown("phase", phase, PHASES))
            rules, differences = _entrypoint(self.zone, phase).compare(written, f"{self.name}: {phase}")
            if differences:
                path, body = f"/rulesets/phases/{phase}/entrypoint", {"rules": _with_ids(self.zone, rules, place)}
                writes.append(Write("PUT", path, body, place, differences, _places(place, rules)))
        return writes


class CustomRulesets(Section):
    """Plan it before Rules, which may execute one that is new."""

    name = "rulesets"
    shape = MapOf(Fields({"description": str, "phase": str, "rules": _RULES}, required=("rules",)))
    _defaults = {"description": "", "phase": _FIREWALL}

    @cached_property
    def _rulesets(self) -> dict[str, Json]:
        # The list hides what the token may not read, and an empty section would then say "delete them all".
        _entrypoint(self.zone, _FIREWALL)
        return self.zone.custom_rulesets

    def present(self) -> Json:
        return {
            name: {**lean(ruleset, self._defaults, self._defaults), "rules": _RuleList(self.zone, ruleset).portable()}
            for name, ruleset in sorted(self._rulesets.items())
        }

    def plan(self, wanted: dict[str, Json]) -> list[Write]:
        writes = [write for name, ruleset in wanted.items() if (write := self._write(name, ruleset))]
        for name in sorted(self._rulesets.keys() - wanted.keys()):
            path, gone = f"/rulesets/{self._rulesets[name]['id']}", Difference(self.name, name, {}, None)
            writes.append(Write("DELETE", path, None, (self.name,), [gone], stage=Stage.CLEARING_UP))
        return writes

    def _write(self, name: str, wanted: Json) -> Write | None:
        present, place = self._rulesets.get(name, {}), (self.name, name)
        rules, differences = _RuleList(self.zone, present).compare(wanted["rules"], f"{self.name}: {name}")
        before, after = (lean(each, self._defaults, self._defaults) for each in (present, wanted))
        if not present or before != after:
            differences.insert(0, Difference(self.name, name, before if present else None, after))
        # The batch puts the real id in place of one that is made up here.
        ruleset_id = self.zone.ruleset_ids.setdefault(name, uuid4().hex)
        if not differences:
            return None
        body = {**self._defaults, **after, "rules": _with_ids(self.zone, rules, (*place, "rules"))}
        places = _places((*place, "rules"), rules)
        if present:
            return Write("PUT", f"/rulesets/{ruleset_id}", body, place, differences, places)
        return Write(
            "POST", "/rulesets", {**body, "id": ruleset_id, "name": name, "kind": "custom"}, place, differences, places
        )
