import shlex
from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from selvedge.accounts.secrets import digest, new_secret
from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing, reload
from selvedge.changes.scopes import PLATFORM
from selvedge.fleet.actions import check_edge_name
from selvedge.fleet.models import Edge, EdgeGroup
from selvedge.joining.models import EdgeInvitation

USUAL_MINUTES = 60
LONGEST_MINUTES = 24 * 60


def invite_edge(name: str, group: EdgeGroup | None, minutes: int, *, actor: Actor) -> tuple[EdgeInvitation, str]:
    """Returns it with its token, which is not kept. An earlier token for the name stops working."""
    check_edge_name(name)
    if not 1 <= minutes <= LONGEST_MINUTES:
        raise Invalid(f"A token lasts from 1 to {LONGEST_MINUTES:,} minutes.", pointer="/minutes")
    token, now = new_secret(), timezone.now()
    with changing(PLATFORM, actor=actor) as change:
        refuse_taken_name(name)
        change.delete_all(EdgeInvitation.objects.filter(Q(name=name) | Q(expires_on__lte=now)))
        invitation = EdgeInvitation.objects.create(
            name=name,
            group_id=group.id if group else None,
            digest=digest(token),
            expires_on=now + timedelta(minutes=minutes),
        )
        change.created(invitation)
        change.summary = f"Invited the edge {name}"
    return invitation, token


def withdraw(invitation: EdgeInvitation, *, actor: Actor) -> None:
    with changing(PLATFORM, actor=actor) as change:
        reload(invitation)
        if invitation.edge_id:
            raise Invalid(f"{invitation.name} has just joined. To shut it out, revoke it.")
        change.delete(invitation)
        change.summary = f"Withdrew the invitation of the edge {invitation.name}"


def refuse_taken_name(name: str) -> None:
    if Edge.objects.filter(name=name).exists():
        raise Invalid(f"There already is an edge called {name}. To replace it, revoke it first.", pointer="/name")


def join_command() -> str:
    """It asks for the token, which so stays out of `ps` and the shell's history."""
    return shlex.join(["sudo", "selvedge-edge", "join", settings.PUBLIC_URL])
