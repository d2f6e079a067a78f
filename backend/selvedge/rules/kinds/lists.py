from collections.abc import Iterable

from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, Snapshot, added_columns, register
from selvedge.changes.undoing import always
from selvedge.rules.actions.replaying import refuse_deleting_used_lists, settle_lists, writers_of_lists
from selvedge.rules.models.lists import ListItem, RuleList

# With the list's id after it. The edge takes a list that it lacks for an empty one, so only items touch it.
LIST_TOPIC = "list:"


def _its_list(before: Snapshot | None, after: Snapshot | None) -> Iterable[str]:
    return [LIST_TOPIC + item["rule_list_id"] for item in (before, after) if item]


register(
    Kind(
        "list",
        RuleList,
        nouns=("list", "lists"),
        describe=lambda row: f"the list {row['name']}",
        permission=Permission.ORGANIZATION_FIREWALL_READ,
        owner_columns=("organization_id",),
        unrecorded=("items_modified_on",),
        settle=settle_lists,
        writers=writers_of_lists,
        undo=always,
        prepare=refuse_deleting_used_lists,
    )
)
register(
    Kind(
        "list_item",
        ListItem,
        nouns=("list item", "list items"),
        describe=lambda item: f"the {'redirect of' if item.get('redirect') else 'list item'} {item['value'][:255]}",
        permission=Permission.ORGANIZATION_FIREWALL_READ,
        touches=_its_list,
        owner_columns=("organization_id",),
        settle=settle_lists,
        upgrades=(added_columns(redirect=None),),
        writers=writers_of_lists,
        undo=always,
        refers_to=("list",),
    )
)
