"""Who may have a name served. The workers look at the DNS; this decides what follows from what they found."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from selvedge.api.errors import Invalid
from selvedge.api.tasks import LOOKUP_QUEUE, wake_on_commit
from selvedge.changes.actors import SYSTEM, Actor
from selvedge.changes.recording import changing
from selvedge.organizations.models import OWN_HOSTS_ID
from selvedge.zones.actions.grants import still_stands
from selvedge.zones.models import Move, Proof, Status, Zone, ZoneGrant
from selvedge.zones.names import is_public_suffix

SHORTEST_PAUSE = timedelta(seconds=5)
FIRST_RETRY = timedelta(minutes=1)
AFTER_NO_ANSWER = timedelta(hours=1)
BEFORE_THE_SWITCH = timedelta(hours=1)
DAILY = timedelta(days=1)

_followers: list[Callable[[Zone], None]] = []
_serving_guards: list[Callable[[Zone], str]] = []


@dataclass(frozen=True)
class Finding:
    proof: Proof | None = None
    problem: str = ""
    # False if a server did not answer, which says nothing about who controls the name.
    conclusive: bool = True
    # Whether the delegation still names an organization that the zone was moved from.
    names_former_servers: bool = True


def follow_serving(follow: Callable[[Zone], None]) -> None:
    """`follow` is called within each change that starts or stops serving a zone, other than by deleting it."""
    _followers.append(follow)


def guard_serving(guard: Callable[[Zone], str]) -> None:
    """Given a zone that is proved and not served, `guard` says why it may not be yet, or returns ""."""
    _serving_guards.append(guard)


def request_check(zone: Zone) -> None:
    if zone.proof == Proof.OPERATOR and zone.status == Status.ACTIVE:
        return
    earliest = zone.checked_on + SHORTEST_PAUSE if zone.checked_on else zone.created_on
    Zone.objects.filter(id=zone.id).update(check_due_on=max(earliest, timezone.now()))
    wake_on_commit("check_zone", zone.id.hex, queue=LOOKUP_QUEUE)


def activate(zone: Zone, *, actor: Actor) -> None:
    """On the operator's word."""
    record_finding(zone, Finding(Proof.OPERATOR), actor=actor)
    if zone.status != Status.ACTIVE:
        raise Invalid(zone.check_problem)


@transaction.atomic
def record_finding(zone: Zone, finding: Finding, *, actor: Actor, began_on: datetime | None = None) -> None:
    """`began_on` is for a check that took time, during which another may have been asked for, or even made."""
    lock_claims(zone.name)
    with changing(zone, actor=actor) as change:
        if began_on and zone.checked_on and zone.checked_on > began_on:
            return
        is_asked_again = began_on and zone.check_due_on and zone.check_due_on <= timezone.now() + SHORTEST_PAUSE
        if zone.status == Status.ACTIVE and zone.proof == Proof.OPERATOR:
            finding = Finding(Proof.OPERATOR)  # the word was given while this check was under way
        if finding.proof and zone.status != Status.ACTIVE and (obstacle := _obstacle(zone)):
            finding = Finding(problem=obstacle)
            _check_rivals_soon(zone)
        was_served = zone.is_served
        with change.editing(zone):
            if finding.proof:
                _prove(zone, finding.proof)
                if not finding.names_former_servers:
                    zone.former_name_server_labels = []
                change.summary = f"Proved control of {zone.name}"
            elif finding.conclusive and zone.status == Status.ACTIVE:
                zone.status = Status.MOVED
                zone.is_served = not _rivals(zone).filter(status=Status.ACTIVE).exists()
                change.summary = f"Found that {zone.name} has moved away"
        if zone.is_served != was_served:
            _tell_followers(zone)
        zone.checked_on, zone.check_problem = began_on or timezone.now(), finding.problem
        if not is_asked_again:
            zone.check_due_on = _next_check(zone, finding)
        zone.save(update_fields=["checked_on", "check_problem", "check_due_on"])


def lock_claims(name: str) -> None:
    """Until the transaction ends, no zone at, above or below `name` is proved. Take it before any zone's own lock.

    Names that overlap end in the same two labels, since a top-level domain is never a zone.
    """
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [".".join(name.split(".")[-2:])])


def _rivals(zone: Zone) -> QuerySet[Zone]:
    """A zone above one of the platform's own hosts takes nothing from it: the edges answer from the closest."""
    others = Zone.objects.overlapping(zone.name).filter(is_served=True).exclude(organization=zone.organization_id)
    return others.exclude(organization=OWN_HOSTS_ID, name__endswith=f".{zone.name}")


def _obstacle(zone: Zone) -> str:
    if is_public_suffix(zone.name):
        return f"{zone.name} is a public suffix."
    grants = ZoneGrant.objects.filter(grantee_id=zone.organization_id, name=zone.name).select_related("zone")
    granting = [grant.zone_id for grant in grants if still_stands(grant)]
    if _rivals(zone).filter(status=Status.ACTIVE).exclude(id__in=granting).exists():
        return f"Another organization has an active zone at, above or below {zone.name}, and must grant you the name."
    return "" if zone.is_served else next(filter(None, (guard(zone) for guard in _serving_guards)), "")


def _tell_followers(zone: Zone) -> None:
    for follow in _followers:
        follow(zone)


def _check_rivals_soon(zone: Zone) -> None:
    """The name may just have left one of them, which its daily check would be slow to notice."""
    now = timezone.now()
    _rivals(zone).filter(check_due_on__gt=now, checked_on__lt=now - FIRST_RETRY).update(check_due_on=now)


def _prove(zone: Zone, proof: Proof) -> None:
    zone.proof = proof
    if zone.status == Status.ACTIVE:
        return
    for rival in _rivals(zone):
        if rival.status == Status.MOVED or rival.name == zone.name:
            _supersede(rival)
    if not zone.is_served:  # a zone that is served may be live, and has origins to hide
        zone.awaits_certificate = proof == Proof.TXT
        Move.objects.filter(zone=zone).delete()
    zone.status, zone.is_served, zone.activated_on = Status.ACTIVE, True, timezone.now()


def _supersede(zone: Zone) -> None:
    # By the system, because the other organization has no business knowing who proved the name.
    with changing(zone, actor=SYSTEM) as change:
        with change.editing(zone):
            zone.status, zone.is_served = Status.MOVED, False
        _tell_followers(zone)
        change.delete_all(zone.grants.all())
        zone.checked_on, zone.check_problem = timezone.now(), "Another organization has proved control of this name."
        zone.save(update_fields=["checked_on", "check_problem"])
        change.summary = f"Stopped serving {zone.name}: another organization proved control"


def _next_check(zone: Zone, finding: Finding) -> datetime | None:
    now = timezone.now()
    # Often at first, while someone is probably waiting, then more and more rarely.
    growing_pause = max((now - zone.modified_on) / 10, FIRST_RETRY)
    if zone.status != Status.ACTIVE:
        return now + min(growing_pause, DAILY)
    if zone.proof == Proof.OPERATOR:
        return None
    if zone.awaits_certificate and zone.proof == Proof.TXT and not zone.is_partial:
        return now + min(growing_pause, BEFORE_THE_SWITCH)
    return now + (DAILY if finding.conclusive else AFTER_NO_ANSWER)
