from collections.abc import Iterable

from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, Snapshot, added_columns, register
from selvedge.rules.actions.lists import settle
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
        settle=settle,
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
        settle=settle,
        upgrades=(added_columns(redirect=None),),
    )
)
