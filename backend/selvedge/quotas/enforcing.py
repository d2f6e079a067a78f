"""Quotas are checked on each finished change, so no route, import, undo or move can go round them."""

from collections import Counter
from uuid import UUID

from selvedge.api import sql
from selvedge.api.errors import ApiError
from selvedge.changes.actors import Via
from selvedge.changes.recording import OpenChange
from selvedge.changes.scopes import PLATFORM, ScopeRef
from selvedge.organizations.models import OWN_HOSTS_ID
from selvedge.quotas.resources import RESOURCES, Resource

_BY_KIND = {resource.kind_name: resource for resource in RESOURCES.values()}


class OverQuota(ApiError):
    """Not an `Invalid`, which actions catch and reword."""

    code = 7430


def limits_of(organization_id: UUID) -> dict[str, int]:
    """Its own where it has one, and else the default. What has no limit is left out."""
    own_last = "SELECT resource, most FROM quotas_quota WHERE owner_id IN (%s, %s) ORDER BY owner_id <> %s"
    chosen = dict(sql.run(own_last, organization_id, PLATFORM.id, PLATFORM.id))
    return {name: most for name, most in chosen.items() if most is not None}


def refuse_excess(change: OpenChange, began_in: ScopeRef) -> None:
    """Only growth is refused, so an organization that is above a lowered quota can still edit and delete."""
    organization_id = change.scope.organization_id
    if organization_id is None or organization_id == OWN_HOSTS_ID or change.actor.via == Via.SYSTEM:
        return
    has_moved = organization_id != began_in.organization_id
    if not (suspects := list(RESOURCES.values()) if has_moved else _grown(change)):
        return
    limits = limits_of(organization_id)
    for resource in suspects:
        if resource.name not in limits or (has_moved and not resource.comes_with(change.scope.id)):
            continue
        # Zones are written side by side. Held until the commit, this lets the next writer count our rows too.
        sql.run("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", f"quotas of {organization_id}")
        if (used := resource.used_by(organization_id)) > limits[resource.name]:
            raise OverQuota(
                f"{resource.label}: this would make {used:,}, and the organization's quota is "
                f"{limits[resource.name]:,}. Delete some, or ask the platform's operator for more."
            )


def _grown(change: OpenChange) -> list[Resource]:
    growth = Counter[str]()
    for edit in change.edits:
        if not edit.event and (resource := _BY_KIND.get(edit.kind.name)):
            growth[resource.name] += resource.counts(edit.after) - resource.counts(edit.before)
    return [RESOURCES[name] for name in +growth]
