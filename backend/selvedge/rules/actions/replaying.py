"""What rules and lists need when stored edits are applied to them, beyond the settling that actions share."""

from collections.abc import Iterator, Sequence
from uuid import UUID

from django.utils import timezone

from selvedge.api.errors import Invalid
from selvedge.changes.edits import RowEdit
from selvedge.changes.kinds import Snapshot
from selvedge.changes.recording import OpenChange
from selvedge.changes.scopes import ScopeRef
from selvedge.changes.undoing import Need
from selvedge.rules.actions import lists
from selvedge.rules.list_rights import needed_for_list
from selvedge.rules.models.lists import ListItem, ListKind, RuleList
from selvedge.rules.models.rulesets import Rule, Ruleset
from selvedge.rules.phases import phases


def _rows(edits: Sequence[RowEdit], model: type) -> dict[UUID, Snapshot]:
    return {edit.object_id: edit.after or edit.before or {} for edit in edits if edit.kind.model is model}


def writers_of_rules(scope: ScopeRef, edits: Sequence[RowEdit]) -> Iterator[Need]:
    """A rule whose ruleset is gone needs nothing here, since settling refuses it."""
    names = {ruleset["phase"] for ruleset in _rows(edits, Ruleset).values()}
    homes = {rule["ruleset_id"] for rule in _rows(edits, Rule).values()}
    names.update(Ruleset.objects.filter(id__in=homes).values_list("phase", flat=True))
    return ((phases()[name].needs(scope.kind, writes=True),) for name in names)


def writers_of_lists(scope: ScopeRef, edits: Sequence[RowEdit]) -> Iterator[Need]:
    kinds = {row["kind"] for row in _rows(edits, RuleList).values()}
    kinds.update(ListKind.REDIRECT if item["redirect"] else "" for item in _rows(edits, ListItem).values())
    return ((needed_for_list(kind, writes=True),) for kind in kinds)


def refuse_deleting_used_lists(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    going = [edit.object_id for edit in edits if edit.kind.model is RuleList and edit.after is None]
    for rule_list in RuleList.objects.filter(id__in=going):
        lists.require_unused(rule_list)


def settle_lists(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    of_organization = RuleList.objects.filter(organization_id=change.scope.id)
    if _rows(edits, RuleList) and of_organization.count() > lists.MAX_LISTS:
        raise Invalid(f"An organization may have at most {lists.MAX_LISTS:,} lists.")
    grown = {edit.after["rule_list_id"] for edit in edits if edit.kind.model is ListItem and edit.after}
    for rule_list in of_organization.filter(id__in=grown):
        lists.refuse_excess(rule_list, [])
    edited = {item["rule_list_id"] for item in _rows(edits, ListItem).values()}
    of_organization.filter(id__in=edited).update(items_modified_on=timezone.now())
    lists.settle(change, edits)
