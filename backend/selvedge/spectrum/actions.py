from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.recording import OpenChange, changing, reload
from selvedge.changes.scopes import PLATFORM
from selvedge.dns.claiming import read_claimed_name
from selvedge.organizations.models import Organization
from selvedge.spectrum.checks import check_allotment, check_application
from selvedge.spectrum.models import Allotment, Application, TlsMode
from selvedge.zones.models import Zone

NO_ORGANIZATION = UUID(int=0)


@contextmanager
def _allotting(organization: Organization, actor: Actor) -> Iterator[OpenChange]:
    """The platform's audit log shows it too."""
    with changing(organization, actor=actor) as change:
        change.shared_with.add(PLATFORM.id)
        yield change


def allot(organization: Organization, columns: Mapping[str, Any], *, actor: Actor) -> Allotment:
    with _allotting(organization, actor) as change:
        allotment = organization.allotments.create(**columns)
        check_allotment(allotment)
        change.created(allotment)
    return allotment


def edit_allotment(allotment: Allotment, columns: Mapping[str, Any], *, actor: Actor) -> None:
    with _allotting(allotment.organization, actor) as change:
        reload(allotment)
        with change.editing(allotment):
            vars(allotment).update(columns)
        check_allotment(allotment)


def withdraw(allotment: Allotment, *, actor: Actor) -> None:
    """Applications on its ports stay, and are no longer served."""
    with _allotting(allotment.organization, actor) as change:
        reload(allotment)
        change.delete(allotment)


def _within(zone: Zone, columns: Mapping[str, Any]) -> dict[str, Any]:
    name = read_claimed_name(columns["name"], zone.name, pointer="/dns/name")
    if name.startswith("*") and columns["tls"] != TlsMode.OFF:
        raise Invalid("TLS needs one name to show a certificate for, not a wildcard.", pointer="/dns/name")
    return {**columns, "name": name, "checked_for": zone.organization_id}


def create_application(zone: Zone, columns: Mapping[str, Any], *, actor: Actor) -> Application:
    with changing(zone, actor=actor) as change:
        application = zone.spectrum_applications.create(**_within(zone, columns))
        check_application(application)
        change.created(application)
    return application


def replace_application(zone: Zone, application: Application, columns: Mapping[str, Any], *, actor: Actor) -> None:
    with changing(zone, actor=actor) as change:
        reload(application)
        with change.editing(application):
            vars(application).update(_within(zone, columns))
        check_application(application)


def delete_application(zone: Zone, application: Application, *, actor: Actor) -> None:
    with changing(zone, actor=actor) as change:
        reload(application)
        change.delete(application)


def follow_move(zone: Zone, actor: Actor) -> None:
    """A zone that comes back must not take up its ports again unchecked: another zone may have them by now."""
    with changing(zone, actor=actor) as change:
        for application in zone.spectrum_applications.filter(checked_for=zone.organization_id):
            with change.editing(application):
                application.checked_for = NO_ORGANIZATION
