from collections.abc import Iterator

from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, Snapshot, register
from selvedge.changes.undoing import always, needing
from selvedge.firewall.actions.access import refuse_too_many
from selvedge.firewall.models.access import AccessMode, AccessRule
from selvedge.firewall.topics import FIREWALL

# With the target, a space and the value after it.
ACCESS_TOPIC = "access:"


def access_topic(target: str, value: str) -> str:
    return f"{ACCESS_TOPIC}{target} {value}"


def _touched(before: Snapshot | None, after: Snapshot | None) -> Iterator[str]:
    for rule in filter(None, (before, after)):
        yield access_topic(rule["target"], rule["value"])
    # It may be the first or the last.
    if not (before and after):
        yield FIREWALL


def _describe(rule: Snapshot) -> str:
    verbs: dict[str, str] = {AccessMode.BLOCK: "blocks", AccessMode.ALLOW: "allows"}
    return f"the access rule that {verbs.get(rule['mode'], 'challenges')} {rule['value']}"


register(
    Kind(
        "access_rule",
        AccessRule,
        nouns=("access rule", "access rules"),
        describe=_describe,
        permission=Permission.FIREWALL_READ,
        organizations_permission=Permission.ORGANIZATION_FIREWALL_READ,
        touches=_touched,
        owner_columns=("owner_id",),
        writers=needing(Permission.FIREWALL_WRITE, in_organization=Permission.ORGANIZATION_FIREWALL_WRITE),
        undo=always,
        settle=refuse_too_many,
    )
)
