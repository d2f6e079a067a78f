"""What `ctl`, `skipAfter` and changed settings do to later rules, as exemptions that the edge judges first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from selvedge.contract.managed_pb2 import Condition, Exemption, ManagedRule, Removal, Selector
from selvedge_workers.managed.conditions import conditions_of, selector, within_limit
from selvedge_workers.managed.errors import Unsupported
from selvedge_workers.managed.seclang import parse_numbers, parse_variables
from selvedge_workers.managed.sources import to_bytes
from selvedge_workers.managed.syntax import Rule, Variable
from selvedge_workers.managed.variables import Assignment, Variables

# They concern ModSecurity's log, or ask for REQUEST_BODY, which is always there.
IDLE_CONTROLS = {"auditengine", "auditlogparts", "forcerequestbodyvariable"}


class Detection(NamedTuple):
    source: Rule
    compiled: ManagedRule


@dataclass
class Exempting:
    """A rule whose effects can be resolved only when all the rules after it are known."""

    rule: Rule
    profile: str
    conditions: list[Condition]
    # Positions among the detections: of the first that runs after it, and of the one that its `skipAfter` leads to.
    start: int
    skips_to: int = 0
    changed_settings: list[Assignment] = field(default_factory=list)


def controls(rule: Rule) -> list[tuple[str, str]]:
    pairs = (text.partition("=") for text in rule.values("ctl"))
    return [(name, value) for name, _, value in pairs if name.lower() not in IDLE_CONTROLS]


def opposite(conditions: list[Condition]) -> list[Condition] | None:
    """Holds where `conditions` do not. A chain has none."""
    if len(conditions) != 1:
        return None
    flipped = Condition(wants_no_match=True)
    flipped.MergeFrom(conditions[0])
    return [flipped]


class Resolver:
    def __init__(self, detections: Sequence[Detection], variables: Variables) -> None:
        self._detections = detections
        self._variables = variables
        self._tagged: dict[str, list[int]] = defaultdict(list)
        for position, detection in enumerate(detections):
            for tag in detection.source.values("tag"):
                self._tagged[tag].append(position)

    def exemptions(self, exempting: Exempting) -> list[Exemption]:
        """None, if all that it spares is not run here anyway."""
        cases: list[tuple[list[Condition], list[Removal]]] = [([], self._removals(exempting))]
        for setting in exempting.changed_settings:
            cases += self._under_setting(setting, exempting.start)
        return [
            Exemption(
                number=exempting.rule.number,
                profile=exempting.profile,
                conditions=within_limit([*exempting.conditions, *more]),
                removals=removals,
            )
            for more, removals in cases
            if removals
        ]

    def _removals(self, exempting: Exempting) -> list[Removal]:
        whole = set(range(exempting.start, exempting.skips_to))
        by_field: dict[Variable, set[int]] = defaultdict(set)
        for name, value in controls(exempting.rule):
            choice, _, fields = value.partition(";")
            try:
                later = {position for position in self._chosen(name, choice) if position >= exempting.start}
                for spared in [by_field[variable] for variable in parse_variables(fields)] or [whole]:
                    spared |= later
            except ValueError as error:
                raise Unsupported(f"In ctl:{name}, {error}.") from None
        by_rules: dict[tuple[int, ...], list[Selector]] = defaultdict(list)
        for variable, positions in by_field.items():
            if positions - whole:
                by_rules[tuple(sorted(positions - whole))].append(_field(variable))
        partial = [Removal(rules=rules, fields=selectors) for rules, selectors in by_rules.items()]
        return [Removal(rules=sorted(whole)), *partial] if whole else partial

    def _chosen(self, control: str, choice: str) -> Sequence[int]:
        match control.lower():
            case "ruleremovebyid" | "ruleremovetargetbyid":
                return [
                    position
                    for span in parse_numbers(choice)
                    for position, detection in enumerate(self._detections)
                    if detection.source.number in span
                ]
            case "ruleremovebytag" | "ruleremovetargetbytag":
                return self._tagged.get(choice, [])
            case "ruleengine" if choice.lower() == "off":
                return range(len(self._detections))
        raise Unsupported(f"The action ctl:{control}={choice} is not supported.")

    def _under_setting(self, setting: Assignment, start: int) -> Iterator[tuple[list[Condition], list[Removal]]]:
        """A longer list of what is allowed, or a shorter one of what is not, spares the rule that consults it."""
        changed = Variables(dict(self._variables.constants), self._variables.derived)
        changed.assign(setting)
        for position, (source, compiled) in enumerate(self._detections[start:], start):
            if not any(f"%{{tx.{setting.name}}}" in link.argument.lower() for link in source.links):
                continue
            *before, last = conditions_of(source, changed)
            if last.comparison == Condition.WITHIN and last.is_negated:
                last.is_negated = False
                yield [*before, last], [Removal(rules=[position])]
            elif last.comparison == Condition.WITHIN and _lists_header_names(before):
                dropped = set(compiled.conditions[-1].argument.split()) - set(last.argument.split())
                names = sorted(word.strip(b"/") for word in dropped)
                fields = [Selector(collection=Selector.REQUEST_HEADERS_NAMES, name=name) for name in names]
                yield [], [Removal(rules=[position], fields=fields)] if fields else []
            else:
                raise Unsupported(f"It changes tx.{setting.name}, and so rule {source.number}, for some requests.")


def _field(variable: Variable) -> Selector:
    counter, _, name = variable.key.partition(":")
    if (variable.collection, counter.lower()) == ("TX", "paramcounter_args_names"):
        return Selector(collection=Selector.ARGS_REPEATED_NAMES, name=to_bytes(name))
    return selector(variable)


def _lists_header_names(conditions: list[Condition]) -> bool:
    targets = [target.collection for condition in conditions for target in condition.targets]
    return targets == [Selector.REQUEST_HEADERS_NAMES]
