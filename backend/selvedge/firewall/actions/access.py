from collections.abc import Sequence

from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.edits import RowEdit
from selvedge.changes.recording import OpenChange, changing, reload
from selvedge.changes.scopes import Scoped
from selvedge.firewall.access_targets import clean_target
from selvedge.firewall.models.access import AccessRule

MAX_ACCESS_RULES = 250_000
# Cloudflare's code, which tools that ban addresses take for success.
DUPLICATE = 10009


def create_access_rule(owner: Scoped, mode: str, target: str, value: str, notes: str, *, actor: Actor) -> AccessRule:
    target, value = clean_target(target, value)
    with changing(owner, actor=actor) as change:
        _refuse_duplicate(owner, value)
        if AccessRule.objects.filter(owner_id=owner.scope.id).count() >= MAX_ACCESS_RULES:
            raise _too_many()
        rule = AccessRule.objects.create(owner_id=owner.scope.id, mode=mode, target=target, value=value, notes=notes)
        change.created(rule)
    return rule


def edit_access_rule(
    owner: Scoped, rule: AccessRule, mode: str, target: str, value: str, notes: str, *, actor: Actor
) -> None:
    target, value = clean_target(target, value)
    with changing(owner, actor=actor) as change:
        reload(rule)
        if value != rule.value:
            _refuse_duplicate(owner, value)
        with change.editing(rule):
            rule.mode, rule.target, rule.value, rule.notes = mode, target, value, notes


def delete_access_rule(owner: Scoped, rule: AccessRule, *, actor: Actor) -> None:
    with changing(owner, actor=actor) as change:
        reload(rule)
        change.delete(rule)


def _refuse_duplicate(owner: Scoped, value: str) -> None:
    if AccessRule.objects.filter(owner_id=owner.scope.id, value=value).exists():
        raise Invalid(f"There is already an access rule for {value}.", code=DUPLICATE, pointer="/configuration/value")


def refuse_too_many(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    """For stored edits, once they are applied."""
    has_grown = any(edit.kind.model is AccessRule and edit.before is None for edit in edits)
    if has_grown and AccessRule.objects.filter(owner_id=change.scope.id).count() > MAX_ACCESS_RULES:
        raise _too_many()


def _too_many() -> Invalid:
    return Invalid(f"There may be at most {MAX_ACCESS_RULES:,} access rules here.")
