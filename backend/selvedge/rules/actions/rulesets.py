from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from uuid import UUID, uuid4

from selvedge.api.errors import Invalid, NotFound
from selvedge.changes.actors import Actor
from selvedge.changes.recording import OpenChange, changing, reload
from selvedge.changes.scopes import Scoped, ScopeRef
from selvedge.rules.actions.settling import Pointers, lower_and_keep, settle
from selvedge.rules.drafts import Position, RuleDraft, identify
from selvedge.rules.models.rulesets import EXECUTE, Rule, Ruleset, RulesetKind, entrypoint_kind
from selvedge.rules.naming import describe_rule, describe_ruleset, summarize_rules
from selvedge.rules.phases import offered_phase, phases
from selvedge.rules.ranks import ranked
from selvedge.zones.models import Zone

SECOND_ENTRYPOINT = 20217


def find_entrypoint(scope: ScopeRef, phase: str) -> Ruleset | None:
    return Ruleset.objects.filter(owner_id=scope.id, phase=phase, kind=entrypoint_kind(scope)).first()


@contextmanager
def _settling(owner: Scoped, actor: Actor) -> Iterator[tuple[OpenChange, dict[UUID, str]]]:
    with changing(owner, actor=actor) as change:
        earlier, pointers = len(change.edits), dict[UUID, str]()
        yield change, pointers
        settle(change, change.edits[earlier:], pointers)


def create_ruleset(
    owner: Scoped, kind: str, phase_name: str, texts: Mapping[str, str], drafts: Sequence[RuleDraft], *, actor: Actor
) -> Ruleset:
    """`texts` has its name and its description, if they were given."""
    with _settling(owner, actor) as (change, pointers):
        scope = change.scope
        phase = offered_phase(phase_name, scope, pointer="/phase")
        if kind == RulesetKind.CUSTOM:
            if phase.managed:
                raise Invalid(f"kind: {phase.name} executes only managed rulesets.", pointer="/kind")
            if not phase.has_custom_rulesets:
                kind = entrypoint_kind(scope)
                raise Invalid(f"kind: {phase.name} has only an entrypoint, of the kind {kind}.", pointer="/kind")
        elif kind != entrypoint_kind(scope):
            raise Invalid(f"kind: An entrypoint here is of the kind {entrypoint_kind(scope)}.", pointer="/kind")
        elif present := find_entrypoint(scope, phase.name):
            raise Invalid(f"{phase.name} has an entrypoint already: {present.id.hex}.", code=SECOND_ENTRYPOINT)
        ruleset = Ruleset.objects.create(owner_id=scope.id, phase=phase.name, kind=kind, **{"name": "default", **texts})
        change.created(ruleset)
        pointers |= _replace_rules(change, ruleset, drafts)
        _summarize(change, ruleset)
    reload(ruleset)
    return ruleset


def replace_ruleset(
    owner: Scoped, ruleset: Ruleset, texts: Mapping[str, str], drafts: Sequence[RuleDraft] | None, *, actor: Actor
) -> None:
    with _settling(owner, actor) as (change, pointers):
        reload(ruleset)
        with change.editing(ruleset):
            for name, text in texts.items():
                setattr(ruleset, name, text)
        if drafts is not None:
            pointers |= _replace_rules(change, ruleset, drafts)
        _summarize(change, ruleset)
    reload(ruleset)


def delete_ruleset(owner: Scoped, ruleset: Ruleset, *, actor: Actor) -> None:
    with _settling(owner, actor) as (change, _):
        reload(ruleset)
        callers = Rule.objects.filter(owner_id=ruleset.owner_id, action=EXECUTE, action_parameters__id=ruleset.id.hex)
        if caller := callers.first():
            raise Invalid(f"This ruleset is executed by {_named(caller, ruleset)}. Delete that first.")
        change.delete_all(ruleset.rules.all())
        change.delete(ruleset)
        change.summary = f"Deleted {change.edits[-1].subject}"


def delete_version(owner: Scoped, ruleset: Ruleset, number: int, *, actor: Actor) -> None:
    with changing(owner, actor=actor) as change:
        reload(ruleset)
        if number == ruleset.version:
            raise Invalid("This is the version in use. Only earlier ones can be deleted.")
        if not ruleset.versions.filter(number=number).delete()[0]:
            raise NotFound("There is no such version.")
        change.happened("delete_version", ruleset, f"Deleted version {number} of a ruleset", version=number)


def add_rule(owner: Scoped, ruleset: Ruleset, draft: RuleDraft, position: Position, *, actor: Actor) -> UUID:
    rule_id = uuid4()
    with _settling(owner, actor) as (change, pointers):
        reload(ruleset)
        stored = list(ruleset.rules.defer("lowered"))
        drafts = [RuleDraft.of(rule) for rule in stored]
        drafts.insert(position.among(stored), replace(draft, id=rule_id))
        _arrange(change, ruleset, stored, drafts)
        pointers[rule_id] = ""
        change.summary = f"Added {_named(draft, ruleset)}"
    return rule_id


def edit_rule(owner: Scoped, rule: Rule, draft: RuleDraft, position: Position | None, *, actor: Actor) -> None:
    with _settling(owner, actor) as (change, pointers):
        reload(rule)
        stored = list(rule.ruleset.rules.defer("lowered"))
        others = [each for each in stored if each != rule]
        drafts = [RuleDraft.of(each) for each in others]
        drafts.insert(position.among(others) if position else stored.index(rule), replace(draft, id=rule.id))
        _arrange(change, rule.ruleset, stored, drafts)
        pointers[rule.id] = ""
        change.summary = f"{_verb(RuleDraft.of(rule), draft)} {_named(draft, rule.ruleset)}"


def delete_rule(owner: Scoped, rule: Rule, *, actor: Actor) -> None:
    with _settling(owner, actor) as (change, _):
        reload(rule)
        change.summary = f"Deleted {_named(rule, rule.ruleset)}"
        change.delete(rule)


def follow_move(zone: Zone, actor: Actor) -> None:
    """Lists stay with their organization, so the zone's rules now mean the new one's lists of the same names."""
    with changing(zone, actor=actor) as change:
        rules = list(
            Rule.objects.filter(owner_id=zone.id, list_uses__isnull=False).distinct().select_related("ruleset")
        )
        try:
            lower_and_keep(zone.scope, rules, {})
        except Invalid as refusal:
            raise Invalid(f"The zone's rules use lists, which must be in this account too. {refusal.message}") from None
        change.touch(*(phases()[rule.ruleset.phase].topic for rule in rules))


def _named(rule: Rule | RuleDraft, ruleset: Ruleset) -> str:
    return describe_rule(rule.description, rule.expression, phases()[ruleset.phase].noun)


def _summarize(change: OpenChange, ruleset: Ruleset) -> None:
    """A change that holds more than this ruleset's edits gets the general summary."""
    of_rules = [edit for edit in change.edits if (edit.after or edit.before or {}).get("ruleset_id") == ruleset.id.hex]
    others = sum(edit.object_id != ruleset.id for edit in change.edits) - len(of_rules)
    change.summary = summarize_rules(of_rules, ruleset.phase) if of_rules and not others else ""
    if change.summary and not ruleset.is_entrypoint:
        change.summary += f" in {describe_ruleset(ruleset.name, ruleset.phase, is_custom=True)}"


def _verb(present: RuleDraft, wanted: RuleDraft) -> str:
    differences = {name for name, value in wanted.definition.items() if value != present.definition[name]}
    if differences == {"enabled"}:
        return "Switched on" if wanted.enabled else "Switched off"
    return "Changed" if differences or wanted.ref not in ("", present.ref) else "Moved"


def _replace_rules(change: OpenChange, ruleset: Ruleset, drafts: Sequence[RuleDraft]) -> Pointers:
    stored = list(ruleset.rules.defer("lowered"))
    ids = identify(drafts, stored)
    _arrange(change, ruleset, stored, [replace(draft, id=key) for draft, key in zip(drafts, ids, strict=True)])
    return {rule_id: f"/rules/{index}" for index, rule_id in enumerate(ids)}


def _arrange(change: OpenChange, ruleset: Ruleset, stored: Sequence[Rule], drafts: Sequence[RuleDraft]) -> None:
    """Makes the ruleset's rules these drafts, which all have ids, by as few edits as it can."""
    by_id: dict[UUID | None, Rule] = {rule.id: rule for rule in stored}
    change.delete_all(Rule.objects.filter(id__in=by_id.keys() - {draft.id for draft in drafts}))
    ranks = ranked([by_id[draft.id].rank if draft.id in by_id else None for draft in drafts])
    added = []
    for draft, rank in zip(drafts, ranks, strict=True):
        assert draft.id
        if (rule := by_id.get(draft.id)) is None:
            place = {"ruleset": ruleset, "owner_id": ruleset.owner_id, "rank": rank}
            added.append(Rule(id=draft.id, ref=draft.ref or draft.id.hex, **place, **draft.definition))
            continue
        values = {**draft.definition, "ref": draft.ref or rule.ref}
        is_redefined = any(getattr(rule, name) != value for name, value in values.items())
        if is_redefined or rule.rank != rank:
            with change.editing(rule):
                for name, value in {**values, "rank": rank, "version": rule.version + is_redefined}.items():
                    setattr(rule, name, value)
    change.create_all(added)
