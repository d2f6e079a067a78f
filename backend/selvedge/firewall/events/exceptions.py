"""The smallest change to a zone's rules that lets an event's request through."""

from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from selvedge.firewall.events.addresses import is_whole, kept_by
from selvedge.firewall.events.drafting import CONDITIONS, MASK, exactly_at
from selvedge.firewall.events.texts import to_bytes
from selvedge.firewall.models.events import Outcome, SecurityEvent, Source
from selvedge.firewall.phases.names import CUSTOM, SECTIONS
from selvedge.firewall.phases.rules import SKIP
from selvedge.firewall.phases.skips import KEYED_COLLECTIONS
from selvedge.rules.attached import attached_rules
from selvedge.rules.drafts import BEHAVIOUR, Position, RuleDraft
from selvedge.rules.language.syntax import LONGEST_TEXT, parse
from selvedge.rules.language.tree import Logic
from selvedge.rules.models.rulesets import Rule
from selvedge.zones.models import Zone

# WAF_MAX_FIELD in waf/waf.h.
FIELD_CUT_AT = 128
MAX_SHOWN_PATH = 120
FIRST = Position(before="")

_REASONS: dict[str, str] = {
    Source.OPERATOR: "This rule is the operator's, and holds for every zone. Ask the operator.",
    Source.ACCESS_RULE: "An IP access rule has no exceptions. Delete it, or add one that allows this address.",
    Source.WORK_BUDGET: "No rule matched: the request took too much work to inspect. A setting says what happens then.",
}


class NoException(Exception):
    """Its text says why."""


class OnlyForEveryone(NoException):
    pass


@dataclass(frozen=True)
class Proposal:
    summary: str
    phase: str
    draft: RuleDraft
    # The rule that the draft replaces. Without one, the draft goes into the phase's entrypoint at `position`.
    replaces: Rule | None = None
    position: Position = FIRST


def propose(zone: Zone, event: SecurityEvent, *, for_everyone: bool) -> Proposal:
    """A managed rule's exception is narrowed by field. The others are by address, unless they are `for_everyone`."""
    proposal = _choose(zone, event, for_everyone)
    if len(proposal.draft.expression) > LONGEST_TEXT:
        raise NoException(f"The rule would be longer than {LONGEST_TEXT:,} characters. Shorten it, as with a list.")
    return proposal


def _choose(zone: Zone, event: SecurityEvent, for_everyone: bool) -> Proposal:
    if event.action in (Outcome.SKIP, Outcome.ALLOW) or event.passage:
        raise NoException("This did not stop the request.")
    if reason := _REASONS.get(event.source):
        raise NoException(reason)
    if event.source == Source.MANAGED_RULE:
        return _unless_present(zone, _skip_managed_rules(zone, event))
    if not for_everyone and not is_whole(event.client_ip, kept_by(zone)):
        raise OnlyForEveryone("The zone keeps no whole addresses, so an exception can only be for everyone.")
    who = "everyone" if for_everyone else event.client_ip
    condition = _condition(event, *(() if for_everyone else ("client_ip",)))
    if event.source == Source.SECURITY_LEVEL:
        draft = _skip(condition, {"products": ["securityLevel"]}, f"Exception for {who} at {_place(event)}")
        summary = f"Adds a rule that spares {who} the security level's challenge at {_place(event)}."
        return _unless_present(zone, Proposal(summary, CUSTOM, draft))
    rule = _own_rule(zone, event.rule_id)
    # A skip rule would also lift every rule after this one.
    exclusion = f"\nand not ({condition})"
    if exclusion in rule.expression:
        raise NoException("The rule has this exception already.")
    draft = replace(RuleDraft.of(rule), expression=_as_operand_of_and(rule.expression) + exclusion)
    summary = f"Changes the rule so that it leaves out {who} at {_place(event)}. All other rules still apply."
    return Proposal(summary, rule.ruleset.phase, draft, replaces=rule)


def _condition(event: SecurityEvent, *more: str) -> str:
    if not (path := exactly_at(event.path)):
        raise NoException("The event has only a part of the path, so an exception would open others. Write a rule.")
    host, *others = (CONDITIONS[column](getattr(event, column)) for column in ("host", *more))
    return " and ".join([host, path, *others])


def _as_operand_of_and(expression: str) -> str:
    """Without needless parentheses, which would nest deeper with each exception."""
    tree = parse(expression)
    return f"({expression})" if isinstance(tree, Logic) and tree.operator.name != "and" else expression


def _skip(condition: str, parameters: dict[str, Any], description: str) -> RuleDraft:
    """It has hits but no events, of which each visit to the page would otherwise leave one."""
    return RuleDraft(condition, SKIP, parameters, logging={"enabled": False}, description=description)


def _place(event: SecurityEvent) -> str:
    return event.host + (event.path if len(event.path) <= MAX_SHOWN_PATH else f"{event.path[:MAX_SHOWN_PATH]}…")


def _own_rule(zone: Zone, rule_id: UUID | None) -> Rule:
    rules = Rule.objects.filter(id__in=[rule_id], owner_id__in=[zone.id, zone.organization_id])
    if not (rule := rules.select_related("ruleset").first()):
        if attached := next((each for each in attached_rules(zone.id, SECTIONS) if each.id == rule_id), None):
            raise NoException(f"This rule comes with {attached.ruleset.name}. Change that app's options, or pause it.")
        raise NoException("The rule has been deleted since.")
    if rule.owner_id != zone.id:
        raise NoException("This rule is the account's, so a zone cannot lift it. Change it in the account's rules.")
    return rule


def _skip_managed_rules(zone: Zone, event: SecurityEvent) -> Proposal:
    executor = _own_rule(zone, event.executor_id)
    rule_ids = sorted({match["rule_id"] for match in event.matches if match["rule_id"]})
    fields = sorted({_field_of(match) for match in event.matches})
    if not rule_ids or not event.ruleset_id:
        raise NoException("The event names no field. Give the managed rule an override instead.")
    parameters = {"rules": {event.ruleset_id.hex: rule_ids}, "fields": fields}
    draft = _skip(_condition(event), parameters, f"Exception at {_place(event)}")
    count = "1 managed rule" if len(rule_ids) == 1 else f"{len(rule_ids)} managed rules"
    summary = f"Adds a rule that skips {count} for {', '.join(fields)} at {_place(event)}. All else is still inspected."
    return Proposal(summary, executor.ruleset.phase, draft, position=Position(before=executor.id.hex))


def _field_of(match: dict[str, Any]) -> str:
    field: str = match["field"]
    raw = to_bytes(field)
    # An argument with an empty name shows as `ARGS`, which in a rule means all of them.
    is_nameless = not field or field in KEYED_COLLECTIONS
    if is_nameless or raw != field.encode() or MASK in raw or len(raw) >= FIELD_CUT_AT:
        raise NoException("A field that matched has no name that a rule could hold. Write a skip rule for the path.")
    return field


def _unless_present(zone: Zone, proposal: Proposal) -> Proposal:
    alike = Rule.objects.filter(owner_id=zone.id, enabled=True, expression=proposal.draft.expression)
    if any(all(getattr(rule, name) == getattr(proposal.draft, name) for name in BEHAVIOUR) for rule in alike):
        raise NoException("The zone has this exception already.")
    return proposal
