from collections.abc import Mapping
from dataclasses import dataclass, field
from uuid import UUID

from django.db import IntegrityError

from selvedge.accounts.models import SignIn, Ticket, User
from selvedge.accounts.tickets import Purpose
from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.models import Secret
from selvedge.changes.recording import changing
from selvedge.organizations.granting import Grantor, author_of
from selvedge.organizations.models import Organization
from selvedge.organizations.roles import GRANTABLE, KEYS_TO_THE_DOOR, Role, roles_of
from selvedge.sso.models import Connection


@dataclass(frozen=True)
class ConnectionDraft:
    name: str
    issuer: str
    client_id: str
    default_role: UUID | None
    # Empty keeps the present one.
    client_secret: str = field(default="", repr=False)


def connection_of(organization_id: UUID) -> Connection | None:
    return (
        Connection.objects.select_related("organization", "client_secret").filter(organization=organization_id).first()
    )


def require_may_configure(grantor: Grantor) -> None:
    """Whoever chooses the provider can take up any invitation through it, so they must hold everything, for good."""
    grantor.require(GRANTABLE)
    grantor.require_until(None)


def newcomers_role(organization: Organization, role_id: UUID) -> Role:
    if not (role := roles_of(organization.id).get(role_id)):
        raise Invalid(f"This organization has no role {role_id.hex}.", pointer="/default_role")
    if role.permissions & KEYS_TO_THE_DOOR:
        raise Invalid(f"{role.name} can let others in, so it is given only by invitation.", pointer="/default_role")
    return role


def save_connection(
    organization: Organization, draft: ConnectionDraft, discovered: Mapping[str, str], *, actor: Actor
) -> None:
    with changing(organization, actor=actor) as change:
        require_may_configure(Grantor(actor, organization.id))
        present = connection_of(organization.id)
        keeps_provider = present is not None and present.issuer == draft.issuer
        if not (draft.client_secret or keeps_provider):
            # Or the stored secret could be read by naming a server of one's own.
            raise Invalid("A new provider needs its client secret.", pointer="/client_secret")
        columns = {
            "name": draft.name,
            "issuer": draft.issuer,
            "client_id": draft.client_id,
            "default_role_id": draft.default_role and newcomers_role(organization, draft.default_role).id,
            "configured_by": author_of(actor),
            **discovered,
            **({"client_secret": Secret.keep(draft.client_secret)} if draft.client_secret else {}),
        }
        try:
            if present is None:
                change.created(Connection.objects.create(organization=organization, **columns))
            else:
                with change.editing(present):
                    for name, value in columns.items():
                        setattr(present, name, value)
        except IntegrityError:
            raise Invalid(f"Another organization has the name {draft.name}.", pointer="/name") from None
        if not keeps_provider:
            end_sign_ins(organization.id)


def delete_connection(organization: Organization, *, actor: Actor) -> None:
    """Identities stay, and work again if the same provider comes back."""
    with changing(organization, actor=actor) as change:
        require_may_configure(Grantor(actor, organization.id))
        change.delete_all(Connection.objects.filter(organization=organization))
        end_sign_ins(organization.id)


def end_sign_ins(organization_id: UUID, **whose: User) -> None:
    """Those that came through the provider. Half-finished ones go first, so that none is finished in between."""
    Ticket.objects.filter(purpose=Purpose.HALF_SIGN_IN, details__confined_to=organization_id.hex, **whose).delete()
    SignIn.objects.filter(confined_to=organization_id, **whose).delete()
