"""Who is to hear of an incident."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple
from uuid import UUID

from selvedge.accounts.permissions import Permission
from selvedge.alerts.catalog import AlertType
from selvedge.alerts.models import AlertPolicy, Incident, Mechanism
from selvedge.balancing.models import Pool
from selvedge.organizations.recipients import rights_of_addressee


class Listener(NamedTuple):
    mechanism: Mechanism
    destination: str
    policy_id: UUID | None
    policy_name: str


class Subscription(NamedTuple):
    organization_id: UUID
    only: frozenset[UUID]
    listeners: list[Listener]

    def covers(self, zone_id: UUID | None, pool_id: UUID | None) -> bool:
        return not self.only or zone_id in self.only or pool_id in self.only


def listeners_of(policy: AlertPolicy) -> list[Listener]:
    destinations = ((Mechanism.EMAIL, policy.emails), (Mechanism.WEBHOOK, policy.webhook_ids))
    return [Listener(mechanism, each, policy.id, policy.name) for mechanism, all_of in destinations for each in all_of]


def subscriptions() -> Iterator[tuple[AlertType, Subscription]]:
    """The enabled policies, and the pools that name addresses of their own."""
    for policy in AlertPolicy.objects.filter(enabled=True).order_by("created_on"):
        only = frozenset(map(UUID, policy.only))
        yield AlertType(policy.alert_type), Subscription(policy.organization_id, only, listeners_of(policy))
    pools = Pool.objects.exclude(notification_email="").values_list("id", "organization_id", "notification_email")
    for pool_id, organization_id, emails in pools:
        listeners = [Listener(Mechanism.EMAIL, email, None, "") for email in emails.split(",")]
        yield AlertType.POOL_HEALTH, Subscription(organization_id, frozenset([pool_id]), listeners)


class Audience:
    """One organization's, for one type of alert. It remembers members' rights, so it lasts for one round."""

    def __init__(self, organization_id: UUID, subscribed: Iterable[Subscription]) -> None:
        self._organization_id, self._subscribed = organization_id, list(subscribed)
        self._rights_of = cache(rights_of_addressee)

    def wants(self, zone_id: UUID | None, pool_id: UUID | None) -> bool:
        return any(each.covers(zone_id, pool_id) for each in self._subscribed)

    def of(self, incident: Incident) -> Iterable[Listener]:
        """Each destination once, however many policies name it."""
        covering = (each for each in reversed(self._subscribed) if each.covers(incident.zone_id, incident.pool_id))
        return {listener.destination: listener for each in covering for listener in each.listeners}.values()

    def may_read(self, listener: Listener, zone_id: UUID | None, *permissions: str) -> bool:
        """A webhook may read what its policy's type tells, since whoever set it up could."""
        if listener.mechanism == Mechanism.WEBHOOK:
            return True
        rights = self._rights_of(listener.destination)
        return rights is not None and all(
            rights.holds(Permission(each), self._organization_id, zone_id) for each in permissions
        )
