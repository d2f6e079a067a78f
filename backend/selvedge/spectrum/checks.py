"""What a row must keep to beside its neighbours. Each check runs once the row is saved."""

from collections.abc import Iterable, Sequence

from selvedge.api import sql
from selvedge.api.errors import Invalid
from selvedge.changes.edits import RowEdit
from selvedge.changes.recording import OpenChange
from selvedge.dns.claiming import require_claimable
from selvedge.spectrum.models import Allotment, Application
from selvedge.spectrum.ports import Ports, as_ranges, listing

MAX_ALLOTMENTS = 256
MAX_APPLICATIONS = 200


def _take_turn(subject: str) -> None:
    """Ports are shared by scopes that otherwise never wait for one another."""
    sql.run("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", f"spectrum {subject}")


def ports_beyond(ports: Ports, allotments: Iterable[Allotment]) -> list[Ports]:
    missing = set(ports.each)
    for allotment in allotments:
        missing.difference_update(
            range(max(ports.first, allotment.first_port), min(ports.last, allotment.last_port) + 1)
        )
    return as_ranges(missing)


def check_allotment(allotment: Allotment) -> None:
    _take_turn("allotments")
    if other := Allotment.objects.filter(allotment.overlap).first():
        raise Invalid(f"{other.ports} is already allotted to {other.organization.name}.", pointer="/ports")
    if allotment.organization.allotments.count() > MAX_ALLOTMENTS:
        raise Invalid(f"An organization may have at most {MAX_ALLOTMENTS} allotments.")


def check_application(application: Application) -> None:
    zone = application.zone
    allotments = Allotment.objects.filter(organization_id=zone.organization_id).order_by("first_port")
    if missing := ports_beyond(application.ports, allotments):
        held = listing(each.ports for each in allotments) or "none"
        message = f"The operator has not allotted {listing(missing)} to this organization, which has {held}."
        raise Invalid(message, pointer="/protocol")
    _check_neighbours(application)


def _check_neighbours(application: Application) -> None:
    zone = application.zone
    _take_turn(zone.organization_id.hex)
    rivals = Application.objects.filter(zone__organization_id=zone.organization_id, checked_for=zone.organization_id)
    if rival := rivals.filter(application.overlap, transport=application.transport).first():
        # The caller may have no right to see another zone.
        holder = rival.name if rival.zone_id == zone.id else "an application of another of this organization's zones"
        raise Invalid(f"{rival.protocol} is taken by {holder}.", pointer="/protocol")
    if zone.spectrum_applications.count() > MAX_APPLICATIONS:
        raise Invalid(f"A zone may have at most {MAX_APPLICATIONS} Spectrum applications.")
    require_claimable(zone, application.name, pointer="/dns/name")


def settle_applications(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    """What is brought back may lie on ports that are no longer allotted, as it would if it had stayed."""
    edited = [edit.object_id for edit in edits if edit.kind.model is Application]
    for application in Application.objects.filter(id__in=edited):
        _check_neighbours(application)
