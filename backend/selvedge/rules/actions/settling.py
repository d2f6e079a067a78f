"""What follows from edits to rules and rulesets, be they an action's or an undo's."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn
from uuid import UUID

from django.utils import timezone

from selvedge.api import sql
from selvedge.api.errors import Invalid
from selvedge.changes.edits import RowEdit
from selvedge.changes.recording import OpenChange
from selvedge.changes.scopes import ScopeKind, ScopeRef
from selvedge.contract.trial_pb2 import Refusal
from selvedge.rules.drafts import BEHAVIOUR
from selvedge.rules.expressions import Expressions, Lists, fault
from selvedge.rules.limits import KEPT_VERSIONS, MAX_CUSTOM_RULESETS, MAX_RULES, MAX_RULESET_BYTES
from selvedge.rules.models.rulesets import EXECUTE, Rule, Ruleset, RulesetKind
from selvedge.rules.naming import describe_rule
from selvedge.rules.phases import Phase, phases
from selvedge.rules.serializers.rulesets import RuleSerializer, RulesetHeadingSerializer
from selvedge.rules.uses import record_uses

# Where in the request's body each rule is, if it is there.
Pointers = Mapping[UUID, str]


def settle(change: OpenChange, edits: Sequence[RowEdit], pointers: Pointers | None = None) -> None:
    """Checks what the edits have left, numbers the rulesets' new versions, and has them published."""
    pointers = pointers or {}
    of_rules = [edit for edit in edits if edit.kind.model is Rule]
    of_rulesets = {edit.object_id: edit.after or edit.before or {} for edit in edits if edit.kind.model is Ruleset}
    ids = {*of_rulesets, *map(_ruleset_id, of_rules)}
    rulesets = list(Ruleset.objects.filter(id__in=ids))
    if ids - of_rulesets.keys() - {ruleset.id for ruleset in rulesets}:
        raise Invalid("A later change deleted the ruleset.")
    names = {key: row["phase"] for key, row in of_rulesets.items()} | {each.id: each.phase for each in rulesets}
    touched = [phases()[name] for name in sorted(set(names.values()))]
    if change.scope.kind != ScopeKind.PLATFORM:
        by_row = names | {edit.object_id: names[_ruleset_id(edit)] for edit in of_rules}
        change.permissions |= {key: phases()[name].needs(change.scope.kind) for key, name in by_row.items()}
    for phase in touched:
        _require_room(change.scope, phase)
    rewritten = Rule.objects.filter(id__in=[edit.object_id for edit in of_rules if _behaves_otherwise(edit)])
    # First, so that a ruleset that is too large is never parsed.
    for ruleset in rulesets:
        _add_version(ruleset, pointers)
    lower_and_keep(change.scope, list(rewritten.select_related("ruleset")), pointers)
    for phase in touched:
        if not phase.managed:
            rulesets_in_phase = Ruleset.objects.filter(owner_id=change.scope.id, phase=phase.name)
            callers = Rule.objects.filter(ruleset__in=rulesets_in_phase, action=EXECUTE)
            require_executable(list(callers), {each.id: each for each in rulesets_in_phase}, pointers)
        change.touch(phase.topic)
    # Removing a rule must always be possible, and leaves nothing new to load.
    if any(edit.after for edit in of_rules):
        for phase in touched:
            _require_loadable(change.scope, phase, pointers)


def _ruleset_id(edit: RowEdit) -> UUID:
    return UUID((edit.after or edit.before or {})["ruleset_id"])


def _behaves_otherwise(edit: RowEdit) -> bool:
    before, after = edit.before, edit.after
    return after is not None and (before is None or any(before[name] != after[name] for name in BEHAVIOUR))


@contextmanager
def blaming(rule: Rule, pointers: Pointers) -> Iterator[None]:
    """Turns a refusal that points into a rule into one that points into the request, or else names the rule."""
    try:
        yield
    except Invalid as refusal:
        if (pointer := pointers.get(rule.id)) is None:
            refusal.message = f"In {describe_rule(rule.description, rule.expression)}: {refusal.message}"
            refusal.pointer = ""
        elif pointer:
            refusal.message = f"{pointer[1:].replace('/', '.')}{'.' if refusal.pointer else ': '}{refusal.message}"
            refusal.pointer = pointer + refusal.pointer
        raise


def lower(scope: ScopeRef, rules: Sequence[Rule], pointers: Pointers) -> dict[UUID, set[UUID]]:
    """Sets each rule's `lowered`, and returns the lists that each uses."""
    lists, used = Lists(scope.organization_id), {}
    for rule in rules:
        expressions = Expressions(lists)
        with blaming(rule, pointers):
            rule.lowered = phases()[rule.ruleset.phase].lower(rule, scope, expressions).SerializeToString()
        used[rule.id] = expressions.list_ids
    return used


def lower_and_keep(scope: ScopeRef, rules: Sequence[Rule], pointers: Pointers) -> None:
    if rules:
        record_uses(lower(scope, rules, pointers))
        sql.run(
            "UPDATE rules_rule SET lowered = new.lowered FROM unnest(%s::uuid[], %s::bytea[]) AS new (id, lowered)"
            " WHERE rules_rule.id = new.id",
            *([rule.id for rule in rules], [rule.lowered for rule in rules]),
        )


def _require_room(scope: ScopeRef, phase: Phase) -> None:
    rulesets = Ruleset.objects.filter(owner_id=scope.id, phase=phase.name)
    if rulesets.filter(kind=RulesetKind.CUSTOM).count() > MAX_CUSTOM_RULESETS:
        raise Invalid(f"A phase may have at most {MAX_CUSTOM_RULESETS} custom rulesets.")
    if Rule.objects.filter(ruleset__in=rulesets).count() > MAX_RULES:
        raise Invalid(f"A phase may have at most {MAX_RULES:,} rules, those of its custom rulesets included.")


def require_executable(callers: Sequence[Rule], rulesets: Mapping[UUID, Ruleset], pointers: Pointers) -> None:
    """`rulesets` are all that the callers' owner has in their phase."""
    executed: set[UUID] = set()
    for rule in sorted(callers, key=lambda rule: rule.id in pointers):
        target = rulesets.get(rule.executed_id) if rule.executed_id else None
        if target is None or target.is_entrypoint:
            reason = "There is no such custom ruleset here, in this phase."
        elif target.id in executed:
            reason = "Another rule executes this ruleset. Join their expressions with `or`."
        else:
            executed.add(target.id)
            continue
        with blaming(rule, pointers):
            raise fault("action_parameters.id", reason)


def shown_if_small_enough(rules: Sequence[Rule]) -> Any:
    shown = RuleSerializer(rules, many=True).data
    if len(json.dumps(shown, ensure_ascii=False).encode()) > MAX_RULESET_BYTES:
        raise Invalid(f"A ruleset may have at most {MAX_RULESET_BYTES >> 20} MiB. A list holds many values in less.")
    return shown


def _add_version(ruleset: Ruleset, pointers: Pointers) -> None:
    rules = list(ruleset.rules.defer("lowered"))
    refs: set[str] = set()
    for rule in sorted(rules, key=lambda rule: rule.id in pointers):
        if rule.ref in refs:
            with blaming(rule, pointers):
                raise fault("ref", "Another rule has this ref.")
        refs.add(rule.ref)
    shown = shown_if_small_enough(rules)
    ruleset.version, ruleset.last_updated = ruleset.version + 1, timezone.now()
    ruleset.save(update_fields=["version", "last_updated"])
    ruleset.versions.create(number=ruleset.version, heading=RulesetHeadingSerializer(ruleset).data, rules=shown)
    ruleset.versions.filter(number__lte=ruleset.version - KEPT_VERSIONS).delete()


def _require_loadable(scope: ScopeRef, phase: Phase, pointers: Pointers) -> None:
    if (refusal := phase.load(scope)) is None:
        return
    rule = Rule.objects.filter(id=UUID(bytes=refusal.rule_id)).first() if refusal.rule_id else None
    if rule is None:
        raise Invalid(f"The edges would refuse these rules: {refusal.reason}")
    refuse_for_edge(scope, rule, refusal, pointers)


def refuse_for_edge(scope: ScopeRef, rule: Rule, refusal: Refusal, pointers: Pointers) -> NoReturn:
    expressions = Expressions(Lists(scope.organization_id))
    with blaming(rule, pointers):
        phases()[rule.ruleset.phase].lower(rule, scope, expressions)
        raise expressions.refusal(refusal)
