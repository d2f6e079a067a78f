"""Runs a script's request phases once, without a request. What depends on one is left over, and is the compiled set.

Each rule ends as a detection, as an exemption, listed with a reason, or folded: it only set up, steered or added up
others, or spared rules that do not run here.
"""

import re
from uuid import UUID

from selvedge.contract import firewall_pb2
from selvedge.contract.managed_pb2 import Condition, ManagedRule
from selvedge.firewall.managed import SCORE_RULE, rule_id
from selvedge_workers.managed import describing
from selvedge_workers.managed.conditions import conditions_of, refuse_outside_knowledge, within_limit
from selvedge_workers.managed.errors import SourceError, Unsupported
from selvedge_workers.managed.exemptions import Detection, Exempting, controls, opposite
from selvedge_workers.managed.seclang import by_number
from selvedge_workers.managed.stretches import Stretch, guarded_by
from selvedge_workers.managed.syntax import Marker, Rule, Script
from selvedge_workers.managed.tokens import spared_cookies
from selvedge_workers.managed.variables import (
    MACRO,
    Assignment,
    Derived,
    Variables,
    is_tally,
    needs_setting,
    points_of,
    settings_of,
    to_number,
)

REQUEST_PHASES = (1, 2)
EXCLUSION_PLUGIN = re.compile(r"([a-z0-9-]+)-rule-exclusions-(?:before|after)\.conf")
KNOWN_ACTIONS = {
    *("id", "phase", "chain", "t", "capture", "multimatch", "setvar", "expirevar", "ctl", "skipafter"),
    *("block", "deny", "drop", "pass", "status"),
    *("msg", "logdata", "tag", "severity", "ver", "rev", "maturity", "accuracy"),
    *("log", "nolog", "auditlog", "noauditlog"),
}


class Folding:
    def __init__(self, set_id: UUID, script: Script, refused: dict[int, str]) -> None:
        self.variables = Variables()
        self.detections: list[Detection] = []
        self.exemptings: list[Exempting] = []
        self.judge: Rule | None = None
        self.reasons = dict(refused)
        self._set_id = set_id
        self._script = script
        self._stretches: list[Stretch] = []
        for phase in REQUEST_PHASES:
            self._run(phase)
        for rule in script.rules:
            if rule.phase not in REQUEST_PHASES and not guarded_by(rule):
                self.reasons[rule.number] = "It runs on the response, and responses are not inspected."

    def _run(self, phase: int) -> None:
        for statement in self._script.statements:
            if isinstance(statement, Marker):
                self._end([stretch for stretch in self._stretches if stretch.marker == statement.name])
            elif statement.phase == phase:
                try:
                    self._take(statement)
                except Unsupported as reason:
                    self.reasons[statement.number] = str(reason)
        self._end(self._stretches)

    def _end(self, ended: list[Stretch]) -> None:
        for stretch in ended:
            if stretch.skipping:
                stretch.skipping.skips_to = len(self.detections)
        self._stretches = [stretch for stretch in self._stretches if stretch not in ended]

    def _take(self, rule: Rule) -> None:
        if rule.number in self.reasons:
            raise Unsupported(self.reasons[rule.number])
        if rule.is_removed:
            raise Unsupported("The set's own files remove it.")
        if stretch := guarded_by(rule):
            self._stretches.append(stretch)
        elif _reads_the_score(rule):
            self._take_arithmetic(rule)
        elif hindrance := self._hindrance(rule):
            if points_of(rule) or (self._detects(rule) and not self._is_constant(rule)):
                refuse_outside_knowledge(rule)
                raise Unsupported(hindrance)
        else:
            self._take_reachable(rule)

    def _take_reachable(self, rule: Rule) -> None:
        try:
            refuse_outside_knowledge(rule)
            if unknown := sorted({action.name for link in rule.links for action in link.actions} - KNOWN_ACTIONS):
                raise Unsupported(f"The action {unknown[0]} is not supported.")
            if self._is_constant(rule):
                self._take_constant(rule)
            else:
                self._take_conditional(rule)
        except Unsupported:
            # What it would skip still detects, but no longer exempts.
            self._stretches += [Stretch(marker) for marker in rule.values("skipafter")]
            raise

    def _take_arithmetic(self, rule: Rule) -> None:
        if rule_id(self._set_id, rule.number) == SCORE_RULE:
            self.judge = rule
        elif self._detects(rule):
            raise Unsupported("The score is judged once, by rule 949110.")

    def _hindrance(self, rule: Rule) -> str:
        """Why no request can match it."""
        for stretch in self._stretches:
            if stretch.skipped_by:
                return f"With the settings of crs-setup.conf, rule {stretch.skipped_by} skips it."
        for link in rule.links:
            if self.variables.decide(link) is False:
                return needs_setting(link)
            if self.variables.decide(link) is None and settings_of(link):
                break  # later links may read what this one sets
        return ""

    def _is_constant(self, rule: Rule) -> bool:
        return all(self.variables.decide(link) is not None for link in rule.links)

    def _detects(self, rule: Rule) -> bool:
        return rule.has("block", "deny", "drop") or bool(points_of(rule))

    def _take_constant(self, rule: Rule) -> None:
        if self._detects(rule):
            raise SourceError(f"Rule {rule.number} would stop every request: {describing.description(rule)}")
        self._stretches += [Stretch(marker, skipped_by=rule.number) for marker in rule.values("skipafter")]
        changed, choices = [], []
        for setting in settings_of(rule):
            if setting.is_zones_choice:
                choices.append(setting.name)
            elif MACRO.search(self.variables.expand(setting.value)):
                self.variables.derived[setting.name] = Derived([], setting.value)
            elif self._is_exceptional(rule) and not setting.name.startswith(f"{self._profile(rule)}-"):
                changed.append(setting)
            else:
                self.variables.assign(setting)
        for name, value in controls(rule):
            if name.lower() == "ruleremovebyid" and not self._detects_any(value):
                for removed in by_number(self._script.rules, value):
                    removed.is_removed = True
        if changed or controls(rule):
            self._exempt(rule, [], changed)
        if choices:
            raise Unsupported(f"It sets tx.{choices[0]}, which each zone chooses for itself. Its other settings apply.")

    def _detects_any(self, numbers: str) -> bool:
        try:
            return any(map(self._detects, by_number(self._script.rules, numbers)))
        except ValueError as error:
            raise Unsupported(f"In ctl:ruleRemoveById, {error}.") from None

    def _take_conditional(self, rule: Rule) -> None:
        if any(setting.is_zones_choice or is_tally(setting.name) for setting in settings_of(rule)):
            raise Unsupported("It changes the level, the threshold or the score for some requests. Use overrides.")
        changed = [setting for setting in settings_of(rule) if self._is_setting(setting.name)]
        steers = bool(changed or controls(rule) or rule.has("skipafter"))
        if self._detects(rule) or not (steers or rule.has("nolog", "setvar")):
            self._detect(rule)
        if steers:
            conditions = conditions_of(rule, self.variables)
            exempting = self._exempt(rule, conditions, changed)
            for marker in rule.values("skipafter"):
                self._stretches.append(Stretch(marker, skipping=exempting, reached_if=opposite(conditions)))
        for setting in settings_of(rule):
            if setting not in changed:
                self.variables.derived[setting.name] = Derived(rule.links, setting.value)

    def _is_setting(self, name: str) -> bool:
        """Whether some rule compares the request with it."""
        macro = f"%{{tx.{name}}}"
        return any(macro in link.argument.lower() for rule in self._script.rules for link in rule.links)

    def _profile(self, rule: Rule) -> str:
        plugin = EXCLUSION_PLUGIN.fullmatch(rule.file.name)
        return plugin[1] if plugin else next((stretch.profile for stretch in self._stretches if stretch.profile), "")

    def _is_exceptional(self, rule: Rule) -> bool:
        return bool(self._profile(rule)) or any(stretch.skipping for stretch in self._stretches)

    def _exempt(self, rule: Rule, conditions: list[Condition], changed: list[Assignment]) -> Exempting:
        guards: list[Condition] = []
        for stretch in self._stretches:
            if stretch.reached_if is None:
                raise Unsupported(f"It comes before the marker {stretch.marker}, to which an uncompiled jump leads.")
            guards += stretch.reached_if
        exempting = Exempting(rule, self._profile(rule), guards + conditions, len(self.detections), 0, changed)
        self.exemptings.append(exempting)
        return exempting

    def _detect(self, rule: Rule) -> None:
        if self._profile(rule):
            raise Unsupported("A profile may only make exceptions.")
        points = points_of(rule)
        if points and points != points_of(rule.links[-1]):
            raise Unsupported("It scores before the end of its chain.")
        denies = rule.has("deny", "drop") or (rule.has("block") and rule.phase in self._script.denying_phases)
        amounts = [self.variables.expand(setting.value) for setting in points]
        if any(map(MACRO.search, amounts)):
            raise Unsupported("Its score depends on the request.")
        score = 0 if denies else sum(map(to_number, amounts))
        levels = [stretch.level for stretch in self._stretches] + [to_number(setting.name[-1]) for setting in points]
        level = max([1, *levels])
        graded = [describing.level_category(level)] if points or level > 1 else []
        compiled = ManagedRule(
            id=rule_id(self._set_id, rule.number).bytes,
            number=rule.number,
            level=level,
            score=score,
            action=firewall_pb2.BLOCK if denies else firewall_pb2.ACTION_UNSPECIFIED if score else firewall_pb2.LOG,
            categories=[*graded, *describing.categories(rule)],
            conditions=within_limit(conditions_of(rule, self.variables)),
        )
        if compiled.conditions:
            compiled.conditions[0].excluded.extend(spared_cookies(rule.number))
        self.detections.append(Detection(rule, compiled))


def _reads_the_score(rule: Rule) -> bool:
    return any(variable.collection == "TX" and is_tally(variable.key.lower()) for variable in rule.links[0].variables)
