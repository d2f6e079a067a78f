"""A list of redirects needs the permissions of bulk redirects, and any other the firewall's."""

from selvedge.accounts.permissions import Permission
from selvedge.rules.models.lists import ListKind


def needed_for_list(kind: str, *, writes: bool = False) -> Permission:
    if kind == ListKind.REDIRECT:
        return Permission.BULK_REDIRECTS_WRITE if writes else Permission.BULK_REDIRECTS_READ
    return Permission.ORGANIZATION_FIREWALL_WRITE if writes else Permission.ORGANIZATION_FIREWALL_READ
