"""What can have a quota. Each is counted over an organization and all its zones."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from selvedge.changes.kinds import Kind, Snapshot, registered
from selvedge.zones.models import Zone


@dataclass(frozen=True)
class Resource:
    name: str
    label: str
    kind_name: str
    # Only the rows with these values count.
    only: Mapping[str, Any] = field(default_factory=dict)

    @property
    def kind(self) -> Kind:
        return registered()[self.kind_name]

    def counts(self, row: Snapshot | None) -> bool:
        return row is not None and all(row[column] == value for column, value in self.only.items())

    def used_by(self, organization_id: UUID) -> int:
        """Its own rows and its zones' are counted apart, since an OR would keep PostgreSQL from its index."""
        (column,) = self.kind.owner_columns
        zones = Zone.objects.filter(organization_id=organization_id).values("id")
        own = 0 if column == "zone_id" else self._rows({column: organization_id}).count()
        return own if column == "organization_id" else own + self._rows({f"{column}__in": zones}).count()

    def comes_with(self, zone_id: UUID) -> bool:
        return self.kind.model is Zone or self.kind.owned_by(zone_id).exists()

    def _rows(self, owned: Mapping[str, Any]) -> QuerySet[Any]:
        return self.kind.model._default_manager.filter(**owned, **self.only)


RESOURCES = {
    resource.name: resource
    for resource in (
        Resource("zones", "Zones", "zone"),
        Resource("dns_records", "DNS records", "dns_record"),
        Resource("members", "Members and invitations", "membership", only={"is_operator_visit": False}),
        Resource("rules", "Rules", "rule"),
        Resource("page_rules", "Page rules", "page_rule"),
        Resource("access_rules", "IP access rules", "access_rule"),
        Resource("list_items", "List items", "list_item"),
        Resource("custom_certificates", "Custom certificates", "custom_certificate"),
        Resource("load_balancers", "Load balancers", "load_balancer"),
        Resource("spectrum_applications", "Spectrum applications", "spectrum_application"),
        Resource("app_installs", "Installed apps", "install"),
    )
}
