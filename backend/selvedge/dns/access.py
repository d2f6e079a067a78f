"""Holding a token to its record names and types."""

from django.db.models import Q

from selvedge.accounts.actors import record_limits_of
from selvedge.accounts.record_limits import ANY, covers, name_expression
from selvedge.api.errors import Forbidden
from selvedge.changes.actors import Actor
from selvedge.dns.models import DnsRecordQuerySet
from selvedge.zones.models import Zone


def visible_records(zone: Zone, actor: Actor) -> DnsRecordQuerySet:
    """To the actor, no other record exists."""
    return zone.records.filter(within_limits(actor))


def within_limits(actor: Actor) -> Q:
    condition = Q()
    for limit in record_limits_of(actor):
        of_type = Q() if ANY in limit["types"] else Q(type__in=limit["types"])
        condition |= of_type & Q(name__regex=name_expression(limit["name"]))
    return condition


def require_access(actor: Actor, name: str, record_type: str, *, preface: str = "", pointer: str = "") -> None:
    """Call it before looking for clashes, whose messages would tell what the name holds."""
    if not covers(record_limits_of(actor), name, record_type):
        raise Forbidden(f"{preface}This token is not for {record_type} records at {name}.", pointer=pointer)
