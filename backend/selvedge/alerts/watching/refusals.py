"""A zone or an organization whose newest version is not served, because an edge or the compiler refused it."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.db.models import F, Q

from selvedge.accounts.permissions import Permission
from selvedge.alerts.watching.findings import Finding, Key, Watch, about_zone
from selvedge.api import sql
from selvedge.fleet import lag
from selvedge.fleet.models import CONNECTED, Edge, Publication
from selvedge.fleet.receipts import Receipt, State, Version, receipts
from selvedge.organizations.models import Organization


def watch_refusals(watch: Watch) -> Iterator[Finding | Key]:
    watched = Q(scope_id__in=watch.zones.values("id")) | sql.among("scope_id", watch.organization_ids)
    refusals = lag.refusals().filter(watched)
    failures = Publication.objects.filter(watched, failed_version__gt=F("version"))
    troubled = {*refusals.values_list("scope_id", flat=True), *failures.values_list("scope_id", flat=True)}
    # An older edge also refuses, in a receipt's words, every scope that uses what it lacks.
    has_older_edges = any(edge.is_outdated for edge in Edge.objects.filter(CONNECTED))
    suspects = watched if has_older_edges else sql.among("scope_id", troubled | _scopes_of(watch))
    rows = Publication.objects.filter(suspects).values_list("scope_id", "version", "failed_version")
    if not (versions := [Version(scope_id, max(numbers)) for scope_id, *numbers in rows]):
        return
    found = {version.scope_id: receipt for version, receipt in receipts(versions).items()}
    unwell = {key for key, receipt in found.items() if receipt.status != "live" or key in troubled}
    for zone in watch.zones.filter(sql.among("id", unwell)):
        if (receipt := found[zone.id]).status == "refused":
            yield about_zone(zone, *_words(zone.name, receipt), "history", **_reasons(receipt))
        else:
            yield Key(zone.organization_id, zone.id.hex)
    for organization in Organization.objects.filter(sql.among("id", unwell)):
        key, path = Key(organization.id, organization.id.hex), f"/organizations/{organization.id.hex}/audit-log"
        if (receipt := found[organization.id]).status == "refused":
            yield Finding(key, *_words(organization.name, receipt), path, **_reasons(receipt))
        else:
            yield key


def _scopes_of(watch: Watch) -> set[UUID]:
    return {UUID(key.subject) for key in watch.ongoing}


def _words(name: str, receipt: Receipt) -> tuple[str, str]:
    refusing = f"{receipt.count(State.REFUSED)} of {len(receipt.edges)} edges"
    return f"A change to {name} was refused", f"It is saved, but not in force on {refusing}. Its receipt says why."


def _reasons(receipt: Receipt) -> dict[str, Any]:
    """A reason may quote any part of the configuration."""
    reasons = sorted({edge.reason for edge in receipt.edges if edge.state == State.REFUSED})
    return {"detail": "\n".join(reasons), "detail_needs": [Permission.AUDIT_READ]}
