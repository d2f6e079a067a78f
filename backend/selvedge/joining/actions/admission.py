"""Spending a token. Whoever calls has shown nothing but the token."""

from collections.abc import Sequence
from datetime import timedelta
from ipaddress import ip_address

from cryptography import x509
from django.conf import settings
from django.utils import timezone

from selvedge.accounts.secrets import digest
from selvedge.api.errors import Forbidden, Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing
from selvedge.changes.scopes import PLATFORM
from selvedge.fleet.actions import set_edge, set_group_of, split_control_address
from selvedge.fleet.models import Edge, EdgeGroup
from selvedge.joining.actions.invitations import refuse_taken_name
from selvedge.joining.models import EdgeInvitation, Revocation
from selvedge.tls.actions.edges import certify_edge, key_digest
from selvedge.tls.signing import PublicKey

# Long enough to have somebody else open a firewall.
RETRY_FOR = timedelta(days=1)


def invitation_for(token: str) -> EdgeInvitation:
    live = EdgeInvitation.objects.filter(expires_on__gt=timezone.now()).select_related("edge")
    if invitation := live.filter(digest=digest(token)).first():
        return invitation
    raise Forbidden("This token is unknown, or has expired or been withdrawn. Get a new one under Operator > Edges.")


def admit(
    token: str, key: PublicKey, control_address: str, public_addresses: Sequence[str], *, actor: Actor
) -> tuple[Edge, x509.Certificate]:
    """The caller must have proved that it holds `key`. With that key it may come again, with other addresses too."""
    with changing(PLATFORM, actor=actor) as change:
        invitation = invitation_for(token)
        _require_fit(invitation, key_digest(key))
        addresses = public_addresses or [_public_address_of(actor)]
        edge = set_edge(invitation.name, _reachable(control_address, actor), addresses, actor=actor)
        is_first_use = invitation.edge_id is None
        if is_first_use:
            set_group_of(edge, _group_of(invitation), actor=actor)
            with change.editing(invitation):
                invitation.edge, invitation.expires_on = edge, timezone.now() + RETRY_FOR
        certificate = certify_edge(edge, key, actor=actor)
        change.summary = f"The edge {edge.name} joined{'' if is_first_use else ' again'}"
    return edge, certificate


def _require_fit(invitation: EdgeInvitation, shown: str) -> None:
    if invitation.edge:
        if invitation.edge.key_digest != shown:
            raise Forbidden(
                f"This token was spent by another machine. If you do not know which, revoke {invitation.name}."
            )
        return
    refuse_taken_name(invitation.name)
    if holder := Edge.objects.filter(key_digest=shown).first():
        raise Invalid(f"This machine's key belongs to the edge {holder.name}. If it is a copy, delete edge.key.")
    if revoked := Revocation.objects.filter(key_digest=shown).first():
        raise Invalid(f"This machine's key was revoked with {revoked.name}. If you trust the machine, delete edge.key.")


def _group_of(invitation: EdgeInvitation) -> EdgeGroup | None:
    group = EdgeGroup.objects.filter(pk__in=filter(None, [invitation.group_id])).first()
    if invitation.group_id and not group:
        raise Invalid("The group that this token is for has been deleted. Get a new token.")
    return group


def _public_address_of(actor: Actor) -> str:
    if actor.ip and (ip_address(actor.ip).is_global or settings.LOCAL_STACK):
        return actor.ip
    raise Invalid(
        f"The control plane sees this machine at {actor.ip or 'no address'}, where visitors cannot reach it. "
        "Give its public addresses with --public.",
        pointer="/public_addresses",
    )


def _reachable(control_address: str, actor: Actor) -> str:
    """An edge that listens everywhere is sought where its request came from."""
    host, port = split_control_address(control_address)
    if host not in ("0.0.0.0", "::"):
        return control_address
    if not actor.ip:
        raise Invalid("The control plane cannot see this machine's address. Give --reach.", pointer="/control_address")
    return f"[{actor.ip}]:{port}" if ":" in actor.ip else f"{actor.ip}:{port}"
