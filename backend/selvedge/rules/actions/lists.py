from collections.abc import Iterable, Sequence
from datetime import timedelta
from uuid import UUID

from django.db.models import Count, Q, Sum
from django.db.models.functions import Length
from django.utils import timezone

from selvedge.api import sql
from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.edits import RowEdit, summarize
from selvedge.changes.recording import OpenChange, changing, reload
from selvedge.organizations.models import Organization
from selvedge.rules.list_items import MAX_ITEMS, ItemDraft
from selvedge.rules.list_rights import needed_for_list
from selvedge.rules.models.lists import ListItem, ListKind, ListOperation, RuleList

MAX_LISTS = 1000
MAX_ITEMS_OF_ORGANIZATION = 1_000_000
# Of all an organization's lists. Names have no fixed size, and must fit one entry.
MAX_HOSTNAME_CHARACTERS = 12_000_000
# Likewise, of sources and targets.
MAX_REDIRECT_BYTES = 24 << 20
KEEP_OPERATIONS_FOR = timedelta(days=1)

_REDIRECT_BYTES = """
    SELECT coalesce(sum(octet_length(value) + octet_length(redirect ->> 'target_url')), 0) FROM rules_listitem
    WHERE organization_id = %s AND redirect IS NOT NULL
"""


def settle(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    """Says who may read the edits of redirects, and keeps those within their size."""
    rows = ((edit, edit.after or edit.before or {}) for edit in edits)
    of_redirects = [edit for edit, row in rows if row.get("redirect") or row.get("kind") == ListKind.REDIRECT]
    change.permissions |= dict.fromkeys((edit.object_id for edit in of_redirects), needed_for_list(ListKind.REDIRECT))
    may_grow = any(edit.after and edit.kind.model is ListItem for edit in of_redirects)
    if may_grow and sql.run(_REDIRECT_BYTES, change.scope.id)[0][0] > MAX_REDIRECT_BYTES:
        raise Invalid(f"An organization's redirects may have at most {MAX_REDIRECT_BYTES >> 20} MiB of addresses.")


def create_list(organization: Organization, name: str, kind: str, description: str, *, actor: Actor) -> RuleList:
    with changing(organization, actor=actor) as change:
        lists = RuleList.objects.filter(organization=organization)
        if lists.filter(name=name).exists():
            raise Invalid(f"There is already a list called {name}.", pointer="/name")
        if lists.count() >= MAX_LISTS:
            raise Invalid(f"An organization may have at most {MAX_LISTS:,} lists.")
        rule_list = RuleList.objects.create(organization=organization, name=name, kind=kind, description=description)
        change.created(rule_list)
        settle(change, change.edits[-1:])
    return rule_list


def describe_list(rule_list: RuleList, description: str, *, actor: Actor) -> None:
    with changing(rule_list.organization, actor=actor) as change:
        reload(rule_list)
        with change.editing(rule_list):
            rule_list.description = description
        settle(change, change.edits[-1:])


def require_unused(rule_list: RuleList) -> None:
    # A zone's rule is saved under another scope's lock, and holds this row while it does.
    RuleList.objects.filter(id=rule_list.id).select_for_update().first()
    if uses := rule_list.uses.count():
        users = "A rule uses" if uses == 1 else f"{uses:,} rules use"
        raise Invalid(f"{users} the list {rule_list.name}. Take it out of their expressions first.")


def delete_list(rule_list: RuleList, *, actor: Actor) -> None:
    with changing(rule_list.organization, actor=actor) as change:
        reload(rule_list)
        require_unused(rule_list)
        change.delete_all(rule_list.items.all())
        change.delete(rule_list)
        settle(change, change.edits)
        change.summary = f"Deleted the list {rule_list.name}"


def put_items(rule_list: RuleList, drafts: Iterable[ItemDraft], *, replace: bool, actor: Actor) -> ListOperation:
    """An item that is there already keeps its id, and takes the new comment. So does one that is given twice."""
    wanted = {draft.value: draft for draft in drafts}
    with changing(rule_list.organization, actor=actor) as change:
        reload(rule_list)
        items = rule_list.items.all() if replace else rule_list.items.filter(value__in=list(wanted))
        stored = {row[1]: (row[0], ItemDraft(*row[1:])) for row in items.values_list("id", *ItemDraft._fields)}
        change.delete_all(items.filter(id__in=[row_id for value, (row_id, _) in stored.items() if value not in wanted]))
        differing = [row_id for value, (row_id, draft) in stored.items() if wanted.get(value, draft) != draft]
        change.edit_all([(item, wanted[item.value]._asdict()) for item in items.filter(id__in=differing)])
        _add_items(change, rule_list, [draft for value, draft in wanted.items() if value not in stored])
        return _conclude(change, rule_list)


def delete_items(rule_list: RuleList, item_ids: Sequence[UUID], *, actor: Actor) -> ListOperation:
    """An item that is gone already is no fault, so that the call can be repeated."""
    with changing(rule_list.organization, actor=actor) as change:
        reload(rule_list)
        change.delete_all(rule_list.items.filter(id__in=item_ids))
        return _conclude(change, rule_list)


def _add_items(change: OpenChange, rule_list: RuleList, drafts: Sequence[ItemDraft]) -> None:
    if not drafts:
        return
    refuse_excess(rule_list, drafts)
    now = timezone.now()
    shared = {"organization_id": rule_list.organization_id, "rule_list_id": rule_list.id}
    change.create_all([ListItem(**shared, **draft._asdict(), created_on=now, modified_on=now) for draft in drafts])


def refuse_excess(rule_list: RuleList, drafts: Sequence[ItemDraft]) -> None:
    held = ListItem.objects.filter(organization_id=rule_list.organization_id)
    counts = held.aggregate(all=Count("*"), own=Count("id", filter=Q(rule_list=rule_list)))
    if counts["own"] + len(drafts) > MAX_ITEMS:
        raise Invalid(f"A list may have at most {MAX_ITEMS:,} items.")
    if counts["all"] + len(drafts) > MAX_ITEMS_OF_ORGANIZATION:
        raise Invalid(f"An organization's lists may have at most {MAX_ITEMS_OF_ORGANIZATION:,} items together.")
    if rule_list.kind == ListKind.HOSTNAME:
        stored = held.filter(rule_list__kind=ListKind.HOSTNAME).aggregate(sum=Sum(Length("value"), default=0))["sum"]
        if stored + sum(len(draft.value) for draft in drafts) > MAX_HOSTNAME_CHARACTERS:
            raise Invalid(f"An organization's host names may have at most {MAX_HOSTNAME_CHARACTERS:,} characters.")


def _conclude(change: OpenChange, rule_list: RuleList) -> ListOperation:
    now = timezone.now()
    if change.edits:
        settle(change, change.edits)
        change.summary = f"{summarize(change.edits)} in {rule_list.name}"
        RuleList.objects.filter(id=rule_list.id).update(items_modified_on=now)
    rule_list.operations.filter(completed__lt=now - KEEP_OPERATIONS_FOR).delete()
    return rule_list.operations.create(completed=now)
